//! The library's front door: load a [`Rulebook`], make a [`Job`] of a [`Request`], and run it.

mod job;
mod replay;
mod rulebook;
mod runner;
mod session;
mod value_ref;

pub use job::{Job, Request};
pub use rulebook::{Bundled, Rulebook};
pub use runner::Runner;
pub use session::{Report, Session};
pub use value_ref::ValueRef;
