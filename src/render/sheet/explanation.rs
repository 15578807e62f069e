//! The working of a run, drawn as a tree.

use std::fmt::{self, Write};

use textwrap::WordSplitter;

use crate::base::text::printable;
use crate::play::{RolledDie, Working};
use crate::render::grid::{WIDTH, width};

/// Letters of a value that are shown. The sheet has the rest.
const LONGEST_VALUE: usize = 110;
/// However deep the tree, this much of a line is left for words.
const LEAST_ROOM: usize = 30;

/// This and its parts as a tree of 80 columns, with the file and line of each rule on the right.
impl fmt::Display for Working {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        draw(formatter, self, "", "")
    }
}

impl Working {
    /// Its own line in words, and the parts that are not already told in that.
    pub fn line(&self) -> (String, &[Working]) {
        words(self)
    }
}

/// `branch` goes before the first line, and `trunk` before all that hangs from it.
fn draw(output: &mut impl Write, working: &Working, branch: &str, trunk: &str) -> fmt::Result {
    let (words, parts) = words(working);
    let below = format!("{trunk}{}", if parts.is_empty() { "    " } else { "│   " });
    let words = printable(&words);
    let options =
        textwrap::Options::new(WIDTH.max(width(&below) + LEAST_ROOM)).word_splitter(WordSplitter::NoHyphenation);
    let lines = match format!("{branch}{words}") {
        line if width(&line) <= WIDTH => line,
        _ => textwrap::fill(&words, options.initial_indent(branch).subsequent_indent(&below)),
    };
    output.write_str(&lines)?;
    let mut column = lines.lines().next_back().map_or(0, width);
    if let Some(place) = &working.place {
        let place = format!("{}{}", if working.house_rule { "house rule " } else { "" }, printable(place));
        if column + 2 + width(&place) > WIDTH {
            write!(output, "\n{below}")?;
            column = width(&below);
        }
        write!(output, "{:gap$}{place}", "", gap = WIDTH.saturating_sub(column + width(&place)))?;
    }
    output.write_char('\n')?;
    for (number, part) in parts.iter().enumerate() {
        let (twig, stem) = if number + 1 == parts.len() { ("└─ ", "   ") } else { ("├─ ", "│  ") };
        draw(output, part, &format!("{trunk}{twig}"), &format!("{trunk}{stem}"))?;
    }
    Ok(())
}

fn words(working: &Working) -> (String, &[Working]) {
    let mut words = working.what.clone();
    let (told, parts) = match &working.parts[..] {
        [only] if only.parts.is_empty() && only.place.is_none() && shown(only) == shown(working) => (only, &[][..]),
        parts => (working, parts),
    };
    if !told.dice.is_empty() {
        if working.dice.is_empty() {
            _ = write!(words, ": {}", told.what);
        }
        if !matches!(&told.dice[..], [die] if die.faces.len() == 1 && die.rerolled.is_empty() && told.value == Some(die.faces[0].into()))
        {
            _ = write!(words, " [{}]", told.dice.iter().map(die).collect::<Vec<_>>().join(", "));
        }
    }
    if let Some(value) = shown(working) {
        _ = write!(words, "{}{value}", if working.what == Working::CHOSE { " " } else { " = " });
    }
    if let Some(detail) = working.detail.as_ref().or(told.detail.as_ref()) {
        _ = write!(words, " ({detail})");
    }
    (words, parts)
}

fn shown(working: &Working) -> Option<String> {
    let value = working.value.as_ref()?.to_string();
    Some(match value.char_indices().nth(LONGEST_VALUE) {
        Some((at, _)) => format!("{}...", &value[..at]),
        None if value.is_empty() => "nothing".to_owned(),
        None => value,
    })
}

/// `4`, `6+6+2` if it exploded, `1 then 5` if it was rolled again, `2 dropped`.
fn die(die: &RolledDie) -> String {
    let faces: Vec<String> = die.faces.iter().map(i64::to_string).collect();
    let earlier: String = die.rerolled.iter().map(|face| format!("{face} then ")).collect();
    format!("{earlier}{}{}", faces.join("+"), if die.dropped { " dropped" } else { "" })
}
