//! What every stage shares: numbers, text, values, limits and problems.

pub mod align;
pub mod diagnostic;
pub mod limits;
pub mod number;
pub mod number_set;
pub mod problem;
pub mod source;
pub mod text;
pub mod toml_text;
pub mod value;
