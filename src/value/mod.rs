//! Values: a [`Datum`] in its [`Arena`] during a run, and an owned [`Value`] outside one.

mod arena;
mod borrowed;
mod datum;
mod equality;
mod keeping;
mod kinds;
mod owned;
mod symbols;
mod unknown;
mod view;

pub use arena::{Arena, Mark};
pub use borrowed::ValueRef;
pub use datum::{Datum, Fields, Ratio, Slice, Symbol};
pub use equality::Seen;
pub use keeping::{Kept, mix};
pub use owned::Value;
pub use symbols::stable_hash;
pub use unknown::{Look, Region, Roll, Sides, Unknown, each_side};
pub use view::{View, Viewed};
