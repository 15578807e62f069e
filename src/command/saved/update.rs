//! `rollbook update`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, ValueHint};
use rollbook::{Disk, Error, Request, Resumed, Saved, Sheet, Update};

use super::{folder_of, open, real, tell_warnings, with_house_rules};
use crate::command::files::whole_file;
use crate::command::options::{HouseRules, setting};
use crate::command::prompts::AtTheTable;
use crate::command::{WrongCall, tell};

/// Add to a saved character, or change it, and print what changed
#[derive(Args)]
#[command(after_help = "\
Examples:
  rollbook update aldith.toml --add experience=1500 --add 'equipment=Jade idol' --note 'The barrow'
  rollbook update aldith.toml --add age=20 --add abilities.con=-1
  rollbook update aldith.toml --set 'armor=Chain Mail'
  rollbook update party.toml --add members.2.experience=900 --reroll members.3
  rollbook update aldith.toml --undo")]
pub struct UpdateSaved {
    /// A file that `rollbook run --save` made
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    /// Add to a number, or put one more item in a list. May be repeated
    #[arg(long, value_name = "NAME=AMOUNT", value_parser = setting)]
    add: Vec<(String, String)>,
    /// Replace a choice or a roll, under the rules. May be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting)]
    set: Vec<(String, String)>,
    /// Make one step or round again, and leave the other rolls and choices. May be repeated
    #[arg(long, value_name = "STEP")]
    reroll: Vec<String>,
    /// Words for the log
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    note: Option<String>,
    #[command(flatten)]
    house_rules: HouseRules,
    /// Ask each new choice
    #[arg(short, long)]
    interactive: bool,
    #[command(flatten)]
    table: AtTheTable,
    /// Take back the last update. Run it again for the one before
    #[arg(long, conflicts_with_all = ["add", "set", "reroll", "note", "with", "interactive", "dice"])]
    undo: bool,
}

/// None if it cannot be made, which is no reason to refuse the update that may mend it.
fn sheet_of(resumed: &Result<Resumed, Error>) -> Option<Sheet> {
    resumed.as_ref().ok()?.session().run(0).ok()?.sheet
}

impl UpdateSaved {
    pub fn execute(self) -> Result<()> {
        let (path, name) = (real(&self.file), self.file.display());
        let unknown =
            || WrongCall(format!("`{name}` is not a saved result; make one with `rollbook run PROCEDURE --save FILE`"));
        open(&path).ok_or_else(unknown)??;
        let [before, after] = loop {
            let bytes = std::fs::read(&path)?;
            let saved = open(&path).ok_or_else(unknown)??;
            let (text, sheets) = self.apply(&saved)?;
            let lock = whole_file::lock(&folder_of(&path)).with_context(|| format!("cannot lock `{name}`"))?;
            if std::fs::read(&path)? == bytes {
                anyhow::ensure!(!path.metadata()?.permissions().readonly(), "`{name}` is read-only");
                whole_file::replace(&path, text.as_bytes()).with_context(|| format!("cannot write `{name}`"))?;
                drop(lock);
                break sheets;
            }
            tell("The file has changed in the meantime, so the update starts again from what it now holds.");
        };
        let lines = before.zip(after).map(|(before, after)| after.changes_since(&before));
        let words = match lines {
            Some(lines) if lines.is_empty() => "Nothing on the sheet has changed.".to_owned(),
            Some(lines) => lines.join("\n"),
            None => "Updated.".to_owned(),
        };
        Ok(writeln!(io::stdout(), "{words}")?)
    }

    /// The new text of the file, and the sheets before and after.
    fn apply(&self, saved: &Saved) -> Result<(String, [Option<Sheet>; 2])> {
        if self.undo {
            let text = saved.undone()?;
            let (undone, resumed) = (Saved::parse(real(&self.file), &text)?, saved.resume(&Disk, &Update::new()));
            let before = sheet_of(&resumed);
            let after = match resumed {
                Ok(resumed) => resumed.reopen(&Disk, &undone),
                Err(_) => undone.resume(&Disk, &Update::new()),
            };
            return Ok((text, [before, sheet_of(&after)]));
        }
        let request = self.set.iter().fold(Request::new(), |request, (name, value)| request.set(name, value));
        let update = self.note.iter().fold(Update::new().request(request), Update::note);
        let update = self.add.iter().fold(update, |update, (name, amount)| update.adding(name, amount));
        let update =
            with_house_rules(self.reroll.iter().fold(update, Update::reroll), &self.file, &self.house_rules.with)?;
        let (resumed, mut player) = (saved.resume(&Disk, &update)?, self.table.player(self.interactive));
        let mut session = self.table.seat(resumed.session(), &mut player, self.interactive);
        let report = session.run(0)?;
        tell_warnings(&report.warnings);
        let (text, after) = (resumed.text(&report)?, report.sheet);
        session.finish()?;
        drop(session);
        Ok((text, [sheet_of(&resumed.reopen(&Disk, saved)), after]))
    }
}
