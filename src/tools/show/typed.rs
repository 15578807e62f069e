//! A cell as TOML, and as a referee types it: without quotes or brackets, wherever that leaves no doubt.

use toml_edit::{Array, InlineTable, Value};

use super::View;
use crate::base::number_set::NumberSet;
use crate::base::toml_text::quoted;
use crate::language::range::Range;
use crate::language::{Expression, Form};
use crate::load::rules::{Pattern, Table};

impl View<'_> {
    /// A cell that gives what this one does, wherever it is written.
    pub(super) fn toml(self, table: &Table, cell: &Expression) -> Value {
        let piece = |piece: &Expression| match (&piece.form, with_again(table, self.expression(piece))) {
            (Form::Text(text), _) => plain(text),
            // Two braces together would be a plain one.
            (_, code) if code.starts_with('{') || code.ends_with('}') => format!("{{ {code} }}"),
            (_, code) => format!("{{{code}}}"),
        };
        match &cell.form {
            Form::Bool(flag) => (*flag).into(),
            Form::Number(number) => number.to_string().parse().unwrap_or_else(|_| text(&piece(cell))),
            Form::List(items) => Array::from_iter(items.iter().map(|item| self.toml(table, item))).into(),
            Form::Record(fields) if fields.iter().all(|(key, _)| key.text().is_some()) => InlineTable::from_iter(
                fields.iter().filter_map(|(key, value)| Some((key.text()?, self.toml(table, value)))),
            )
            .into(),
            Form::Template(pieces) => text(&pieces.iter().map(piece).collect::<String>()),
            _ => text(&piece(cell)),
        }
    }
}

/// Loading has made each `again()` a roll on a copy of the table.
pub(super) fn with_again(table: &Table, words: String) -> String {
    words.replace(&format!("@{} (again)", table.name), "again()")
}

/// A key of a match row, with each range as it was spelled.
pub(super) fn pattern(pattern: &Pattern) -> Value {
    let ranges =
        pattern.values.iter().filter_map(|(value, _)| Range::parse(value.as_str()?)?.numbers(None, false).ok());
    let numbers = pattern.numbers.without(&NumberSet::union(&Vec::from_iter(ranges)));
    let spelled = pattern.values.iter().map(|(value, _)| match value.as_str() {
        Some(words) => text(&plain(words)),
        None => read(&value.to_string(), None),
    });
    let choices = Vec::from_iter(spelled.chain(numbers.numbers().map(Value::from)));
    match &choices[..] {
        _ if pattern.any => text("*"),
        [only] => only.clone(),
        _ => Array::from_iter(choices).into(),
    }
}

/// Text in which no braces are worked out.
fn plain(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

fn text(text: &str) -> Value {
    quoted(text).parse().unwrap_or_else(|_| text.into())
}

/// The plainest words that [`read`] takes for this value.
pub(super) fn words(value: &Value) -> String {
    let bare = |value: &Value| value.as_str().map_or_else(|| value.to_string().trim().to_owned(), str::to_owned);
    let plain = value.as_array().map_or_else(|| bare(value), |items| Vec::from_iter(items.iter().map(bare)).join(", "));
    let is_clear = !plain.contains('\n') && read(&plain, Some(value)).to_string() == value.to_string();
    if is_clear { plain } else { value.to_string() }
}

/// What is typed in place of `old`. Anything but a TOML value is text, or the items of a list if that is what it was.
pub(super) fn read(typed: &str, old: Option<&Value>) -> Value {
    let (typed, was_list) = (typed.trim(), old.is_some_and(Value::is_array));
    match typed.parse::<Value>() {
        Ok(list @ Value::Array(_)) => list,
        _ if was_list && !(typed.starts_with('{') && typed.ends_with('}') && typed.matches('{').count() == 1) => {
            Array::from_iter(typed.split(',').filter(|item| !item.trim().is_empty()).map(|item| read(item, None)))
                .into()
        }
        // `+1` stays the text that it was, and a name such as `nan` is no number.
        Ok(Value::Integer(_) | Value::Float(_))
            if typed.starts_with('+') && old.is_some_and(Value::is_str) || typed.contains(char::is_alphabetic) =>
        {
            text(typed)
        }
        Ok(Value::Datetime(_)) | Err(_) => text(typed),
        Ok(value) => value,
    }
}
