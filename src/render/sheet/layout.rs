//! How a sheet's entries are arranged. Text, Markdown and HTML all draw this one arrangement.

use std::borrow::Cow;

use indexmap::IndexSet;

use crate::base::text::{self, printable};
use crate::program::Layout;
use crate::render::contents::{Entry, Section, Sheet};
use crate::render::grid::width;
use crate::render::words::phrase;
use crate::value::Value;

/// The widest caption and value that leave room for two entries on a line of text.
pub const SHORT_LABEL: usize = 16;
const SHORT_VALUE: usize = 19;
/// A list with an item longer than this gets a line for each item.
const SHORT_ITEM: usize = 36;
/// A nameless called procedure with no more entries than this is a detail of its caller, not a sheet to hand out.
const FEW_ENTRIES: usize = 8;
const MOST_BOXES: i64 = 200;

/// Text on one line, with no control codes.
pub type Words<'s> = Cow<'s, str>;

/// What one person is handed.
pub struct Page<'s> {
    pub heading: Words<'s>,
    /// The procedure's title, unless that had to serve as the heading.
    pub title: Words<'s>,
    pub sections: Vec<PageSection<'s>>,
    /// Captions of spaces to write in, for a medium that is printed.
    pub blanks: Vec<Words<'s>>,
    /// What the names of its steps start with, such as `members.2.`.
    pub within: String,
}

/// A section of a page. Here and in the blocks, an empty title or caption is not drawn.
pub struct PageSection<'s> {
    pub title: Words<'s>,
    pub blocks: Vec<Block<'s>>,
    /// Where they came from: an entry for each block, or for each fact of [`Block::Facts`].
    pub entries: Vec<&'s Entry>,
}

pub enum Block<'s> {
    /// Short entries, to go side by side.
    Facts(Vec<Fact<'s>>),
    /// An entry that takes the full width, and a line for each of its paragraphs.
    Prose(Words<'s>, Vec<Words<'s>>),
    List(Words<'s>, Vec<Words<'s>>),
    /// A record of short values, each in a box under its key.
    Grid(Words<'s>, Vec<Fact<'s>>),
    Table(Table<'s>),
    /// Labelled lines of items, each with a box to tick.
    Boxes(Words<'s>, Vec<(Words<'s>, Vec<Words<'s>>)>),
    StatBlocks(Words<'s>, Vec<StatBlock<'s>>),
}

impl Block<'_> {
    /// Whether this carries on a run of captioned entries, with no space before it.
    pub fn continues(&self, before: &Self) -> bool {
        [self, before].iter().all(|block| matches!(block, Block::Facts(_) | Block::Prose(..)))
    }
}

pub struct Fact<'s> {
    pub label: Words<'s>,
    pub value: Words<'s>,
}

pub struct Table<'s> {
    pub caption: Words<'s>,
    /// One for each column. All are empty if the rows need no header.
    pub header: Vec<Words<'s>>,
    pub rows: Vec<Vec<Words<'s>>>,
    /// Whether its many narrow columns are set close together.
    pub is_tight: bool,
}

/// A whole sheet as one paragraph.
pub struct StatBlock<'s> {
    pub heading: Words<'s>,
    pub facts: Vec<Fact<'s>>,
    pub called: Vec<StatBlock<'s>>,
}

/// A sheet's own page, and then those of the procedures that it called.
pub fn pages(sheet: &Sheet) -> Vec<Page<'_>> {
    let mut all = Vec::new();
    add_pages(sheet, "", &mut all);
    all
}

fn add_pages<'s>(sheet: &'s Sheet, within: &str, all: &mut Vec<Page<'s>>) {
    let title = sheet.heading.as_ref().and(sheet.title.as_deref()).map(printable).unwrap_or_default();
    let (listed, blocks) = entries(sheet).filter_map(|entry| Some((entry, roster(entry)?))).unzip();
    let rosters = PageSection { title: Words::default(), blocks, entries: listed };
    let sections = [rosters].into_iter().chain(sheet.sections.iter().map(section));
    all.push(Page {
        heading: heading(sheet),
        title,
        sections: sections.filter(|section| !section.blocks.is_empty()).collect(),
        blanks: sheet.blanks.iter().map(|blank| printable(blank)).collect(),
        within: within.to_owned(),
    });
    for entry in entries(sheet).filter(|entry| gets_pages(entry)) {
        for (number, called) in (1..).zip(&entry.sheets) {
            let round = match (&called.round, &entry.value) {
                (Some(key), _) => format!("{key}."),
                (None, Value::List(_)) => format!("{number}."),
                (None, _) => String::new(),
            };
            add_pages(called, &format!("{within}{}.{round}", entry.step), all);
        }
    }
}

fn entries(sheet: &Sheet) -> impl Iterator<Item = &Entry> {
    sheet.sections.iter().flat_map(|section| &section.entries)
}

fn heading(sheet: &Sheet) -> Words<'_> {
    printable(sheet.heading.as_deref().or(sheet.title.as_deref()).unwrap_or_default().trim())
}

fn gets_pages(entry: &Entry) -> bool {
    entry.sheets.iter().any(|sheet| !sheet.compact && (sheet.heading.is_some() || entries(sheet).count() > FEW_ENTRIES))
}

fn roster(entry: &Entry) -> Option<Block<'_>> {
    let line = |sheet| {
        let parts = [heading(sheet), sheet.summary.as_ref().map(phrase).unwrap_or_default()];
        parts.into_iter().filter(|words| !words.is_empty()).collect::<Vec<_>>().join(": ").into()
    };
    (entry.layout == Some(Layout::Roster) && !entry.sheets.is_empty())
        .then(|| Block::List(printable(&entry.label), entry.sheets.iter().map(line).collect()))
}

fn section(section: &Section) -> PageSection<'_> {
    let title = section.title.as_deref().unwrap_or_default();
    let mut blocks = Vec::new();
    // The roster has already named those who get pages.
    let entries = section.entries.iter().filter(|entry| entry.layout != Some(Layout::Roster) || !gets_pages(entry));
    let entries: Vec<&Entry> = entries.collect();
    for entry in &entries {
        match (block(entry, title), blocks.last_mut()) {
            (Block::Facts(more), Some(Block::Facts(facts))) => facts.extend(more),
            (block, _) => blocks.push(block),
        }
    }
    PageSection { title: printable(title), blocks, entries }
}

pub fn block<'s>(entry: &'s Entry, section: &str) -> Block<'s> {
    let label = printable(&entry.label);
    let caption = if text::same(&label, section) { Words::default() } else { label.clone() };
    if gets_pages(entry) {
        return Block::List(caption, entry.sheets.iter().map(heading).collect());
    } else if !entry.sheets.is_empty() {
        return Block::StatBlocks(caption, entry.sheets.iter().map(StatBlock::new).collect());
    }
    let is_row = entry.layout == Some(Layout::Row);
    let has_cells = |record: &Value| matches!(record, Value::Record(fields) if !fields.is_empty());
    match &entry.value {
        Value::Record(fields) if entry.layout == Some(Layout::Boxes) => {
            let lines = fields.iter().map(|(key, value)| (printable(key), to_tick(value)));
            Block::Boxes(caption, lines.filter(|(_, items)| !items.is_empty()).collect())
        }
        value if entry.layout == Some(Layout::Boxes) => Block::Boxes(Words::default(), vec![(label, to_tick(value))]),
        Value::Record(fields) if fields.iter().all(|(_, value)| is_record(value)) && is_row => {
            Block::Table(Table { caption, is_tight: true, ..Table::of_named_records(Words::default(), fields) })
        }
        Value::Record(fields) if fields.iter().all(|(_, value)| is_record(value)) => {
            Block::Table(Table::of_named_records(caption, fields))
        }
        Value::Record(_) if is_row => {
            Block::Table(Table { caption, is_tight: true, ..Table::of_records(Words::default(), &[&entry.value]) })
        }
        Value::Record(fields) => record(caption, fields),
        Value::List(items) if items.iter().all(is_record) && items.iter().any(has_cells) => {
            Block::Table(Table::of_records(caption, &items.iter().collect::<Vec<_>>()))
        }
        Value::List(items) if items.len() > 1 && items.iter().any(needs_a_line) => {
            Block::List(caption, items.iter().map(phrase).collect())
        }
        Value::Text(text) if text.trim().contains('\n') => {
            Block::Prose(label, text.lines().map(str::trim).filter(|line| !line.is_empty()).map(printable).collect())
        }
        value => match phrase(value) {
            value if width(&label) > SHORT_LABEL || width(&value) > SHORT_VALUE => Block::Prose(label, vec![value]),
            value => Block::Facts(vec![Fact { label, value }]),
        },
    }
}

/// The words beside each box. A number is that many boxes with none.
fn to_tick(value: &Value) -> Vec<Words<'_>> {
    match (value, value.as_i64()) {
        (Value::List(items), _) => items.iter().map(phrase).collect(),
        (_, Some(count @ 0..=MOST_BOXES)) => vec![Words::default(); count as usize],
        _ => vec![phrase(value)],
    }
}

fn is_record(value: &Value) -> bool {
    matches!(value, Value::Record(_))
}

fn needs_a_line(item: &Value) -> bool {
    matches!(item, Value::List(_) | Value::Record(_)) || item.as_str().is_some_and(|text| width(text) > SHORT_ITEM)
}

type Fields = [(std::sync::Arc<str>, Value)];

fn record<'s>(caption: Words<'s>, fields: &'s Fields) -> Block<'s> {
    let facts: Vec<Fact> =
        fields.iter().map(|(key, value)| Fact { label: printable(key), value: phrase(value) }).collect();
    if facts.iter().all(|fact| width(&fact.value) <= SHORT_VALUE && width(&fact.label) <= SHORT_ITEM) {
        return Block::Grid(caption, facts);
    }
    let rows = facts.into_iter().map(|fact| vec![fact.label, fact.value]).collect();
    Block::Table(Table { caption, header: vec![Words::default(); 2], rows, is_tight: false })
}

impl<'s> Table<'s> {
    /// A column for each key that some record has a value for.
    fn of_records(caption: Words<'s>, records: &[&'s Value]) -> Self {
        let (mut keys, mut rows) = (IndexSet::<&str>::new(), Vec::new());
        for record in records {
            let Value::Record(fields) = record else { continue };
            let mut row = Vec::new();
            for (key, cell) in fields.iter().map(|(key, value)| (key, phrase(value))) {
                if !cell.is_empty() {
                    let column = keys.insert_full(key).0;
                    row.resize(keys.len(), Words::default());
                    row[column] = cell;
                }
            }
            rows.push(row);
        }
        rows.iter_mut().for_each(|row| row.resize(keys.len(), Words::default()));
        let header: Vec<Words> = keys.into_iter().map(printable).collect();
        // A caption of `Spells` adds nothing to a first column of `Spell`.
        let repeats = header.first().is_some_and(|first| caption.strip_suffix('s') == Some(first));
        Self { caption: if repeats { Words::default() } else { caption }, header, rows, is_tight: false }
    }

    /// The names go in a first column, which the caption heads.
    fn of_named_records(caption: Words<'s>, fields: &'s Fields) -> Self {
        let mut table = Self::of_records(Words::default(), &fields.iter().map(|(_, value)| value).collect::<Vec<_>>());
        table.header.insert(0, caption);
        table.rows.iter_mut().zip(fields).for_each(|(row, (name, _))| row.insert(0, printable(name)));
        table
    }

    pub fn has_header(&self) -> bool {
        self.header.iter().any(|name| !name.is_empty())
    }

    /// Whether a column holds only figures, such as `+1`, `45%` or `-`, and so is set flush right.
    pub fn is_figures(&self, column: usize) -> bool {
        let is_figure = |cell: &str| cell.bytes().all(|byte| byte.is_ascii_digit() || b"+-./%".contains(&byte));
        match self.is_tight {
            true => !self.header[column].is_empty(),
            false => column > 0 && self.rows.iter().all(|row| is_figure(&row[column])),
        }
    }
}

impl<'s> StatBlock<'s> {
    pub fn new(sheet: &'s Sheet) -> Self {
        let fact = |label: &'s str, value| Fact { label: printable(label), value };
        let facts: Vec<Fact> = match &sheet.stat_block {
            Some(Value::Record(fields)) => fields.iter().map(|(label, value)| fact(label, phrase(value))).collect(),
            Some(value) => vec![fact("", phrase(value))],
            None => {
                let own = entries(sheet).filter(|entry| entry.sheets.is_empty());
                own.map(|entry| fact(&entry.label, in_brief(&entry.value, entry.layout))).collect()
            }
        };
        Self {
            heading: heading(sheet),
            facts: facts.into_iter().filter(|fact| sheet.stat_block.is_none() || !fact.value.is_empty()).collect(),
            called: entries(sheet).flat_map(|entry| &entry.sheets).map(Self::new).collect(),
        }
    }
}

/// A value in a stat block, where a row names only its first and last keys: `(10 to 8) 11 12 13`.
fn in_brief(value: &Value, layout: Option<Layout>) -> Words<'_> {
    let (Value::Record(fields), Some(Layout::Row)) = (value, layout) else { return phrase(value) };
    match &fields[..] {
        [(_, Value::Record(_)), ..] => {
            let rows = fields.iter().map(|(name, row)| format!("{} {}", printable(name), in_brief(row, layout)));
            rows.collect::<Vec<_>>().join(", ").into()
        }
        [(first, _), .., (last, _)] => {
            let cells: Vec<Words> = fields.iter().map(|(_, cell)| phrase(cell)).collect();
            format!("({} to {}) {}", printable(first), printable(last), cells.join(" ")).into()
        }
        _ => phrase(value),
    }
}
