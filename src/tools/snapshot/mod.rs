//! Guarding rules against change: worked examples, and snapshots.

mod examples;
mod render;
mod short;
mod stored;

pub use stored::Comparison;
