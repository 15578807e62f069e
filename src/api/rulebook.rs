//! Loading a file with its includes and house rules.

use std::path::Path;
use std::sync::Arc;

use crate::base::bundled;
use crate::base::diagnostic::{Diagnostic, Error};
use crate::base::files::{Disk, Files};
use crate::base::problem::{Kind, Problems};
use crate::load::document::{Document, Library};
use crate::load::rules::Rules;
use crate::program::Program;
use crate::program::compile::compile_library;

/// A procedure's tables, steps and functions after all house rules, checked and ready to use.
#[derive(Clone, Debug)]
pub struct Rulebook {
    pub(crate) rules: Rules,
    pub(crate) program: Arc<Program>,
    warnings: Vec<Diagnostic>,
}

/// A file that is built into Rollbook.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Bundled {
    /// What to call it in [`Rulebook::load`] or in an `include`.
    pub name: &'static str,
    /// Only files that are meant to be run have one.
    pub title: Option<String>,
    /// One line about it.
    pub description: Option<String>,
    /// The file itself.
    pub contents: &'static [u8],
}

impl Rulebook {
    /// Loads a path on disk, or a bundled name such as those of [`Rulebook::bundled`].
    pub fn load(procedure: impl AsRef<Path>) -> Result<Rulebook, Error> {
        Self::load_with(&Disk, procedure, [""; 0])
    }

    /// Loads a procedure from `files` and applies house rules to it, in order.
    pub fn load_with(
        files: &dyn Files,
        procedure: impl AsRef<Path>,
        house_rules: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<Rulebook, Error> {
        let mut library = Library::new(files);
        library.puts_off_examples = true;
        let mut roots = Vec::from_iter(library.open(procedure.as_ref()));
        roots.extend(house_rules.into_iter().filter_map(|file| library.open(file.as_ref())));
        Self::from_library(library, &roots)
    }

    pub(crate) fn from_library(mut library: Library, roots: &[u32]) -> Result<Rulebook, Error> {
        let compiled = compile_library(&mut library, roots);
        let mut problems = std::mem::take(&mut library.problems);
        problems.0.sort_by_key(|problem| (problem.kind() == Kind::Warning, problem.span()));
        match compiled {
            Some((program, rules)) if !problems.has_errors() => {
                let warnings =
                    problems.0.into_iter().map(|problem| Diagnostic::new(problem, &program.sources)).collect();
                Ok(Rulebook { rules, program: Arc::new(program), warnings })
            }
            _ => Err(Error::new(problems.0, &library.sources)),
        }
    }

    /// Every bundled file, in alphabetical order.
    pub fn bundled() -> Vec<Bundled> {
        let describe = |name| {
            let contents = bundled::get(name)?;
            let document =
                Document::parse(0, &crate::base::files::decode(contents, name).ok()?, &mut Problems::default())
                    .unwrap_or_default();
            Some(Bundled {
                name,
                title: document.title.map(|title| title.text),
                description: document.description.map(|line| line.text),
                contents,
            })
        };
        bundled::names().into_iter().filter_map(describe).collect()
    }

    /// The procedure's title.
    pub fn title(&self) -> Option<&str> {
        self.program.procedures[0].title.as_deref()
    }

    /// The bundled procedure that these rules are built on, as a name or path to load.
    pub fn base(&self) -> Option<&Path> {
        self.rules.base.as_ref().map(|(_, path)| &**path)
    }

    /// What loading found to be legal but doubtful.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}
