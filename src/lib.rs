//! Rollbook runs tabletop procedures written in TOML.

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
mod sheet;
mod snapshot;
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
pub use sheet::{Format, Printer, Template};
