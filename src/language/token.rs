//! The parser's state, its error type and its smallest pieces.

use std::cell::Cell;

use nom::bytes::complete::{tag, take_while, take_while1};
use nom::character::complete::satisfy;
use nom::combinator::{not, recognize, verify};
use nom::sequence::terminated;
use nom::{IResult, Parser as _};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::tree::{Expression, Form};
use crate::base::limits;
use crate::base::problem::{Fallible, Problem};
use crate::base::source::{Name, Span};
use crate::base::text;

pub const KEYWORDS: [&str; 12] =
    ["if", "then", "else", "let", "in", "for", "and", "or", "not", "true", "false", "null"];

/// Where each byte of a string lies in its source.
pub struct Origin {
    pub source: u32,
    pub start: u32,
    /// The source offset of each byte and of the end, when escapes have shifted them.
    pub shifted: Option<Vec<u32>>,
}

impl Origin {
    pub fn at(source: u32, start: u32) -> Self {
        Self { source, start, shifted: None }
    }

    fn offset(&self, at: usize) -> u32 {
        match &self.shifted {
            Some(offsets) => offsets.get(at).or(offsets.last()).copied().unwrap_or(self.start),
            None => self.start + at as u32,
        }
    }
}

/// A miss lets another rule try; a mistake ends the parse.
pub enum Failure {
    Miss,
    Mistake(Problem),
}

impl nom::error::ParseError<&str> for Failure {
    fn from_error_kind(_: &str, _: nom::error::ErrorKind) -> Self {
        Failure::Miss
    }

    fn append(_: &str, _: nom::error::ErrorKind, other: Self) -> Self {
        other
    }
}

pub type Parsed<'a, T> = IResult<&'a str, T, Failure>;

pub fn fail<'a, T>(problem: Problem) -> Parsed<'a, T> {
    Err(nom::Err::Failure(Failure::Mistake(problem)))
}

pub fn miss<'a, T>() -> Parsed<'a, T> {
    Err(nom::Err::Error(Failure::Miss))
}

pub struct Parser<'a> {
    pub text: &'a str,
    pub origin: &'a Origin,
    pub depth: Cell<usize>,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, origin: &'a Origin) -> Self {
        Self { text, origin, depth: Cell::new(0) }
    }

    /// The span from where `from` begins to where `rest` begins.
    pub fn span(&self, from: &str, rest: &str) -> Span {
        let offset = |tail: &str| self.origin.offset(self.text.len() - tail.len());
        Span { source: self.origin.source, start: offset(from), end: offset(rest) }
    }

    pub fn finish<T>(&self, parsed: Parsed<'a, T>) -> Fallible<T> {
        match parsed {
            Ok((_, value)) => Ok(value),
            Err(nom::Err::Failure(Failure::Mistake(problem))) => Err(problem),
            Err(_) => Err(self.expected("a value", self.text)),
        }
    }

    pub fn node(&self, form: Form, from: &'a str, rest: &'a str) -> Parsed<'a, Expression> {
        let expression = Expression::new(form, self.span(from, rest));
        if expression.height > limits::OPERATOR_DEPTH {
            let problem =
                Problem::new(format!("this expression chains more than {} operations", limits::OPERATOR_DEPTH));
            return fail(problem.at(self.span(rest, rest)).help("split it into steps, or use `sum([...])`"));
        }
        Ok((rest, expression))
    }

    /// Says what should have come next, and what came instead.
    #[cold]
    pub fn expected(&self, wanted: &str, input: &'a str) -> Problem {
        let at = blank(input);
        let (rest, found) = recognize(take_while1::<_, _, Failure>(is_name_letter)).parse(at).unwrap_or_else(|_| {
            let (found, rest) = at.split_at(at.chars().next().map_or(0, char::len_utf8));
            (rest, found)
        });
        if found.is_empty() {
            return Problem::new(format!("expected {wanted}, but the expression ends"))
                .at(self.span(input, input))
                .help(format!("add {wanted}"));
        }
        let problem =
            Problem::new(format!("expected {wanted}, found `{}`", text::shorten(found))).at(self.span(at, rest));
        problem.help(match found {
            "=" => "compare with `==`".to_owned(),
            "&" => "write `and`".to_owned(),
            "|" => "write `or`".to_owned(),
            "!" => "write `not`, or `!=` for \"not equal\"".to_owned(),
            "%" => "write `mod(a, b)` for a remainder, or put text in quotes".to_owned(),
            "{" | "}" => {
                "braces go around an expression only in a table's cell; a record is written `{name: value}`".to_owned()
            }
            "?" => "write `if condition then a else b`".to_owned(),
            _ if KEYWORDS.contains(&&*text::fold(found)) && !KEYWORDS.contains(&found) => {
                format!("write `{}`", text::fold(found))
            }
            _ => format!(
                "write {wanted} here, or remove `{}`; text goes in quotes, as in 'Hill Troll'",
                text::shorten(found)
            ),
        })
    }

    /// A symbol or keyword that must come next.
    pub fn expect(&self, wanted: &'static str, input: &'a str) -> Parsed<'a, &'a str> {
        let found = if wanted.starts_with(is_name_letter) { keyword(wanted, input) } else { symbol(wanted, input) };
        found.or_else(|_| fail(self.expected(&format!("`{wanted}`"), input)))
    }

    /// A name that is being given to something.
    pub fn new_name(&self, input: &'a str) -> Parsed<'a, Name> {
        let input = blank(input);
        let (rest, word) = word(input).or_else(|_| fail(self.expected("a name", input)))?;
        let name = Name { text: composed(word), span: self.span(input, rest) };
        check_name(&name).map_or_else(fail, |()| Ok((rest, name)))
    }
}

pub fn is_name_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || (!letter.is_ascii() && is_combining_mark(letter))
}

/// A name with its accents joined to their letters. Any other is left as it is, since a step's dice depend on it.
pub fn composed(name: &str) -> String {
    let is_accent = |letter: char| !letter.is_alphanumeric() && is_combining_mark(letter);
    if !name.is_ascii() && name.contains(is_accent) { name.nfc().collect() } else { name.to_owned() }
}

/// Skips spaces and comments.
pub fn blank(mut input: &str) -> &str {
    loop {
        input = input.trim_start();
        match input.strip_prefix('#') {
            Some(comment) => input = comment.trim_start_matches(|letter| letter != '\n'),
            None => return input,
        }
    }
}

pub fn word(input: &str) -> Parsed<'_, &str> {
    recognize((satisfy(|letter| letter.is_alphabetic() || letter == '_'), take_while(is_name_letter))).parse(input)
}

pub fn digits(input: &str) -> Parsed<'_, &str> {
    take_while1(|letter: char| letter.is_ascii_digit()).parse(input)
}

pub fn symbol<'a>(symbol: &'static str, input: &'a str) -> Parsed<'a, &'a str> {
    tag(symbol).parse(blank(input))
}

pub fn keyword<'a>(keyword: &'static str, input: &'a str) -> Parsed<'a, &'a str> {
    terminated(tag(keyword), not(satisfy(is_name_letter))).parse(blank(input))
}

/// A word that reads as dice: `d6`, `dF` and `d6kh1`, but not `d`, `d6_table` or `d20roll`.
pub fn dice_word(input: &str) -> Parsed<'_, &str> {
    let is_dice = |word: &str| {
        let Some(after) = word.strip_prefix(['d', 'D']) else { return false };
        let tail = after
            .strip_prefix(['f', 'F'])
            .unwrap_or_else(|| after.trim_start_matches(|letter: char| letter.is_ascii_digit()));
        let modifier = |letters: &str| {
            let is = |known: &&str| letters.eq_ignore_ascii_case(known);
            ["", "kh", "kl", "dh", "dl", "ro", "rr", "cs", "k", "d", "r", "x", "xd"].iter().any(is)
        };
        tail.len() < after.len() && tail.split(|letter: char| letter.is_ascii_digit()).all(modifier)
    };
    verify(word, is_dice).parse(input)
}

/// Refuses a name that an expression could not refer to.
pub fn check_name(name: &Name) -> Fallible<()> {
    let text = name.text.as_str();
    let (reason, instead) = if !matches!(word(text), Ok(("", _))) {
        let joined = text.trim().replace(|letter| !is_name_letter(letter), "_");
        let instead = if matches!(word(&joined), Ok(("", _))) { joined } else { format!("the_{joined}") };
        ("a name is letters, digits and underscores, and starts with a letter", instead)
    } else if dice_word(text).is_ok() {
        ("it would be read as dice", format!("{text}_roll"))
    } else if KEYWORDS.contains(&text) {
        ("it is a word of the expression language", format!("the_{text}"))
    } else {
        return Ok(());
    };
    let problem = Problem::new(format!("`{}` cannot be a name", text::shorten(text)));
    Err(problem.label(name.span, reason).help(format!("write `{}`", text::shorten(&instead))))
}
