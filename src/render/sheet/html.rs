//! The sheet as one self-contained web page. `sheet.css` decides how it looks.

use std::fmt::{self, Write};

use minijinja::HtmlEscape;

use super::layout::{self, Block, Fact, Page, StatBlock, Table, Words};
use super::medium::Medium;
use crate::render::contents::Entry;
use crate::render::grid::measure;
use crate::render::words::phrase;
use crate::value::Value;

const HEAD: &str = r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
"#;

/// Lines, as [`height`] counts them, that fit on A4 and on Letter at full size.
const PAGE_LINES: f64 = 55.0;
/// In percent. A sheet that would have to be printed smaller than this goes on to another page.
const SMALLEST_PRINT: u8 = 60;
/// Letters across the page at full size.
const LINE_LETTERS: f64 = 96.0;

#[derive(Default)]
pub struct Html {
    text: String,
    names_steps: bool,
}

impl Entry {
    /// The entry as the HTML sheet has it.
    pub fn html(&self) -> String {
        let mut html = Html::default();
        html.block(&layout::block(self, ""), &mut String::new);
        html.text
    }
}

impl Medium for Html {
    fn name_steps(&mut self) {
        self.names_steps = true;
    }

    fn open(&mut self, title: &str) {
        self.text.push_str(HEAD);
        self.element("title", if title.is_empty() { "Rollbook" } else { title });
        self.markup(format_args!("\n<style>\n{}</style>\n</head>\n<body>\n<main>\n", include_str!("sheet.css")));
    }

    fn close(&mut self) {
        self.text.push_str("</main>\n</body>\n</html>\n");
    }

    fn list_head(&mut self, title: &str, stamp: &str) {
        self.header(title, stamp);
    }

    fn pages(&mut self, pages: &[Page], stamp: &str) {
        for page in pages {
            let size = print_size(page);
            let (names_steps, within) = (self.names_steps, HtmlEscape(&page.within));
            let name = if names_steps { format!(" data-within=\"{within}\"") } else { String::new() };
            self.markup(format_args!("<article class=\"sheet\" style=\"--print-size: {size}%\"{name}>\n"));
            self.header(&page.heading, &page.title);
            for section in &page.sections {
                self.text.push_str("<section>\n");
                self.filled("h2", &section.title);
                let mut entries = section.entries.iter();
                let mut name = || {
                    let entry = entries.next().filter(|entry| names_steps && !entry.step.is_empty());
                    entry.map_or(String::new(), |Entry { step, label, .. }| {
                        format!(" data-step=\"{within}{}\" data-label=\"{}\"", HtmlEscape(step), HtmlEscape(label))
                    })
                };
                section.blocks.iter().for_each(|block| self.block(block, &mut name));
                self.text.push_str("</section>\n");
            }
            if !page.blanks.is_empty() {
                self.text.push_str("<div class=\"blanks\">\n");
                page.blanks.iter().for_each(|caption| self.filled("h3", caption));
                self.text.push_str("</div>\n");
            }
            self.footer(stamp);
            self.text.push_str("</article>\n");
        }
    }

    fn stat_block(&mut self, block: &StatBlock, number: Option<u64>) {
        self.text.push_str("<article class=\"block\">\n");
        self.filled(
            "h3",
            &number.map_or(block.heading.clone(), |number| format!("{number}. {}", block.heading).into()),
        );
        self.entries("class=\"running\"", &block.facts, &mut String::new);
        block.called.iter().for_each(|called| self.stat_block(called, None));
        self.text.push_str("</article>\n");
    }

    fn footer(&mut self, stamp: &str) {
        self.filled("footer", stamp);
    }

    fn gap(&mut self) {}

    fn value(&mut self, value: &Value, _: Option<u64>) {
        self.element("p", &phrase(value));
        self.text.push('\n');
    }

    fn finish(self) -> String {
        self.text
    }
}

impl Html {
    fn markup(&mut self, markup: fmt::Arguments) {
        _ = self.text.write_fmt(markup);
    }

    /// The one way in for text from the rules. `tag` may have attributes.
    fn element(&mut self, tag: &str, text: &str) {
        self.text.extend(["<", tag, ">"]);
        self.markup(format_args!("{}", HtmlEscape(text)));
        self.text.extend(["</", tag.split(' ').next().unwrap_or(tag), ">"]);
    }

    /// An element on a line of its own, unless it would be empty.
    fn filled(&mut self, tag: &str, text: &str) {
        if !text.is_empty() {
            self.element(tag, text);
            self.text.push('\n');
        }
    }

    fn header(&mut self, heading: &str, title: &str) {
        self.text.push_str("<header>\n");
        self.filled("h1", heading);
        self.filled("p", title);
        self.text.push_str("</header>\n");
    }

    fn entry(&mut self, name: &str, label: &str, lines: &[Words]) {
        self.text.extend(["<div", name, ">"]);
        self.element("dt", label);
        lines.iter().for_each(|line| self.element("dd", line));
        self.text.push_str("</div>\n");
    }

    fn entries(&mut self, attributes: &str, facts: &[Fact], name: &mut dyn FnMut() -> String) {
        self.text.extend(["<dl ", attributes, ">\n"]);
        facts.iter().for_each(|fact| self.entry(&name(), &fact.label, std::slice::from_ref(&fact.value)));
        self.text.push_str("</dl>\n");
    }

    /// `name` gives the attributes for each step in turn.
    fn block(&mut self, block: &Block, name: &mut dyn FnMut() -> String) {
        match block {
            Block::Facts(facts) => self.entries("class=\"facts\"", facts, name),
            Block::Grid(caption, cells) => {
                self.filled("h3", caption);
                let attributes = format!("class=\"grid\" style=\"--across: {}\"{}", across(cells), name());
                self.entries(&attributes, cells, &mut String::new);
            }
            Block::Prose(label, lines) => {
                self.text.push_str("<dl class=\"prose\">");
                self.entry(&name(), label, lines);
                self.text.push_str("</dl>\n");
            }
            Block::List(caption, items) => {
                self.filled("h3", caption);
                self.text.extend(["<ul", &name(), ">\n"]);
                items.iter().for_each(|item| self.filled("li", item));
                self.text.push_str("</ul>\n");
            }
            Block::Boxes(caption, lines) => {
                self.filled("h3", caption);
                self.text.extend(["<dl class=\"boxes\"", &name(), ">\n"]);
                lines.iter().for_each(|(label, items)| self.entry("", label, items));
                self.text.push_str("</dl>\n");
            }
            Block::Table(table) => self.table(table, &name()),
            Block::StatBlocks(caption, blocks) => {
                self.filled("h3", caption);
                let name = name();
                let [open, close] =
                    if name.is_empty() { Default::default() } else { [format!("<div{name}>"), "</div>".to_owned()] };
                self.text.push_str(&open);
                blocks.iter().for_each(|block| self.stat_block(block, None));
                self.text.push_str(&close);
            }
        }
    }

    fn table(&mut self, table: &Table, name: &str) {
        self.filled("h3", &table.caption);
        let figures: Vec<bool> = (0..table.header.len()).map(|column| table.is_figures(column)).collect();
        let row = |html: &mut Self, cells: &[Words], [words, figure]: [&str; 2]| {
            html.text.push_str("<tr>");
            cells
                .iter()
                .zip(&figures)
                .for_each(|(cell, &is_figure)| html.element(if is_figure { figure } else { words }, cell));
            html.text.push_str("</tr>\n");
        };
        self.text.extend(["<div class=\"table", if table.is_tight { " tight" } else { "" }, "\"", name, "><table>\n"]);
        if table.has_header() {
            self.text.push_str("<thead>");
            row(self, &table.header, ["th", "th class=\"figure\""]);
            self.text.push_str("</thead>\n");
        }
        self.text.push_str("<tbody>\n");
        table.rows.iter().for_each(|cells| row(self, cells, ["td", "td class=\"figure\""]));
        self.text.push_str("</tbody></table></div>\n");
    }
}

/// How many boxes of a grid go side by side, so that its rows are of even length.
fn across(cells: &[Fact]) -> usize {
    cells.len().div_ceil(cells.len().div_ceil(7).max(1)).max(1)
}

/// In percent: the largest print that keeps a sheet on one page, or else on two.
fn print_size(page: &Page) -> u8 {
    // A page break wastes a few lines.
    let mut choices = [PAGE_LINES, 2.0 * PAGE_LINES - 4.0]
        .into_iter()
        .flat_map(|room| (SMALLEST_PRINT..=100).rev().step_by(2).map(move |size| (room, size)));
    let fits = |&(room, size): &(f64, u8)| {
        let scale = f64::from(size) / 100.0;
        height(page, LINE_LETTERS / scale) * scale <= room
    };
    choices.find(fits).map_or(100, |(_, size)| size)
}

/// A generous guess at a page's printed height in lines, since a style sheet cannot shrink a page to fit.
fn height(page: &Page, letters: f64) -> f64 {
    let wrapped = |length: usize| 0.2 + (length as f64 / letters).ceil().max(1.0);
    let captioned = |caption: &Words| if caption.is_empty() { 0.3 } else { 1.4 };
    let length = |cells: &[Words], gap: usize| cells.iter().map(|cell| cell.len() + gap).sum::<usize>();
    let of_table = |table: &Table| {
        // A column is as wide as its widest cell, so a row has less room than its own cells suggest.
        let rows = || table.rows.iter().chain([&table.header]).map(Vec::as_slice);
        let whole: usize = measure(rows(), usize::MAX).iter().map(|width| width + 3).sum();
        let row = |cells| wrapped(if table.is_tight { 0 } else { (length(cells, 3) + whole).div_ceil(2) });
        captioned(&table.caption) + rows().map(row).sum::<f64>()
    };
    let entry = |label: &Words, text: &Words| label.len().max(13) + text.len() + 3;
    let of_section = |blocks: &[Block]| {
        let (mut entries, mut total) = (Vec::new(), 1.5);
        for block in blocks {
            let own = match block {
                Block::Facts(facts) => {
                    entries.extend(facts.iter().map(|fact| entry(&fact.label, &fact.value)));
                    continue;
                }
                Block::Prose(label, lines) if lines.len() == 1 => {
                    entries.push(entry(label, &lines[0]));
                    continue;
                }
                Block::Prose(label, lines) => lines.iter().map(|line| wrapped(entry(label, line))).sum(),
                Block::List(caption, items) => {
                    captioned(caption) + flowed(items.iter().map(|item| item.len() + 5), letters)
                }
                Block::Grid(caption, cells) => captioned(caption) + 3.0 * cells.len().div_ceil(across(cells)) as f64,
                Block::Table(table) => of_table(table),
                Block::Boxes(caption, lines) => {
                    captioned(caption) + lines.iter().map(|(_, items)| wrapped(length(items, 6) + 20)).sum::<f64>()
                }
                Block::StatBlocks(_, blocks) => 5.0 * blocks.len() as f64,
            };
            total += own + flowed(entries.drain(..), letters);
        }
        total + flowed(entries.into_iter(), letters)
    };
    let sections = page.sections.iter().map(|section| of_section(&section.blocks));
    4.0 + 4.0 * page.blanks.len().div_ceil(4) as f64 + sections.sum::<f64>()
}

/// The lines taken by entries of these lengths, each beside the last if there is room.
fn flowed(lengths: impl Iterator<Item = usize>, letters: f64) -> f64 {
    let (mut lines, mut room) = (0.0, 0.0);
    for length in lengths.map(|length| length as f64) {
        if length > room {
            (lines, room) = (lines + 0.2 + (length / letters).ceil(), letters);
        }
        room -= length;
    }
    lines
}
