//! The library's front door: load a [`Rulebook`], make a [`Job`] of a [`Request`], and run it.

mod amounts;
mod job;
mod odds_by;
mod replay;
mod rulebook;
mod runner;
mod saved;
mod saved_values;
mod session;
mod setting_text;

pub use job::{Job, Request};
pub use rulebook::{Bundled, Rulebook};
pub use runner::Runner;
pub use saved::{Resumed, Saved, Update};
pub use session::{Report, Session, Turn};
