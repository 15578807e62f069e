//! One table as Markdown or CSV, in the layout that [`exact`] reads back.

use super::View;
use super::written::quoted;
use crate::api::Rulebook;
use crate::base::diagnostic::Error;
use crate::base::number::Number;
use crate::base::number_set::NumberSet;
use crate::base::text::printable;
use crate::language::range::Range;
use crate::language::wording::Wording;
use crate::language::{Expression, Form};
use crate::load::rules::{Pattern, RowKey, Table, TableKind};
use crate::render::grid::align;
use crate::tools::import::{exact, number};

/// A form in which other programs, and [`Import`](crate::Import), read a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TableFormat {
    /// A heading and a table.
    Markdown,
    /// A title row, a header and the rows.
    Csv,
}

impl Rulebook {
    /// One table as it stands after all house rules. The `@` of its name may be left out.
    pub fn export_table(&self, name: &str, format: TableFormat) -> Result<String, Error> {
        let (view, table, _) = self.find_table(name)?;
        let export = Export { view, table, format };
        let description = table.description.iter().map(|line| format!(": {}", line.text));
        let title = export.words(&format!("{}{}{}", exact::TITLE, table.name, description.collect::<String>()));
        Ok(match format {
            TableFormat::Markdown => markdown(&title, export.rows()),
            TableFormat::Csv => csv(title, export.rows()),
        })
    }
}

fn markdown(title: &str, mut rows: Vec<Vec<String>>) -> String {
    rows.insert(1, vec!["---".to_owned(); rows[0].len()]);
    rows.iter_mut().for_each(|row| row.push(String::new()));
    align(&mut rows);
    let lines = rows.iter().map(|row| format!("| {}\n", row.join(" | ").trim_end()));
    format!("## {title}\n\n{}", lines.collect::<String>())
}

fn csv(title: String, rows: Vec<Vec<String>>) -> String {
    let mut title = vec![title];
    title.resize(rows[0].len(), String::new());
    let mut writer = csv::Writer::from_writer(Vec::new());
    // Writing rows of one length to memory cannot fail.
    [title].iter().chain(&rows).for_each(|row| _ = writer.write_record(row));
    let text = String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned();
    // Without the mark, Excel takes UTF-8 for another encoding.
    if text.is_ascii() { text } else { format!("\u{feff}{text}") }
}

#[derive(Clone, Copy)]
struct Export<'r> {
    view: View<'r>,
    table: &'r Table,
    format: TableFormat,
}

impl Export<'_> {
    /// The header, then the rest.
    fn rows(self) -> Vec<Vec<String>> {
        let table = self.table;
        let keys = self.key_names();
        let count = keys.len();
        let columns = table.columns.iter().map(|column| column.text.clone());
        let header = keys.into_iter().chain(columns).chain(table.columns.is_empty().then(|| exact::RESULT.to_owned()));
        let mut rows = vec![header.map(|name| self.words(&name)).collect::<Vec<_>>()];
        for row in &table.rows {
            let keys = match &row.key {
                RowKey::Range(numbers) => vec![self.range(numbers)],
                RowKey::Name(name) => vec![self.words(name)],
                RowKey::Weight(weight) => vec![weight.to_string(); count],
                RowKey::Match(patterns) => patterns.iter().map(|pattern| self.pattern(pattern)).collect(),
            };
            rows.push([keys, self.cells(&row.cell)].concat());
        }
        rows.extend(table.reroll.iter().map(|(numbers, _)| vec![self.range(numbers), exact::REROLL.to_owned()]));
        if let Some(cell) = &table.otherwise {
            let mut keys = vec![exact::OTHERWISE.to_owned()];
            keys.resize(count, String::new());
            rows.push([keys, self.cells(cell)].concat());
        }
        let width = rows[0].len();
        rows.iter_mut().for_each(|row| row.resize(width, String::new()));
        rows
    }

    fn key_names(self) -> Vec<String> {
        let table = self.table;
        let is_plain = table.columns.is_empty()
            && table.key.is_none()
            && table.otherwise.is_none()
            && table.rows.iter().all(|row| matches!(row.key, RowKey::Weight(weight) if weight == Number::from(1)));
        let mut names = match (&table.roll, table.kind) {
            (Some(roll), _) => {
                let earlier = std::iter::successors(roll.original.as_deref(), |roll| roll.original.as_deref());
                let earlier: Vec<&Expression> = earlier.map(|roll| &*roll.expression).collect();
                vec![Wording::new(self.view.sources).over(&earlier).expression(&roll.expression)]
            }
            (None, TableKind::Match) => table.match_keys.iter().map(|key| format!("{}{key}", exact::MATCH)).collect(),
            (None, TableKind::List) if is_plain => Vec::new(),
            (None, TableKind::List) => vec![exact::WEIGHT.to_owned()],
            (None, TableKind::Keyed) => vec![exact::LOOKUP.to_owned()],
        };
        names
            .first_mut()
            .zip(table.key.as_ref())
            .into_iter()
            .for_each(|(first, key)| first.extend([exact::AS, &key.text]));
        names
    }

    /// A spreadsheet would take `5-8` for a date, and `1, 3` for a number.
    fn range(self, numbers: &NumberSet) -> String {
        if self.format == TableFormat::Markdown {
            return numbers.parts().join(", ");
        }
        let part = |((low, high), part): ((i64, i64), String)| match low < high && low > i64::MIN && high < i64::MAX {
            true => format!("{low} to {high}"),
            false => part,
        };
        self.words(&numbers.runs().zip(numbers.parts()).map(part).collect::<Vec<_>>().join(" or "))
    }

    fn pattern(self, pattern: &Pattern) -> String {
        let values = pattern.values.iter().map(|(value, _)| value);
        let choices: Vec<_> = values.filter(|value| value.as_str().and_then(Range::parse).is_none()).collect();
        match (&choices[..], pattern.numbers.is_empty()) {
            _ if pattern.any => self.words("*"),
            ([], _) => self.range(&pattern.numbers),
            ([only], true) if only.as_str().is_some() => self.text(&only.to_string()),
            _ => {
                let choices = choices.iter().map(|value| value.as_str().map_or_else(|| value.to_string(), quoted));
                let numbers = pattern.numbers.parts().into_iter().map(|numbers| quoted(&numbers));
                self.code(&format!("[{}]", choices.chain(numbers).collect::<Vec<_>>().join(", ")))
            }
        }
    }

    fn cells(self, cell: &Expression) -> Vec<String> {
        let width = self.table.columns.len();
        match &cell.form {
            Form::List(cells) if width > 0 => cells.iter().map(|cell| self.cell(cell)).collect(),
            _ => [self.cell(cell)].into_iter().chain(vec![exact::DITTO.to_owned(); width.saturating_sub(1)]).collect(),
        }
    }

    fn cell(self, cell: &Expression) -> String {
        let piece = |piece: &Expression| match &piece.form {
            Form::Text(text) => self.escaped(text),
            _ => self.code(&self.view.expression(piece)),
        };
        match &cell.form {
            Form::Text(text) => self.text(text),
            Form::Number(number) if number::certain(&number.to_string()).is_some() => number.to_string(),
            Form::Template(pieces) => self.guarded(pieces.iter().map(piece).collect()),
            _ => piece(cell),
        }
    }

    /// Text that would come back as something else is written as an expression.
    fn text(self, text: &str) -> String {
        let is_plain = number::certain(text).is_none()
            && text.trim() == text
            && ![exact::REROLL, exact::OTHERWISE, exact::DITTO].contains(&text)
            && (!text.is_empty() || self.table.kind != TableKind::List);
        if is_plain { self.words(text) } else { self.code(&quoted(text)) }
    }

    fn code(self, expression: &str) -> String {
        // Two braces together would be a plain one.
        let space = if expression.starts_with('{') { " " } else { "" };
        let code = format!("`{{{space}{}{space}}}`", printable(expression));
        if self.format == TableFormat::Markdown { code.replace('|', "\\|") } else { code }
    }

    fn words(self, text: &str) -> String {
        self.guarded(self.escaped(text))
    }

    fn guarded(self, field: String) -> String {
        if self.format == TableFormat::Csv && exact::needs_guard(&field) { format!("'{field}") } else { field }
    }

    fn escaped(self, text: &str) -> String {
        let lines = text.split('\n').map(printable);
        if self.format == TableFormat::Csv {
            return lines.collect::<Vec<_>>().join("\n");
        }
        let escape = |line: std::borrow::Cow<str>| {
            let mut escaped = String::with_capacity(line.len());
            for (at, letter) in line.char_indices() {
                let is_within_word =
                    || line[..at].ends_with(char::is_alphanumeric) && line[at + 1..].starts_with(char::is_alphanumeric);
                escaped
                    .extend(("\\*[]<>|&`~#".contains(letter) || (letter == '_' && !is_within_word())).then_some('\\'));
                escaped.push(letter);
            }
            escaped
        };
        lines.map(escape).collect::<Vec<_>>().join("&#10;")
    }
}
