//! The calls that read, change and compare rules.

use rollbook::tooling::{Amendment, Role, schema, text_of};
use rollbook::{ChartFormat, Effort, Findings, Import, Memory, Rulebook, Saved};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::character::Wishes;
use crate::problem::{Fallible, problems};
use crate::progress;
use crate::shelf::Shelf;

/// The same as the command's, so that both give one report.
const DIFF_SEED: u64 = 1;

/// The page sends a file's bytes as one character each.
fn unpacked(bytes: &str) -> Vec<u8> {
    bytes.chars().map(|byte| byte as u8).collect()
}

pub fn bundled() -> Value {
    let file =
        |file: rollbook::Bundled| json!({ "name": file.name, "title": file.title, "description": file.description });
    json!({ "files": Vec::from_iter(Rulebook::bundled().into_iter().map(file)), "schema": schema() })
}

pub fn roles(shelf: &mut Shelf) -> Value {
    let names = Vec::from_iter(shelf.texts.keys().cloned());
    let roles = Role::of_each(shelf, &names);
    let describe = |(name, role): (String, Role)| {
        let title = (role == Role::Root).then(|| Some(shelf.load(&name).ok()?.title()?.to_owned())).flatten();
        json!({ "name": name, "title": title, "is_root": role == Role::Root, "lacks_base": role == Role::HouseRule })
    };
    names.into_iter().zip(roles).map(describe).collect()
}

pub fn open(name: &str, bytes: &str) -> Fallible<Value> {
    let text = text_of(name, &unpacked(bytes))?;
    let is_saved = Saved::open(&Memory::default().with(name, text.as_str()), name).transpose()?.is_some();
    Ok(json!({ "text": text, "is_saved": is_saved }))
}

pub fn import(name: &str, bytes: &str, roll: Option<&str>) -> Fallible<Value> {
    let Import { toml, warnings, faults, .. } = Import::read(name, &unpacked(bytes), roll)?;
    let faults = faults.iter().flat_map(|faults| faults.diagnostics());
    Ok(json!({ "toml": toml, "problems": problems(faults.chain(&warnings)) }))
}

pub fn check(shelf: &Shelf, procedure: &str) -> Value {
    let others = shelf.texts.keys().map(String::as_str).filter(|name| *name != procedure);
    let files = Vec::from_iter([procedure].into_iter().chain(others));
    json!(problems(&Findings::check(shelf, &files, &[""; 0]).diagnostics))
}

pub fn test(shelf: &mut Shelf, procedure: &str, snapshot: Option<&str>) -> Fallible<Value> {
    let rulebook = shelf.load(procedure)?;
    let examples = rulebook.run_examples();
    let faults = Vec::from_iter(examples.iter().filter_map(|(_, outcome)| outcome.as_ref().err()));
    let comparison = rulebook.compare_snapshot(shelf, snapshot.map(str::as_bytes))?;
    Ok(json!({
        "examples": examples.len(),
        "failed": faults.len(),
        "problems": problems(faults.iter().flat_map(|fault| fault.diagnostics())),
        "snapshot": comparison.file,
        "is_unchanged": comparison.is_unchanged,
        "changes": comparison.changes,
    }))
}

#[derive(Deserialize)]
pub struct Amend {
    /// One of the user's files, which is where the change is written.
    procedure: String,
    table: String,
    amendment: Amendment,
}

impl Amend {
    /// The new text of the file, unless the rules would no longer load.
    pub fn answer(self, shelf: &mut Shelf) -> Fallible<Value> {
        let mut texts = shelf.texts.clone();
        let file = texts.entry(self.procedure.clone()).or_default();
        *file = shelf.load(&self.procedure)?.amend(file, &self.table, &self.amendment)?;
        let text = json!(file);
        shelf.stock(texts);
        shelf.load(&self.procedure)?;
        Ok(text)
    }
}

#[derive(Deserialize)]
pub struct Odds {
    procedure: String,
    /// Asks of the bundled procedure that this one is built on.
    #[serde(default)]
    of_base: bool,
    expression: String,
    #[serde(default)]
    wishes: Wishes,
    title: String,
    /// A step for each of whose values the odds are wanted.
    by: Option<String>,
}

impl Odds {
    /// Null if a base is asked for and there is none.
    pub fn answer(self, shelf: &mut Shelf) -> Fallible<Value> {
        let mut rulebook = shelf.load(&self.procedure)?;
        if self.of_base {
            let Some(base) = rulebook.base() else { return Ok(Value::Null) };
            rulebook = shelf.load(&base.to_string_lossy())?;
        }
        let request = self.wishes.request().expression(self.expression);
        let formats = [ChartFormat::Svg, ChartFormat::Text, ChartFormat::Csv];
        let [svg, text, csv] = if let Some(step) = &self.by {
            let odds = rulebook.odds_by(&request, step, &[], progress())?;
            formats.map(|format| odds.chart(format, &self.title))
        } else {
            let odds = rulebook.job(&request)?.odds_with_progress(progress())?;
            formats.map(|format| odds.chart(format, &self.title))
        };
        Ok(json!({ "svg": svg, "text": text, "csv": csv }))
    }
}

#[derive(Deserialize)]
pub struct Diff {
    /// None for the bundled procedure that the new rules are built on.
    old: Option<String>,
    new: String,
    #[serde(default)]
    is_exact: bool,
    #[serde(default)]
    wishes: Wishes,
}

impl Diff {
    /// Null if there are no old rules.
    pub fn answer(self, shelf: &mut Shelf) -> Fallible<Value> {
        let new = shelf.load(&self.new)?;
        let Some(old) = self.old.or_else(|| Some(new.base()?.to_string_lossy().into_owned())) else {
            return Ok(Value::Null);
        };
        let effort = if self.is_exact { Effort::Full } else { Effort::Bounded };
        let diff = shelf.load(&old)?.diff_with_progress(&new, &self.wishes.request(), DIFF_SEED, effort, progress())?;
        Ok(json!({
            "old": old,
            "short": diff.render(false),
            "whole": diff.render(true),
            "moved": Vec::from_iter(diff.moved()),
            "could_count_more": diff.could_count_more(),
        }))
    }
}
