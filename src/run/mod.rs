//! The interpreter. Chance enters through one trait, so seeded, scripted, interactive and exact runs all share it.

mod arithmetic;
mod arrange;
mod builtins;
mod chance;
mod choose;
mod contents;
mod evaluate;
mod guided;
mod lists;
mod machine;
mod memory;
mod plan;
mod player;
mod procedure;
mod setting;
mod setting_text;
mod steps;
mod stream;
mod tables;
mod working;

pub use chance::{Chance, Chances, Offer, Seeded, endless_loop};
pub use contents::{Entry, Section, Sheet};
pub use guided::Guided;
pub use machine::Machine;
pub use plan::{Plan, Planned};
pub use player::{Answer, Player, Question};
pub use setting::Setting;
pub use stream::Stream;
pub use working::{RolledDie, Working};
