//! A run with someone at the table: questions, real dice, and the working.

mod guided;
mod house_rules;
mod interview;
mod journal;
mod keeper;
mod pass;
mod player;
mod question;
mod real_dice;
mod recorder;
mod working;

pub use guided::Guided;
pub use interview::{Interview, Setup};
pub use journal::{Journal, Line};
pub use keeper::{Address, Amount, Keeper, Keeping};
pub use player::{Answer, Player, Question, WantedDice, faces};
pub use real_dice::RealDice;
pub use recorder::Recorder;
pub use working::{RolledDie, Working};
