//! Exact odds. The interpreter gives each expression its meaning; this stage adds only the counting.

mod answer;
mod counter;
mod dice;
mod distribution;
mod folds;
mod needed;
mod paths;
mod pools;
mod question;
mod reading;
mod regions;
mod states;
mod tasks;
mod unrolled;
mod verdicts;

pub use answer::{Odds, OddsBy, Outcome, interval, share};
pub use counter::Counter;
pub use question::{answer, bearing_on, exactly};
