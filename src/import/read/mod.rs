//! Telling a text's form, and reading it into pieces.

mod delimited;
mod folds;
mod lines;
mod markdown;
mod pasted;

use std::path::Path;

pub use lines::key_first;

use super::cell::Piece;
use super::remarks::Remarks;
use crate::common::problem::Fallible;

/// `has_die` says that the user gave one, and so expects a table.
pub fn pieces(path: &Path, text: &str, has_die: bool, remarks: &mut Remarks) -> Fallible<Vec<Piece>> {
    let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_spreadsheet = matches!(&*ending, "csv" | "tsv");
    let pieces = if matches!(&*ending, "md" | "markdown" | "qmd") || markdown::has_table(text) {
        markdown::read(text)
    } else if let Some(pieces) = delimited::read(text, is_spreadsheet)? {
        pieces
    } else if text.lines().any(|line| line.starts_with('#') && line.trim_start_matches('#').starts_with(' ')) {
        markdown::read(text)
    } else {
        lines::read(text, 0).collect()
    };
    Ok(pasted::find_rows(pieces, has_die, remarks))
}
