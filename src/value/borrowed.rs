//! A result that is read where it lies.

use std::fmt;

use super::view::Viewed;
use super::{Arena, Datum, Value};

/// A result, borrowed from the runner that made it. It serializes as its [`Value`] would, without being copied.
#[derive(Clone, Copy)]
pub struct ValueRef<'r> {
    pub(crate) arena: &'r Arena,
    pub(crate) datum: Datum,
}

impl Arena {
    #[inline]
    pub fn borrow(&self, datum: Datum) -> ValueRef<'_> {
        ValueRef { arena: self, datum }
    }
}

impl<'r> ValueRef<'r> {
    /// A copy that outlives the runner's next run.
    pub fn to_value(self) -> Value {
        self.arena.export(self.datum)
    }

    /// A field of a record, such as a step of a procedure. Letter case does not count.
    pub fn get(self, name: &str) -> Option<ValueRef<'r>> {
        self.field(name)
    }

    /// The number, if this is a whole number.
    #[inline]
    pub fn as_i64(self) -> Option<i64> {
        if let Datum::Whole(whole) = self.datum { Some(whole) } else { None }
    }

    /// The text, if this is text.
    #[inline]
    pub fn as_str(self) -> Option<&'r str> {
        self.arena.as_str(self.datum)
    }

    /// Appends the value as compact JSON.
    #[inline]
    pub fn write_json(self, output: &mut Vec<u8>) {
        // Brackets, whole numbers and plain names are most of a result, and through `serde` take twice as long.
        let plain = if let Datum::Symbol(name) = self.datum { self.arena.symbols.plain_text(name) } else { None };
        match (self.datum, plain) {
            (Datum::Whole(whole), _) => output.extend_from_slice(itoa::Buffer::new().format(whole).as_bytes()),
            (_, Some(text)) => {
                output.push(b'"');
                output.extend_from_slice(text.as_bytes());
                output.push(b'"');
            }
            _ => self.write_other_json(output),
        }
    }

    #[inline(never)]
    fn write_other_json(self, output: &mut Vec<u8>) {
        let (keys, values, [open, close]) = match self.datum {
            Datum::List(list) => (&[][..], self.arena.items(list), *b"[]"),
            Datum::Record(fields) => (self.arena.items(fields.keys()), self.arena.items(fields.values()), *b"{}"),
            _ => return serde_json::to_writer(output, &self).expect("memory takes any JSON"),
        };
        output.push(open);
        for (at, &value) in values.iter().enumerate() {
            if at > 0 {
                output.push(b',');
            }
            if let Some(&key) = keys.get(at) {
                self.arena.borrow(key).write_json(output);
                output.push(b':');
            }
            self.arena.borrow(value).write_json(output);
        }
        output.push(close);
    }
}

impl fmt::Display for ValueRef<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_value().fmt(formatter)
    }
}

impl fmt::Debug for ValueRef<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_value().fmt(formatter)
    }
}
