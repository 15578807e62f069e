//! A result that is kept in a file, and goes on from there.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::amounts::Target;
use super::saved_values::Inspection;
use super::{Job, Report, Request, Rulebook, Session};
use crate::base::diagnostic::Error;
use crate::base::files::{self, Files};
use crate::base::problem::{Fallible, Kind, Problem, Problems};
use crate::base::source::{Name, Sources, Span};
use crate::base::{bundled, limits};
use crate::load::saved::{self, File, Happening};
use crate::play::{Address, Keeping};
use crate::program::{Forecast, Program};
use crate::render::contents::{Entry, Section};
use crate::run::Patience;
use crate::value::Value;

/// The text of a saved result, such as a character. What was rolled or chosen stands, and the rest is worked out again.
///
/// ```
/// use rollbook::{Memory, Saved, Update};
///
/// let files = Memory::default().with("purse.toml", "steps = [{ name = 'gold', value = '3d6 * 10' }]");
/// let first = Saved::new("ours.toml", "purse.toml", &[], 7)?.resume(&files, &Update::new())?;
/// let text = first.text(&first.session().dice([1, 2, 3]).run(0)?)?;
///
/// let later = Saved::parse("ours.toml", &text)?.resume(&files, &Update::new().adding("gold", 5))?;
/// assert_eq!(later.session().run(0)?.value.to_string(), "gold: 65");
/// # Ok::<(), rollbook::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Saved {
    path: PathBuf,
    file: File,
    has_carriage_returns: bool,
}

/// What is to happen to a [`Saved`] result. The default only opens it.
#[derive(Clone, Debug, Default)]
pub struct Update {
    request: Request,
    amounts: Vec<(String, String)>,
    rerolls: Vec<String>,
    house_rules: Vec<String>,
    note: Option<String>,
}

impl Update {
    /// Changes nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// The settings of this request replace what is saved, under the rules.
    pub fn request(self, request: Request) -> Self {
        Self { request, ..self }
    }

    /// Adds to a step as `add` does, after the last step that changes it.
    pub fn adding(mut self, name: impl Into<String>, amount: impl ToString) -> Self {
        self.amounts.push((name.into(), amount.to_string()));
        self
    }

    /// Makes one step or round again, such as `rooms.3`, and leaves all other rolls and choices.
    pub fn reroll(mut self, name: impl Into<String>) -> Self {
        self.rerolls.push(name.into());
        self
    }

    /// Applies one more house rule: a bundled name, or a path from the saved file's folder.
    pub fn house_rule(mut self, file: impl Into<String>) -> Self {
        self.house_rules.push(file.into());
        self
    }

    /// Words for the log.
    pub fn note(self, note: impl Into<String>) -> Self {
        Self { note: Some(note.into()), ..self }
    }
}

/// A [`Saved`] result with its rules loaded and an [`Update`] applied, ready to run.
#[derive(Debug)]
pub struct Resumed {
    saved: Saved,
    rulebook: Rulebook,
    job: Job,
    keeping: Arc<Keeping>,
    house_rules: Vec<String>,
    happening: Happening,
}

fn address(name: &str) -> Address {
    name.split('.').map(|part| part.trim().to_owned()).collect()
}

fn error(path: &Path, text: &str, problem: Problem) -> Error {
    let mut sources = Sources::default();
    sources.add(path.to_string_lossy().into_owned(), text.to_owned());
    Error::new([problem], &sources)
}

impl Saved {
    /// One that has nothing rolled yet. The rules are bundled names, or paths from the folder of `path`.
    pub fn new(path: impl AsRef<Path>, procedure: &str, house_rules: &[String], seed: u64) -> Result<Saved, Error> {
        Self::parse(path, &saved::blank(procedure, house_rules, seed))
    }

    /// Reads the text of the file at `path`.
    pub fn parse(path: impl AsRef<Path>, text: &str) -> Result<Saved, Error> {
        let (path, plain) = (path.as_ref(), text.replace("\r\n", "\n"));
        let file = File::parse(&plain).map_err(|problem| error(path, &plain, problem))?;
        Ok(Saved { path: path.to_owned(), file, has_carriage_returns: plain != text })
    }

    /// Reads a file. `None` if it is anything other than a saved result, such as rules.
    pub fn open(files: &dyn Files, path: impl AsRef<Path>) -> Option<Result<Saved, Error>> {
        let path = path.as_ref();
        let bytes = files.identify(path).and_then(|_| files.read(path, limits::FILE_BYTES)).ok()?;
        let text = files::decode(&bytes, "").ok().filter(|text| saved::format_line(text).is_some())?;
        Some(Self::parse(path, &text).map(|saved| Saved { has_carriage_returns: bytes.contains(&b'\r'), ..saved }))
    }

    /// What new steps are rolled from.
    pub fn seed(&self) -> u64 {
        self.file.seed
    }

    /// The text without the last entry of the log, and without all that came of it.
    pub fn undone(&self) -> Result<String, Error> {
        self.checked(saved::undone(&self.file))
    }

    /// No text is given out that could not be read again.
    fn checked(&self, text: Fallible<String>) -> Result<String, Error> {
        let text = text.map_err(|problem| error(&self.path, self.file.document.raw(), problem))?;
        Self::parse(&self.path, &text)?;
        Ok(if self.has_carriage_returns { text.replace('\n', "\r\n") } else { text })
    }

    /// Whether [`Saved::undone`] has anything to take back.
    pub fn has_log(&self) -> bool {
        !self.file.log.is_empty()
    }

    fn locate(&self, name: &str) -> PathBuf {
        match bundled::get(name) {
            Some(_) => PathBuf::from(name),
            None => self.path.parent().unwrap_or(&self.path).join(name.replace('\\', "/")),
        }
    }

    fn own_rules(&self) -> impl Iterator<Item = &Name> {
        [&self.file.procedure].into_iter().chain(&self.file.house_rules)
    }

    fn new_house_rules(&self, update: &Update) -> Vec<String> {
        let is_new = |new: &&String| self.file.house_rules.iter().all(|known| known.text != **new);
        update.house_rules.iter().filter(is_new).cloned().collect()
    }

    /// What [`Saved::rules`] loads: the procedure, and then each house rule.
    pub fn rule_files(&self, update: &Update) -> Vec<PathBuf> {
        let new = self.new_house_rules(update);
        self.own_rules().map(|name| &name.text).chain(&new).map(|name| self.locate(name)).collect()
    }

    /// Loads the rules as they now are.
    pub fn rules(&self, files: &dyn Files, update: &Update) -> Result<Rulebook, Error> {
        for name in self.own_rules().filter(|name| bundled::get(&name.text).is_none()) {
            if let Err(reason) = files.identify(&self.locate(&name.text)) {
                let problem = Problem::new(format!("cannot read `{name}`: {reason}")).at(name.span);
                let help = "give a name from `rollbook list`, or a path from the folder of this file";
                return Err(error(&self.path, self.file.document.raw(), problem.help(help)));
            }
        }
        let rule_files = self.rule_files(update);
        Rulebook::load_with(files, &rule_files[0], &rule_files[1..])
    }

    /// Loads the rules and applies an update.
    pub fn resume(&self, files: &dyn Files, update: &Update) -> Result<Resumed, Error> {
        self.resume_with(self.rules(files, update)?, update)
    }

    /// The same with what [`Saved::rules`] gave, for a program that keeps its rules loaded.
    pub fn resume_with(&self, mut rulebook: Rulebook, update: &Update) -> Result<Resumed, Error> {
        let (house_rules, mut problems) = (self.new_house_rules(update), Problems::default());
        let sources = &mut Arc::make_mut(&mut rulebook.program).sources;
        let source = sources.add(self.path.to_string_lossy().into_owned(), self.file.document.raw().to_owned());
        let program = rulebook.program.clone();
        let (forecast, values) =
            (&mut Forecast::new(&program), self.file.document.get("values").cloned().unwrap_or_default());
        Inspection { program: &program, forecast, source, problems: &mut problems }
            .steps(&program.procedures[0].order, &values);

        let happening = update.happening(&program, forecast, &house_rules, &mut problems);
        let (mut targets, mut amounts) = (Vec::new(), Vec::new());
        let logged = self.file.log.iter().flat_map(|happening| &happening.amounts).map(|amount| (amount, true));
        for ((name, value), is_logged) in logged.chain(happening.amounts.iter().map(|amount| (amount, false))) {
            let span = if is_logged { Span { source, ..name.span } } else { name.span };
            let told = |problem: Problem| {
                if is_logged { problem.at(span).of_kind(Kind::Warning) } else { problem.of_kind(Kind::WrongCall) }
            };
            let target = Target::find(&program, forecast, &name.text)
                .map_err(|problem| told(problem.note("so this is not added")));
            let Some(target) = problems.keep(target) else { continue };
            let unreached =
                Problem::new(format!("this result has no `{name}` to add to")).help("name a round that it has");
            amounts.push(target.amount(&program, value.clone(), told(unreached)));
            targets.push((target, span));
        }
        rulebook.open_to_amounts(&targets, &mut problems);
        if problems.has_errors() {
            return Err(Error::new(problems.0, &program.sources));
        }

        let mut job = rulebook.job(&update.request)?;
        if !values.is_none() {
            job.plan.patience = Patience::Shared;
        }
        let keeping = Arc::new(Keeping {
            values,
            source,
            settings: update.request.settings.iter().map(|(name, _)| address(name)).collect(),
            rerolls: update.rerolls.iter().map(|name| address(name)).collect(),
            occasion: self.file.log.len() as u64,
            amounts,
            warnings: problems.0,
            log: self.log(),
        });
        Ok(Resumed { saved: self.clone(), rulebook, job, keeping, house_rules, happening })
    }

    fn log(&self) -> Option<Section> {
        let entry = |(number, happening): (usize, &Happening)| {
            let amounts = happening.amounts.iter().map(|(name, amount)| match amount.as_number() {
                Some(number) => format!("{name} {}{number}", if number < 0.into() { "" } else { "+" }),
                None => format!("{name} + {amount}"),
            });
            let deeds = Vec::from_iter(amounts.chain(happening.changes.iter().cloned())).join(", ");
            let words =
                Vec::from_iter(happening.note.iter().cloned().chain((!deeds.is_empty()).then_some(deeds))).join(": ");
            let (step, value) = (String::new(), words.as_str().into());
            (!words.is_empty()).then(|| Entry {
                step,
                label: number.to_string(),
                value,
                sheets: Vec::new(),
                layout: None,
            })
        };
        let entries: Vec<Entry> = (1..).zip(&self.file.log).filter_map(entry).collect();
        (self.file.shows_log && !entries.is_empty()).then(|| Section { title: Some("Log".to_owned()), entries })
    }
}

impl Update {
    fn happening(
        &self,
        program: &Program,
        forecast: &mut Forecast,
        house_rules: &[String],
        problems: &mut Problems,
    ) -> Happening {
        let mut amounts: Vec<(Name, Value)> = Vec::new();
        for (name, written) in &self.amounts {
            let name = address(name).join(".");
            let added = Target::find(program, forecast, &name).and_then(|target| {
                let (amount, span) = (target.read(written)?, target.span(program));
                match (amounts.iter_mut().find(|(known, _)| known.text == name), amount) {
                    (None, amount) => amounts.push((Name { text: name.clone(), span }, amount)),
                    (Some((_, Value::Number(sum))), Value::Number(more)) => *sum = sum.plus(more)?,
                    (Some((_, Value::List(items))), Value::List(more)) => *items = [&items[..], &more].concat().into(),
                    _ => return Err(Problem::new("this is given twice").help("give it once, with all its fields")),
                }
                Ok(())
            });
            problems
                .keep(added.map_err(|problem| problem.note(format!("in adding to `{name}`")).of_kind(Kind::WrongCall)));
        }
        let settings = self.request.settings.iter().map(|(name, value)| format!("{name} set to {value}"));
        let rerolls = self.rerolls.iter().map(|name| format!("{name} made again"));
        let changes = settings.chain(rerolls).chain(house_rules.iter().map(|file| format!("with {file}"))).collect();
        Happening { note: self.note.clone(), amounts, changes }
    }
}

impl Resumed {
    /// For a [`Printer`](crate::Printer). Run on its own, the job knows nothing of what is saved.
    pub fn job(&self) -> &Job {
        &self.job
    }

    /// The session whose item 0 is the result.
    pub fn session(&self) -> Session<'_> {
        let mut session = self.job.session(self.saved.seed());
        session.setup.keeping = Some(self.keeping.clone());
        session
    }

    /// Opens another text of the same file, such as the one from before the update. The rules are loaded again only
    /// if that text names others.
    pub fn reopen(self, files: &dyn Files, other: &Saved) -> Result<Resumed, Error> {
        let loaded = self.saved.own_rules().map(|name| &name.text).chain(&self.house_rules);
        if self.saved.path != other.path || !loaded.eq(other.own_rules().map(|name| &name.text)) {
            return other.resume(files, &Update::new());
        }
        // While the job shares the program, adding to that would copy it.
        drop(self.job);
        other.resume_with(self.rulebook, &Update::new())
    }

    /// The new text of the file, after a run of [`Resumed::session`].
    pub fn text(&self, report: &Report) -> Result<String, Error> {
        let is_first =
            self.keeping.values.is_none() && self.happening.amounts.is_empty() && self.happening.note.is_none();
        let happening = Some(&self.happening).filter(|_| !is_first);
        self.saved.checked(saved::edited(&self.saved.file, &report.made, &self.house_rules, happening))
    }
}
