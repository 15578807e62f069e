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
//! | Use real dice, ask a [`Player`], or see the [`Working`] | [`Job::session`] |
//! | Print sheets and data | [`Printer`] |
//! | Find mistakes before play | [`Findings::check`] |
//! | Guard rules against change | [`Rulebook::snapshot`], [`Rulebook::run_examples`], [`Rulebook::diff`] |
//! | Turn a pasted table into TOML | [`Import`] |
//!
//! The library never prints, prompts, writes a file or exits. Every failure is an [`Error`] that holds
//! [`Diagnostic`]s, each with its file, line and remedy.

mod api;
mod chart;
mod check;
mod common;
mod compile;
mod dice;
mod diff;
mod document;
mod files;
mod import;
mod odds;
mod outline;
mod program;
mod rules;
mod run;
mod schema;
mod sheet;
mod show;
mod snapshot;
mod starter;
mod syntax;

pub use api::{Bundled, Job, Report, Request, Rulebook, Runner, Session, ValueRef};
pub use chart::ChartFormat;
pub use check::Findings;
pub use common::diagnostic::{Diagnostic, Error};
pub use common::number::Number;
pub use common::problem::Kind;
pub use common::text::printable;
pub use common::value::Value;
pub use diff::Diff;
pub use document::Role;
pub use files::{Disk, Files, Memory};
pub use import::Import;
pub use odds::{Odds, Outcome};
pub use run::{Answer, Entry, Player, Question, RolledDie, Section, Sheet, Working};
pub use schema::schema;
pub use sheet::{Format, Printer, Template};
