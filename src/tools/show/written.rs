//! Cells and formulas as their author wrote them, without TOML's quotes and escapes.

use toml::de::DeValue;

use super::View;
use crate::base::source::Span;
use crate::language::wording::Wording;
use crate::language::{Expression, Form};
use crate::render::words::phrase_with;
use crate::value::Value;

impl View<'_> {
    /// The lines of a TOML value, moved to the left margin.
    pub(super) fn value_lines(self, written: Span) -> Vec<String> {
        let raw = self.sources.text(written);
        let decoded = DeValue::parse(raw).ok();
        let text = decoded.as_ref().and_then(|value| value.get_ref().as_str()).unwrap_or(raw);
        let lines = textwrap::dedent(text);
        let lines: Vec<String> = lines.lines().filter(|line| !line.trim().is_empty()).map(str::to_owned).collect();
        if lines.is_empty() { vec![raw.to_owned()] } else { lines }
    }

    pub(super) fn one_line(self, written: Span) -> String {
        self.value_lines(written).iter().map(|line| line.trim()).collect::<Vec<_>>().join(" ")
    }

    /// A cell as a book would print it. What is rolled or worked out keeps its braces.
    pub(super) fn cell(self, cell: &Expression) -> String {
        phrase_with(&self.in_words(cell), ", ").into_owned()
    }

    /// An expression in words that can be read again.
    pub(super) fn expression(self, expression: &Expression) -> String {
        let all = |parts: &[Expression]| parts.iter().map(|part| self.expression(part)).collect::<Vec<_>>();
        match &expression.form {
            Form::Text(text) => quoted(text),
            Form::Template(pieces) => format!("join([{}], '')", all(pieces).join(", ")),
            Form::List(items) => format!("[{}]", all(items).join(", ")),
            Form::Record(fields) => {
                let field = |(key, value): &(Expression, Expression)| match key.form {
                    Form::Text(_) => format!("{}: {}", self.expression(key), self.expression(value)),
                    _ => format!("({}): {}", self.expression(key), self.expression(value)),
                };
                format!("{{{}}}", fields.iter().map(field).collect::<Vec<_>>().join(", "))
            }
            // A row is never worded as a column, which would be read as a roll.
            _ => Wording::new(self.sources).with_tables(&|_, _| true).expression(expression),
        }
    }

    fn in_words(self, cell: &Expression) -> Value {
        match &cell.form {
            Form::List(items) if !items.is_empty() => {
                Value::List(items.iter().map(|item| self.in_words(item)).collect())
            }
            Form::Record(fields) if !fields.is_empty() => {
                Value::Record(fields.iter().map(|(key, value)| (self.cell(key).into(), self.in_words(value))).collect())
            }
            Form::Null | Form::List(_) | Form::Record(_) => "-".into(),
            Form::Text(text) => text.as_str().into(),
            // One that a house rule worked out is written nowhere.
            Form::Number(number) if DeValue::parse(self.sources.text(cell.span)).is_err() => Value::Number(*number),
            Form::Number(_) | Form::Bool(_) => self.sources.text(cell.span).into(),
            _ => Wording::new(self.sources).cell(cell).as_str().into(),
        }
    }
}

/// Text within an expression, which has no escapes.
pub(super) fn quoted(text: &str) -> String {
    match (text.contains('\''), text.contains('"')) {
        (false, _) => format!("'{text}'"),
        (true, false) => format!("\"{text}\""),
        (true, true) => format!("('{}')", text.replace('\'', "' + \"'\" + '")),
    }
}
