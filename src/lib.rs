//! Rollbook runs tabletop procedures written in TOML: tables, dice and steps, with house rules laid over them.
//!
//! Load a [`Rulebook`], make a [`Job`] of a [`Request`], then run it or ask its odds:
//!
//! ```
//! use rollbook::{Memory, Request, Rulebook};
//!
//! // Files come from `Disk` or from `Memory`. Bundled names work with either.
//! let files = Memory::default().with("ours.toml", "[change.tables.race.rows]\n76-80 = 'Lizard Man'");
//! let rules = Rulebook::load_with(&files, "fayetteville/character", ["ours.toml"])?;
//!
//! let job = rules.job(&Request::new().set("sex", "Female").condition("race == 'Lizard Man'"))?;
//! let mut runner = job.runner(7);
//! let character = runner.run(0)?;
//! assert_eq!(character.get("race").and_then(|race| race.as_str()), Some("Lizard Man"));
//!
//! let odds = rules.job(&Request::new().expression("race"))?.odds()?;
//! assert_eq!(odds.of("Lizard Man").and_then(|outcome| outcome.fraction()).as_deref(), Some("1/20"));
//! # Ok::<(), rollbook::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Roll dice with no file | [`Job::expression`] |
//! | Compare the odds under each value of a step | [`Rulebook::odds_by`] |
//! | Use real dice, ask a [`Player`], or see the [`Working`] | [`Job::session`] |
//! | Get the next [`Question`] from the answers so far | [`Session::turn`] |
//! | Keep a result in a file, and add to it later | [`Saved`] |
//! | Print sheets and data | [`Printer`] |
//! | Find mistakes before play | [`Findings::check`] |
//! | Guard rules against change | [`Rulebook::snapshot`], [`Rulebook::short_snapshot`], [`Rulebook::run_examples`], [`Rulebook::diff`] |
//! | Turn a pasted table into TOML | [`Import`] |
//!
//! The library never prints, prompts, writes a file or exits. Every failure is an [`Error`] that holds
//! [`Diagnostic`]s, each with its file, line and remedy.

mod api;
mod base;
mod language;
mod load;
mod odds;
mod play;
mod program;
mod render;
mod run;
mod tools;
mod value;

pub use api::{Bundled, Job, Report, Request, Resumed, Rulebook, Runner, Saved, Session, Turn, Update};
pub use base::diagnostic::{Diagnostic, Error, Label};
pub use base::files::{Disk, Files, Memory};
pub use base::number::Number;
pub use base::problem::{Input, Kind};
pub use odds::{Odds, OddsBy, Outcome};
pub use play::{Answer, Player, Question, RolledDie, WantedDice, Working};
pub use render::chart::ChartFormat;
pub use render::contents::{Entry, Section, Sheet};
pub use render::sheet::{Format, Printer, Template};
pub use tools::check::Findings;
pub use tools::diff::{Diff, Effort};
pub use tools::import::Import;
pub use tools::show::TableFormat;
pub use value::{Value, ValueRef};

/// What a program needs only if it manages files of rules, as the `rollbook` command and the page do.
pub mod tooling {
    pub use crate::base::files::text_of;
    pub use crate::base::text::printable;
    pub use crate::load::document::Role;
    pub use crate::play::faces;
    pub use crate::tools::schema::schema;
    pub use crate::tools::show::{About, Amendment, Grid, GridCell, GridRow, Named, Sort, including};
    pub use crate::tools::snapshot::Comparison;
}
