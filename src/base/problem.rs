//! A mistake as the stages report it, before it is tied to its files.

use super::source::Span;
use super::text;

/// Boxed, so that success stays small enough to return in registers.
pub type Fallible<T> = Result<T, Problem>;

/// What sort of trouble a [`Diagnostic`](crate::Diagnostic) reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// A fault in the tables or in an expression.
    Error,
    /// Legal, but probably not what was meant.
    Warning,
    /// The request names a file, step or value that does not exist.
    WrongCall,
    /// The rules never allow what was asked for.
    Refused,
    /// The work would pass a limit.
    TooMuchWork,
    /// The run was stopped on purpose, as when a player quits.
    Interrupted,
}

/// What a caller would give to follow a [`Diagnostic`](crate::Diagnostic)'s help. Each program has its own way to give
/// it, such as an option or a button, so the help does not say how.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Input {
    /// A file whose tables and steps an expression can read.
    Rules,
    /// A house rule.
    HouseRule,
    /// A value for a step.
    Setting,
    /// A condition on the result.
    Condition,
    /// A step to roll again.
    Reroll,
    /// The faces of real dice.
    Faces,
    /// The die of an imported table.
    Die,
    /// JSON as the format.
    Json,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem(pub Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Details {
    pub kind: Kind,
    pub message: String,
    /// The first is the place of the mistake; the others give context.
    pub labels: Vec<(Span, String)>,
    pub notes: Vec<String>,
    pub help: Option<String>,
    pub input: Option<Input>,
    pub fact: Option<Fact>,
}

/// What code needs to know of a problem in order to act on it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fact {
    /// A lookup found nothing for these keys, as a message would spell them.
    NoRow(String),
    /// This step was read, and has no value yet.
    NotRun(u32),
    /// A path through the dice is followed no further.
    CutShort,
    /// A count ran out of work at this step.
    Uncounted(u32),
    /// A count has looked at a number that was unknown.
    Looked,
    /// The run has come to as many questions as were wanted.
    Paused,
}

impl Problem {
    #[cold]
    pub fn new(message: impl Into<String>) -> Self {
        let message = message.into();
        let (labels, notes) = Default::default();
        Self(Box::new(Details { kind: Kind::Error, message, labels, notes, help: None, input: None, fact: None }))
    }

    /// Ends a run for a reason that is no fault of the rules, and that the run's client expects.
    pub fn signal(fact: Fact) -> Self {
        Self::new(String::new()).of_kind(Kind::Interrupted).about(fact)
    }

    pub fn about(mut self, fact: Fact) -> Self {
        self.0.fact = Some(fact);
        self
    }

    pub fn fact(&self) -> Option<&Fact> {
        self.0.fact.as_ref()
    }

    /// An unknown name, with the nearest known one or else a list of them.
    #[cold]
    pub fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        Self::new(format!("unknown {what} `{}`", text::shorten(name))).suggest(name, known)
    }

    #[cold]
    pub fn suggest<'a>(self, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known: Vec<&str> = known.into_iter().collect();
        match text::nearest(name, &known) {
            Some(nearest) => self.help(format!("did you mean `{nearest}`?")),
            None if known.is_empty() => self,
            None => self.help(format!("use one of: {}", text::list(&known))),
        }
    }

    pub fn kind(&self) -> Kind {
        self.0.kind
    }

    /// The place of the mistake.
    pub fn span(&self) -> Option<Span> {
        self.0.labels.first().map(|(span, _)| *span)
    }

    pub fn of_kind(mut self, kind: Kind) -> Self {
        self.0.kind = kind;
        self
    }

    pub fn at(self, span: Span) -> Self {
        self.label(span, "")
    }

    /// Gives the problem a place unless an inner expression already has.
    #[cold]
    pub fn or_at(self, span: Span) -> Self {
        if self.0.labels.is_empty() && self.kind() != Kind::Interrupted { self.at(span) } else { self }
    }

    pub fn label(mut self, span: Span, text: impl Into<String>) -> Self {
        self.0.labels.push((span, text.into()));
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.0.notes.push(note.into());
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        (self.0.help, self.0.input) = (Some(help.into()), None);
        self
    }

    /// Help that is a whole sentence, and still one if the command ends it with the likes of "with `--in`".
    pub fn help_with(mut self, help: impl Into<String>, input: Input) -> Self {
        (self.0.help, self.0.input) = (Some(help.into()), Some(input));
        self
    }

    pub fn or_help(self, help: impl Into<String>) -> Self {
        if self.0.help.is_some() { self } else { self.help(help) }
    }
}

/// Problems gathered by a stage that carries on after the first.
#[derive(Debug, Default)]
pub struct Problems(pub Vec<Problem>);

impl Problems {
    /// Past this many, more would only bury the first, and each costs a search for suggestions.
    const MOST: usize = 200;

    pub fn report(&mut self, problem: Problem) {
        let room = if problem.kind() == Kind::Warning { Self::MOST / 2 } else { Self::MOST };
        if self.0.len() < room && !self.0.contains(&problem) {
            self.0.push(problem);
        }
    }

    /// The value of a success; a failure is reported.
    pub fn keep<T>(&mut self, result: Fallible<T>) -> Option<T> {
        result.map_err(|problem| self.report(problem)).ok()
    }

    pub fn is_full(&self) -> bool {
        self.0.len() >= Self::MOST
    }

    pub fn has_errors(&self) -> bool {
        self.0.iter().any(|problem| problem.kind() != Kind::Warning)
    }
}
