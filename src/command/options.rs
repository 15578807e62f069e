//! Options that several commands share.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, ValueHint};
use rollbook::{Disk, Job, Memory, Request, Rulebook};

#[derive(Args)]
pub struct HouseRules {
    /// Apply a house rule: a path or a bundled name. May be repeated
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub with: Vec<PathBuf>,
}

impl HouseRules {
    pub fn load(&self, procedure: &Path) -> Result<Rulebook> {
        Ok(Rulebook::load_with(&Disk, procedure, &self.with)?)
    }
}

#[derive(Args)]
pub struct Conditions {
    /// Fix a choice or replace a roll, under the rules. May be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting)]
    pub set: Vec<(String, String)>,
    /// Keep only results for which this expression is true. May be repeated
    #[arg(long = "where", value_name = "EXPR", allow_hyphen_values = true)]
    pub conditions: Vec<String>,
}

pub fn setting(written: &str) -> Result<(String, String), &'static str> {
    written
        .split_once('=')
        .map(|(name, value)| (name.trim().to_owned(), value.to_owned()))
        .ok_or("write a step's name, `=` and a value")
}

impl Conditions {
    pub fn request(&self) -> Request {
        let request = self.set.iter().fold(Request::new(), |request, (name, value)| request.set(name, value));
        self.conditions.iter().fold(request, Request::condition)
    }
}

/// An expression, and what it may refer to.
#[derive(Args)]
pub struct Asked {
    /// Dice, a table such as '@name', a step, or any expression of these
    #[arg(value_name = "EXPR", allow_hyphen_values = true)]
    pub expression: String,
    /// Bring a file's tables and steps into scope: a path or a bundled name
    #[arg(long = "in", value_name = "FILE", value_hint = ValueHint::FilePath)]
    file: Option<PathBuf>,
    #[command(flatten)]
    house_rules: HouseRules,
    #[command(flatten)]
    conditions: Conditions,
}

impl Asked {
    /// The question, for the heading of a chart.
    pub fn in_words(&self) -> String {
        let Self { expression, file, house_rules, conditions } = self;
        let file = file.iter().map(|file| format!(" in {}", file.display()));
        let with = house_rules.with.iter().map(|file| format!(" with {}", file.display()));
        let set = conditions.set.iter().map(|(name, value)| format!(", {name} = {value}"));
        let conditions = conditions.conditions.iter().map(|condition| format!(", where {condition}"));
        [expression.clone()].into_iter().chain(file).chain(with).chain(set).chain(conditions).collect()
    }

    pub fn request(&self) -> Request {
        self.conditions.request().expression(&self.expression)
    }

    pub fn rulebook(&self) -> Result<Rulebook> {
        match self.file.as_ref().or(self.house_rules.with.first()) {
            Some(file) => self.house_rules.load(file),
            None => Ok(Rulebook::load_with(&Memory::default().with("no file", ""), "no file", [""; 0])?),
        }
    }

    pub fn job(&self) -> Result<Job> {
        if self.file.is_none() && self.house_rules.with.is_empty() && self.conditions.request() == Request::new() {
            return Ok(Job::expression(&self.expression)?);
        }
        Ok(self.rulebook()?.job(&self.request())?)
    }
}

/// A word of a command, quoted so that POSIX shells and PowerShell read it alike. Where no quoting suits both, it is
/// that of this system's usual shell. PowerShell takes curly quotes for straight ones.
pub fn quote(word: &str) -> Option<String> {
    const SINGLE: [char; 5] = ['\'', '‘', '’', '‚', '‛'];
    let is_bare = |letter: char| letter.is_alphanumeric() || "_./=+-".contains(letter);
    Some(if !word.is_empty() && word.chars().all(is_bare) {
        word.to_owned()
    } else if !word.contains(SINGLE) {
        format!("'{word}'")
    } else if !word.contains(['"', '“', '”', '„', '$', '`', '\\', '!']) {
        format!("\"{word}\"")
    } else if cfg!(windows) {
        format!("'{}'", SINGLE.iter().fold(word.to_owned(), |word, &mark| word.replace(mark, &format!("{mark}{mark}"))))
    } else {
        shlex::try_quote(word).ok()?.into_owned()
    })
}
