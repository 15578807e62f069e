//! The library's messages, with their places as an editor counts them.

use rollbook::{Diagnostic, Error, Kind, Label};
use serde::Serialize;

pub type Fallible<T> = Result<T, Failure>;

pub struct Failure(pub Vec<Problem>);

#[derive(Default, Serialize)]
pub struct Problem {
    is_warning: bool,
    message: String,
    notes: Vec<String>,
    help: Option<String>,
    places: Vec<Place>,
    /// All of it, with the lines that it points at.
    report: String,
}

#[derive(Serialize)]
struct Place {
    file: String,
    line: usize,
    /// In UTF-16 units.
    from: usize,
    to: usize,
}

impl From<&Diagnostic> for Problem {
    fn from(diagnostic: &Diagnostic) -> Self {
        let place = |label: &Label| {
            let [from, to] =
                [label.range().start, label.range().end].map(|at| label.source()[..at].encode_utf16().count());
            Place { file: label.file().to_owned(), line: label.positions().start.0, from, to }
        };
        Self {
            is_warning: diagnostic.kind() == Kind::Warning,
            message: diagnostic.message().to_owned(),
            notes: diagnostic.notes().to_vec(),
            help: diagnostic.help().map(str::to_owned),
            places: diagnostic.labels().iter().map(place).collect(),
            report: diagnostic.render(false),
        }
    }
}

pub fn problems<'d>(diagnostics: impl IntoIterator<Item = &'d Diagnostic>) -> Vec<Problem> {
    diagnostics.into_iter().map(Problem::from).collect()
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(problems(error.diagnostics()))
    }
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self(vec![Problem { message, ..Problem::default() }])
    }
}
