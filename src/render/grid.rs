//! Lining text up for a terminal.

use std::iter::repeat_n;

/// The columns that a line may take.
pub const WIDTH: usize = 80;
pub const GAP: &str = "  ";
/// [`align`] does not line up a longer cell, lest it push the others off the screen.
const WIDEST: usize = 40;

/// Where a cell lies in its column.
#[derive(Clone, Copy)]
pub enum Side {
    Left = 0,
    Centre = 1,
    Right = 2,
}

/// The columns that text takes up in a terminal.
pub fn width(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { textwrap::core::display_width(text) }
}

/// The width of each column, not counting cells that are wider than `most`.
pub fn measure<'r, C: AsRef<str> + 'r>(rows: impl IntoIterator<Item = &'r [C]>, most: usize) -> Vec<usize> {
    let mut widths = Vec::new();
    for row in rows {
        widths.resize(widths.len().max(row.len()), 0);
        let cells = widths.iter_mut().zip(row.iter().map(|cell| width(cell.as_ref())));
        cells.filter(|(_, width)| *width <= most).for_each(|(widest, width)| *widest = width.max(*widest));
    }
    widths
}

/// One line of cells, each with the width of its column and its side.
pub fn line<'c>(cells: impl Iterator<Item = (&'c str, usize, Side)>, gap: &str) -> String {
    let mut line = String::with_capacity(WIDTH);
    for (text, room, side) in cells {
        let spare = room.saturating_sub(width(text));
        let before = spare * side as usize / 2;
        line.extend(repeat_n(" ", before).chain([text]).chain(repeat_n(" ", spare - before)).chain([gap]));
    }
    line.truncate(line.trim_end().len());
    line
}

/// Pads each cell but the last of its row to the width of its column.
pub fn align(rows: &mut [Vec<String>]) {
    let widths = measure(rows.iter().map(Vec::as_slice), WIDEST);
    for (cell, &room) in rows.iter_mut().flat_map(|row| row.iter_mut().zip(&widths).rev().skip(1)) {
        cell.extend(repeat_n(" ", room.saturating_sub(width(cell))));
    }
}

pub fn widths<const N: usize>(rows: &[[String; N]]) -> [usize; N] {
    measure(rows.iter().map(|row| &row[..]), usize::MAX).try_into().unwrap_or([0; N])
}

/// The rows as lines. A column is set to the right where `right` says so, and takes no room if it is empty.
pub fn lines<const N: usize>(rows: &[[String; N]], right: [bool; N]) -> Vec<String> {
    let (widths, sides) = (widths(rows), right.map(|right| if right { Side::Right } else { Side::Left }));
    let filled = || (0..N).filter(|&column| widths[column] > 0);
    rows.iter().map(|row| line(filled().map(|column| (&*row[column], widths[column], sides[column])), GAP)).collect()
}

/// Text cut to a width. The middle goes, since long texts that are alike most often differ at one end.
pub fn clipped(text: &str, width: usize) -> String {
    if self::width(text) <= width {
        return text.to_owned();
    }
    let head = &text[..fitting(text.chars(), width.saturating_sub(width / 3 + 1))];
    let tail = &text[text.len() - fitting(text.chars().rev(), width / 3)..];
    format!("{head}…{tail}")
}

/// How many bytes of some letters fit in a width.
fn fitting(letters: impl Iterator<Item = char>, width: usize) -> usize {
    let mut used = 0;
    let fits = |letter: &char| {
        used += self::width(letter.encode_utf8(&mut [0; 4]));
        used <= width
    };
    letters.take_while(fits).map(char::len_utf8).sum()
}

/// Words filled into lines after `start`, with the later lines indented.
pub fn wrapped(start: &str, words: &str, indent: usize) -> String {
    let indent = " ".repeat(indent);
    let options = textwrap::Options::new(WIDTH).initial_indent(start).subsequent_indent(&indent);
    textwrap::fill(words, options.word_splitter(textwrap::WordSplitter::NoHyphenation))
}
