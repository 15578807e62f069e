//! What every stage shares: numbers, text, limits, problems and the way to files.

pub mod bundled;
pub mod diagnostic;
pub mod english;
pub mod files;
pub mod limits;
pub mod matching;
pub mod number;
pub mod number_set;
pub mod problem;
pub mod source;
pub mod text;
pub mod toml_text;
pub mod work;
