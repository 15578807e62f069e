//! Making, opening and changing a character, which is always the text of a saved file.

use std::rc::Rc;

use rollbook::{Error, Format, Printer, Report, Request, Resumed, Saved, Update};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::problem::{Fallible, problems};
use crate::questions::{Asking, Outcome};
use crate::shelf::{Loaded, Shelf};
use crate::working::Line;

/// What a character that has never been a file is called in messages.
const NEW_PATH: &str = "character.toml";

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Character {
    Saved { path: String, text: String },
    New { procedure: String, seed: Seed },
}

/// As text, since JavaScript's numbers are too short.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub struct Seed(u64);

impl TryFrom<String> for Seed {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse().map(Self)
    }
}

#[derive(Default, Deserialize, PartialEq)]
#[serde(default)]
pub struct Wishes {
    settings: Vec<(String, String)>,
    conditions: Vec<String>,
}

impl Wishes {
    pub fn request(&self) -> Request {
        let request = self.settings.iter().fold(Request::new(), |request, (name, value)| request.set(name, value));
        self.conditions.iter().fold(request, Request::condition)
    }
}

#[derive(Default, Deserialize, PartialEq)]
#[serde(default)]
struct Change {
    wishes: Wishes,
    amounts: Vec<(String, String)>,
    reroll: Option<String>,
    house_rule: Option<String>,
    note: Option<String>,
    undo: bool,
}

impl Change {
    fn update(&self) -> Update {
        let update = self.note.iter().fold(Update::new().request(self.wishes.request()), Update::note);
        let update = self.amounts.iter().fold(update, |update, (name, amount)| update.adding(name, amount));
        self.house_rule.iter().fold(self.reroll.iter().fold(update, Update::reroll), Update::house_rule)
    }
}

/// A saved file with its rules, ready to run.
pub struct Opened {
    pub saved: Saved,
    pub loaded: Rc<Loaded>,
    pub resumed: Resumed,
}

fn rules(shelf: &mut Shelf, saved: &Saved, update: &Update) -> Result<Rc<Loaded>, Error> {
    shelf.keep(saved.rule_files(update), |files| saved.rules(files, update))
}

impl Character {
    fn path(&self) -> &str {
        if let Self::Saved { path, .. } = self { path } else { NEW_PATH }
    }

    fn saved(&self) -> Result<Saved, Error> {
        match self {
            Self::Saved { path, text } => Saved::parse(path, text),
            Self::New { procedure, seed } => Saved::new(NEW_PATH, procedure, &[], seed.0),
        }
    }

    pub fn rules(&self, shelf: &mut Shelf) -> Result<Rc<Loaded>, Error> {
        rules(shelf, &self.saved()?, &Update::new())
    }

    pub fn open(&self, shelf: &mut Shelf, update: &Update) -> Result<Opened, Error> {
        let saved = self.saved()?;
        let loaded = rules(shelf, &saved, update)?;
        Ok(Opened { resumed: saved.resume_with(loaded.rulebook.clone(), update)?, saved, loaded })
    }
}

#[derive(Deserialize)]
pub struct Play {
    character: Character,
    #[serde(default)]
    change: Change,
    asking: Option<Asking>,
}

impl Play {
    /// The next question, or else the character as the change leaves it.
    pub fn answer(self, shelf: &mut Shelf) -> Fallible<Value> {
        let (path, earlier) = (self.character.path(), self.character.saved()?);
        if let (Character::Saved { text, .. }, true) = (&self.character, self.change == Change::default()) {
            let opened = self.character.open(shelf, &Update::new())?;
            return Ok(opened.shown(path, text, &opened.resumed.session().run(0)?, &[])?);
        }
        let (opened, text, rolls) = if self.change.undo {
            let text = earlier.undone()?;
            (
                Character::Saved { path: path.to_owned(), text: text.clone() }.open(shelf, &Update::new())?,
                text,
                Vec::new(),
            )
        } else {
            let opened = self.character.open(shelf, &self.change.update())?;
            // The dice are remembered in the form in which the working will be shown.
            let mut session = Asking::seat(self.asking.as_ref(), opened.resumed.session().telling_private_steps());
            let report = match self.asking {
                None => session.run(0)?,
                Some(asking) => match asking.interview(&mut session)? {
                    Outcome::Asks(question) => return Ok(question),
                    Outcome::Finished(report) => *report,
                },
            };
            let (text, rolls) = (opened.resumed.text(&report)?, Line::rolls(&report.working));
            if let Character::New { .. } = self.character {
                return Ok(opened.shown(path, &text, &report, &rolls)?);
            }
            drop(session);
            // Only when the new text is opened does the sheet have the whole log.
            let saved = Saved::parse(path, &text)?;
            (Opened { resumed: opened.resumed.reopen(shelf, &saved)?, saved, loaded: opened.loaded }, text, rolls)
        };
        let mut session = opened.resumed.session();
        let report = session.run(0)?;
        let (mut shown, after) = (opened.shown(path, &text, &report, &rolls)?, report.sheet);
        drop(session);
        // If the earlier sheet cannot be made, that is no reason to refuse the change that has mended it.
        let before =
            opened.resumed.reopen(shelf, &earlier).ok().and_then(|earlier| earlier.session().run(0).ok()?.sheet);
        shown["changes"] = json!(after.zip(before).map(|(after, before)| after.changes_since(&before)));
        Ok(shown)
    }
}

impl Opened {
    fn shown(&self, path: &str, text: &str, report: &Report, rolls: &[Line]) -> Result<Value, Error> {
        let printer = Printer::new(self.resumed.job(), Format::Html, self.saved.seed(), None).naming_steps();
        let (mut html, sheet) = (Vec::new(), report.sheet.as_ref());
        printer.item(&mut html, 0, report.value, sheet)?;
        printer.end(&mut html);
        Ok(json!({
            "path": path,
            "text": text,
            "html": String::from_utf8_lossy(&html),
            "heading": sheet.and_then(|sheet| sheet.heading.as_ref()),
            "title": self.loaded.title(),
            "seed": self.saved.seed().to_string(),
            "rules": self.saved.rule_files(&Update::new()),
            "files": self.loaded.files,
            "may_undo": self.saved.has_log(),
            "rolls": rolls,
            "changes": null,
            "started_over": report.started_over,
            "warnings": problems(&report.warnings),
        }))
    }
}

#[derive(Deserialize)]
pub struct Print {
    procedure: String,
    seed: Seed,
    count: Option<u64>,
    format: FormatName,
    #[serde(default)]
    wishes: Wishes,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum FormatName {
    Text,
    Markdown,
    Html,
    Jsonl,
    Excel,
}

impl Print {
    /// What `rollbook run` prints.
    pub fn answer(self, shelf: &mut Shelf) -> Fallible<Value> {
        let job = shelf.load(&self.procedure)?.job(&self.wishes.request())?;
        let format = match self.format {
            FormatName::Text => Format::Text,
            FormatName::Markdown => Format::Markdown,
            FormatName::Html => Format::Html,
            FormatName::Jsonl => Format::Jsonl,
            FormatName::Excel => Format::Excel,
        };
        let (printer, count) = (Printer::new(&job, format, self.seed.0, self.count), self.count.unwrap_or(1));
        let (mut runner, mut printed, mut progress) = (job.runner(self.seed.0), Vec::new(), crate::progress());
        printer.start(&mut printed);
        for item in 0..count {
            let (value, sheet) =
                if printer.wants_sheet() { runner.run_with_sheet(item)? } else { (runner.run(item)?, None) };
            printer.item(&mut printed, item, value, sheet.as_ref())?;
            progress(item as f64 / count as f64);
        }
        printer.end(&mut printed);
        Ok(json!(String::from_utf8_lossy(&printed)))
    }
}
