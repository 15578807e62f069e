//! Where lists, records and text live. The program's constants come first; a run appends, and is cleared at a stroke.

use std::sync::Arc;

use super::symbols::{Symbols, stable_hash};
use super::unknown::Unknowns;
use super::{Datum, Fields, Ratio, Slice};
use crate::base::limits;
use crate::base::number::Number;
use crate::base::problem::{Fallible, Problem};
use crate::base::text;
use crate::value::Value;

#[derive(Clone, Debug, Default)]
pub struct Arena {
    pub symbols: Symbols,
    /// Each list is preceded by its [`Header`].
    pub(super) items: Vec<Datum>,
    pub(super) text: String,
    /// Items of the lists that are being built, innermost last.
    pub pending: Vec<Datum>,
    /// The text that is being built.
    pub(super) words: String,
    /// What lies below this outlasts a run.
    pub floor: Mark,
    pub unknowns: Unknowns,
}

/// How full an arena was.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mark {
    pub items: usize,
    pub(super) text: usize,
}

/// What is known of a list without walking it. Lists share their parts, so a walk could take forever.
#[derive(Clone, Copy, Default)]
pub(super) struct Header(pub u64);

impl Header {
    const FIT_FOR_KEYS: u64 = 0x80;

    fn size(self) -> u64 {
        self.0 >> 8 & 0xff_ffff
    }

    /// 0 until it has been worked out.
    pub fn digest(self) -> u64 {
        self.0 >> 32
    }

    fn depth(self) -> u64 {
        self.0 & 0x7f
    }
}

#[cold]
fn too_large(what: String) -> Problem {
    Problem::new(what).help("look for a list or text that is added to itself, or a loop that runs too long")
}

impl Arena {
    pub fn reserve(&mut self, items: usize, symbols: usize) {
        self.items.reserve(items);
        self.symbols.reserve(symbols);
    }

    pub fn mark(&self) -> Mark {
        Mark { items: self.items.len(), text: self.text.len() }
    }

    #[inline]
    pub fn release(&mut self, mark: Mark) {
        self.items.truncate(mark.items);
        if self.text.len() > mark.text {
            self.text.truncate(mark.text);
        }
    }

    #[inline]
    pub fn clear(&mut self) {
        self.release(self.floor);
    }

    #[inline]
    pub fn items(&self, slice: Slice) -> &[Datum] {
        &self.items[slice.range()]
    }

    #[inline]
    pub fn item(&self, slice: Slice, index: usize) -> Datum {
        self.items[slice.start() + index]
    }

    #[inline]
    pub(super) fn header(&self, list: Slice) -> Header {
        match self.items.get(list.start().wrapping_sub(1)) {
            Some(&Datum::Whole(header)) => Header(header as u64),
            _ => Header::default(),
        }
    }

    pub(super) fn set_header(&mut self, list: Slice, header: Header) {
        self.items[list.start() - 1] = Datum::Whole(header.0 as i64);
    }

    /// The items in a datum, counting nested ones: what it costs to walk.
    #[inline]
    pub fn size(&self, datum: Datum) -> u64 {
        match datum {
            Datum::List(list) => self.header(list).size(),
            Datum::Record(fields) => self.header(fields.values()).size() + self.header(fields.keys()).size(),
            Datum::Text(text) => text.len() as u64 / 8,
            Datum::Symbol(symbol) => symbol.eighths(),
            _ => 0,
        }
    }

    #[inline]
    pub fn list(&mut self, items: &[Datum]) -> Fallible<Slice> {
        if items.is_empty() {
            return Ok(Slice::default());
        }
        let header = self.header_of(items)?;
        self.items.push(header);
        self.items.extend_from_slice(items);
        Ok(Slice::new(self.items.len() - items.len(), items.len()))
    }

    /// An error if these items would make a list past some limit.
    #[inline]
    fn header_of(&self, items: &[Datum]) -> Fallible<Datum> {
        let (mut size, mut depth) = (items.len() as u64, 0);
        for &item in items {
            match item {
                Datum::Whole(_) => {}
                Datum::Symbol(symbol) => size += symbol.eighths(),
                Datum::List(list) => (size, depth) = (size + self.size(item), depth.max(self.header(list).depth())),
                Datum::Record(fields) => {
                    (size, depth) = (size + self.size(item), depth.max(self.header(fields.values()).depth()))
                }
                _ => size += self.size(item),
            }
        }
        if size > limits::VALUE_SIZE
            || depth >= limits::VALUE_DEPTH
            || self.items.len() + items.len() >= limits::ARENA_ITEMS
        {
            return Err(self.past_limit(size, depth));
        }
        Ok(Datum::Whole((size << 8 | (depth + 1)) as i64))
    }

    pub fn pend(&mut self, list: Slice) {
        self.pending.extend_from_slice(&self.items[list.range()]);
    }

    /// Makes a list of what has been pending since `start`.
    #[inline]
    pub fn collect(&mut self, start: usize) -> Fallible<Slice> {
        let length = self.pending.len() - start;
        if length == 0 {
            return Ok(Slice::default());
        }
        let header = self.header_of(&self.pending[start..]).inspect_err(|_| self.pending.truncate(start))?;
        self.items.push(header);
        self.items.extend_from_slice(&self.pending[start..]);
        self.pending.truncate(start);
        Ok(Slice::new(self.items.len() - length, length))
    }

    /// Makes one text of what has been pending since `start`.
    pub fn collect_text(&mut self, start: usize, separator: Option<Datum>) -> Fallible<Datum> {
        use std::fmt::Write;
        let mut words = std::mem::take(&mut self.words);
        words.clear();
        for (index, &part) in self.pending[start..].iter().enumerate() {
            for part in separator.filter(|_| index > 0).into_iter().chain([part]) {
                match (part, self.as_str(part)) {
                    (_, Some(text)) => words.push_str(text),
                    (Datum::Whole(whole), _) => words.push_str(itoa::Buffer::new().format(whole)),
                    (Datum::Null, _) => return Err(self.expected("something to write", part)),
                    _ if self.size(part) > limits::TEXT_BYTES as u64 / 8 => {
                        return Err(Problem::new("this is too large to write as text").help("write only part of it"));
                    }
                    _ => _ = write!(words, "{}", self.export(part)),
                }
            }
            Self::check_text(&words)?;
        }
        self.pending.truncate(start);
        let text = self.text(&words);
        self.words = words;
        text
    }

    /// Refuses a list before it is built, where building it would be the harm.
    #[inline]
    pub fn check_length(&self, length: usize) -> Fallible<()> {
        if (self.pending.len() + length) as u64 > 2 * limits::VALUE_SIZE || length as u64 > limits::VALUE_SIZE {
            return Err(Problem::new(format!("this list would have more than {} items", limits::VALUE_SIZE))
                .help("make a shorter one"));
        }
        Ok(())
    }

    #[cold]
    fn past_limit(&self, size: u64, depth: u64) -> Problem {
        too_large(match () {
            _ if size > limits::VALUE_SIZE => format!("this value has more than {} items", limits::VALUE_SIZE),
            _ if depth >= limits::VALUE_DEPTH => format!("this value nests more than {} deep", limits::VALUE_DEPTH),
            _ => format!("this result builds lists with more than {} items in all", limits::ARENA_ITEMS),
        })
    }

    /// A list as the keys of a record: all text, and all different.
    #[inline]
    pub fn keys(&mut self, list: Slice) -> Fallible<Slice> {
        if list.is_empty() || self.header(list).0 & Header::FIT_FOR_KEYS != 0 {
            Ok(list)
        } else {
            self.check_keys(list)
        }
    }

    fn check_keys(&mut self, mut list: Slice) -> Fallible<Slice> {
        if list.len() > limits::RECORD_FIELDS {
            return Err(Problem::new(format!("this record has more than {} fields", limits::RECORD_FIELDS))
                .help("use a list or a table"));
        }
        if !self.items(list).iter().all(|key| key.is_text()) {
            let keys = list.range().map(|at| self.key(self.items[at])).collect::<Fallible<Vec<Datum>>>()?;
            list = self.list(&keys)?;
        }
        let mut seen = super::Seen::default();
        if let Some(&twice) = self.items(list).iter().find(|&&key| !seen.insert(self, key).1) {
            return Err(Problem::new(format!("a record cannot have the key {} twice", self.describe(twice)))
                .help("use `unique` on the keys"));
        }
        self.set_header(list, Header(self.header(list).0 | Header::FIT_FOR_KEYS));
        Ok(list)
    }

    /// A datum as the key of a record, which is always text.
    pub fn key(&mut self, datum: Datum) -> Fallible<Datum> {
        match datum {
            Datum::Symbol(_) | Datum::Text(_) => Ok(datum),
            _ if datum.is_number() || matches!(datum, Datum::True | Datum::False) => {
                self.text(&self.export(datum).to_string())
            }
            _ => Err(Problem::new(format!("{} cannot be the key of a record", self.describe(datum)))
                .help("use text or a number")),
        }
    }

    /// A record whose keys have been through [`Arena::keys`].
    #[inline]
    pub fn record(&mut self, keys: Slice, values: &[Datum]) -> Fallible<Datum> {
        Ok(Datum::Record(Fields::new(keys, self.list(values)?)))
    }

    pub fn record_of(&mut self, keys: &[Datum], values: &[Datum]) -> Fallible<Datum> {
        let keys = self.list(keys)?;
        let keys = self.keys(keys)?;
        self.record(keys, values)
    }

    /// Text known at compile time.
    pub fn symbol(&mut self, text: &str) -> Datum {
        Datum::Symbol(self.symbols.find(text).unwrap_or_else(|| self.symbols.add(text)))
    }

    pub fn text(&mut self, text: &str) -> Fallible<Datum> {
        // Short texts are often names, and as symbols they compare and look up quickly.
        if let Some(symbol) = (text.len() <= 32).then(|| self.symbols.find(text)).flatten() {
            return Ok(Datum::Symbol(symbol));
        }
        Self::check_text(text)?;
        if self.text.len() + text.len() > limits::ARENA_TEXT_BYTES {
            return Err(too_large(format!(
                "this result makes more than {} MB of text",
                limits::ARENA_TEXT_BYTES >> 20
            )));
        }
        self.text.push_str(text);
        Ok(Datum::Text(Slice::new(self.text.len() - text.len(), text.len())))
    }

    fn check_text(text: &str) -> Fallible<()> {
        if text.len() > limits::TEXT_BYTES {
            Err(too_large(format!("this text is longer than {} characters", limits::TEXT_BYTES)))
        } else {
            Ok(())
        }
    }

    #[inline]
    pub fn as_str(&self, datum: Datum) -> Option<&str> {
        match datum {
            Datum::Symbol(symbol) => Some(self.symbols.text(symbol)),
            Datum::Text(slice) => Some(&self.text[slice.range()]),
            _ => None,
        }
    }

    /// The same for texts that are equal.
    #[inline]
    pub fn text_hash(&self, datum: Datum) -> u64 {
        match datum {
            Datum::Symbol(symbol) => self.symbols.hash(symbol),
            _ => stable_hash(&text::fold(self.as_str(datum).unwrap_or_default())),
        }
    }

    #[inline]
    pub fn number(&mut self, number: Number) -> Fallible<Datum> {
        let (numerator, denominator) = (number.numerator(), number.denominator());
        match Ratio::new(numerator, denominator) {
            _ if denominator == 1 => Ok(Datum::Whole(numerator)),
            Some(ratio) => Ok(Datum::Fraction(ratio)),
            None => self.list(&[Datum::Whole(numerator), Datum::Whole(denominator)]).map(Datum::LargeFraction),
        }
    }

    #[inline]
    pub fn as_number(&self, datum: Datum) -> Option<Number> {
        match datum {
            Datum::Whole(whole) => Some(whole.into()),
            Datum::Fraction(ratio) => Some(Number::from_parts(ratio.numerator(), ratio.denominator())),
            Datum::LargeFraction(parts) => match *self.items(parts) {
                [Datum::Whole(numerator), Datum::Whole(denominator)] => {
                    Some(Number::from_parts(numerator, denominator))
                }
                _ => None,
            },
            Datum::Unknown(_) => self.number_seen(datum),
            _ => None,
        }
    }

    #[cold]
    #[inline(never)]
    fn number_seen(&self, unknown: Datum) -> Option<Number> {
        self.as_number(self.look_at(unknown))
    }

    pub fn export(&self, datum: Datum) -> Value {
        match datum {
            Datum::Null => Value::Null,
            Datum::False | Datum::True => Value::Bool(datum == Datum::True),
            Datum::Whole(_) | Datum::Fraction(_) | Datum::LargeFraction(_) => {
                self.as_number(datum).map_or(Value::Null, Value::Number)
            }
            Datum::Unknown(unknown) => (self.look_at(datum), unknown.into()).1,
            Datum::Symbol(_) | Datum::Text(_) => Value::Text(self.shared_text(datum)),
            Datum::List(list) => Value::List(self.items(list).iter().map(|&item| self.export(item)).collect()),
            Datum::Record(fields) => Value::Record(
                self.fields(fields).map(|(key, value)| (self.shared_text(key), self.export(value))).collect(),
            ),
        }
    }

    fn shared_text(&self, datum: Datum) -> Arc<str> {
        match datum {
            Datum::Symbol(symbol) => self.symbols.text(symbol).clone(),
            _ => self.as_str(datum).unwrap_or_default().into(),
        }
    }

    pub fn fields(&self, fields: Fields) -> impl ExactSizeIterator<Item = (Datum, Datum)> + '_ {
        self.items(fields.keys()).iter().copied().zip(self.items(fields.values()).iter().copied())
    }

    pub fn import(&mut self, value: &Value) -> Fallible<Datum> {
        type Items = smallvec::SmallVec<[Datum; 12]>;
        match value {
            Value::Null => Ok(Datum::Null),
            Value::Bool(flag) => Ok((*flag).into()),
            Value::Number(number) => self.number(*number),
            Value::Text(text) => {
                self.symbols.find(text).map_or_else(|| self.text(text), |symbol| Ok(Datum::Symbol(symbol)))
            }
            Value::List(items) => {
                let items = items.iter().map(|item| self.import(item)).collect::<Fallible<Items>>()?;
                self.list(&items).map(Datum::List)
            }
            Value::Record(fields) => {
                if let Some(unknown) = value.as_unknown() {
                    return Ok(self.settled(unknown));
                }
                let keys = fields.iter().map(|(key, _)| self.text(key)).collect::<Fallible<Items>>()?;
                let values = fields.iter().map(|(_, value)| self.import(value)).collect::<Fallible<Items>>()?;
                self.record_of(&keys, &values)
            }
        }
    }

    /// A datum for a message, with its kind where that is not plain to see.
    #[cold]
    pub fn describe(&self, datum: Datum) -> String {
        let value = self.export(datum).to_string();
        let value = text::shorten(&value);
        match datum {
            Datum::Symbol(_) | Datum::Text(_) => format!("'{value}'"),
            Datum::List(_) => format!("the list [{value}]"),
            Datum::Record(_) => format!("the record {{{value}}}"),
            _ => value.into_owned(),
        }
    }
}
