//! How text is compared, suggested and made safe to print.

use std::borrow::Cow;

use caseless::Caseless;
use unicode_normalization::UnicodeNormalization;

/// The form in which text is compared: no letter case, no surrounding spaces, and one way to write each accent and
/// apostrophe.
pub fn fold(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return lower(text);
    }
    let straight = |letter| if matches!(letter, '\u{2018}' | '\u{2019}' | '\u{2bc}') { '\'' } else { letter };
    text.trim().nfd().default_case_fold().map(straight).nfc().collect()
}

/// Text in lower case, with no surrounding spaces. Seeds and snapshots depend on this form, so it never changes.
pub fn lower(text: &str) -> Cow<'_, str> {
    let text = text.trim();
    match text.is_ascii() {
        true if text.bytes().any(|byte| byte.is_ascii_uppercase()) => Cow::Owned(text.to_ascii_lowercase()),
        true => Cow::Borrowed(text),
        false => Cow::Owned(text.to_lowercase()),
    }
}

#[inline]
pub fn same(left: &str, right: &str) -> bool {
    let initial = |text: &str| text.bytes().next().filter(u8::is_ascii_graphic).map(|byte| byte.to_ascii_lowercase());
    match (initial(left), initial(right)) {
        (Some(left), Some(right)) if left != right => false,
        _ if left.is_ascii() && right.is_ascii() => left.trim().eq_ignore_ascii_case(right.trim()),
        _ => fold(left) == fold(right),
    }
}

/// A text, and each part of it between slashes.
pub fn whole_and_parts(text: &str) -> impl Iterator<Item = &str> {
    [text].into_iter().chain(text.split('/'))
}

pub fn is_or_has_part(text: &str, name: &str) -> bool {
    whole_and_parts(text).any(|part| same(part, name))
}

/// Every character that people and word processors use for a hyphen or a minus.
pub fn is_dash(letter: char) -> bool {
    matches!(letter, '-' | '\u{2010}'..='\u{2015}' | '\u{2212}' | '\u{fe58}' | '\u{fe63}' | '\u{ff0d}')
}

/// The known name that `name` is most likely a slip for. Ties go to the first in the alphabet.
pub fn nearest<'a>(name: &str, known: &[&'a str]) -> Option<&'a str> {
    let name = fold(name);
    let length = name.chars().count();
    let allowed = (length / 3).clamp(1, 4);
    let distance = |candidate: &str| {
        let candidate = fold(candidate);
        if length <= 100 && candidate.chars().count().abs_diff(length) <= allowed {
            let distance = strsim::osa_distance(&name, &candidate);
            if distance <= allowed && (distance < length || distance == 0) {
                return Some(distance);
            }
        }
        (length >= 3 && candidate.starts_with(&*name)).then_some(allowed + 1)
    };
    known.iter().filter_map(|&candidate| Some((distance(candidate)?, candidate))).min().map(|(_, name)| name)
}

/// Whether one text is likely a slip for the other, which is closer than a suggestion has to be:
/// `Male` is no slip for `Female`, nor `Level 1` for `Level 2`.
pub fn is_slip(written: &str, known: &str) -> bool {
    let (written, known) = (fold(written), fold(known));
    let letters = |text: &str| text.replace(|letter: char| letter.is_ascii_digit(), "");
    let is_numeral = |text: &str| {
        text.rsplit(' ').next().is_some_and(|word| word.len() == 1 || word.chars().all(|letter| "ivx".contains(letter)))
    };
    written.len().max(known.len()) >= 3
        && letters(&written) != letters(&known)
        && !is_numeral(&written)
        && strsim::osa_distance(&written, &known) <= if written.len() < 8 { 1 } else { 2 }
}

/// Names for a message, cut short if there are many.
pub fn list(names: &[impl AsRef<str>]) -> String {
    const MOST: usize = 16;
    let shown: Vec<Cow<str>> = names.iter().take(MOST).map(|name| shorten(name.as_ref())).collect();
    match names.len().saturating_sub(MOST) {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// Text for a message, cut short if it is long.
pub fn shorten(text: &str) -> Cow<'_, str> {
    match text.char_indices().nth(70) {
        Some((at, _)) => Cow::Owned(format!("{}...", &text[..at])),
        None => Cow::Borrowed(text),
    }
}

/// `1 row`, `2 rows`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Text on one line, with nothing in it that a terminal would obey.
pub fn printable(text: &str) -> Cow<'_, str> {
    let reorders = |letter| matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let obeyed = |letter: char| letter.is_control() || reorders(letter);
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) || !text.contains(obeyed) {
        return Cow::Borrowed(text);
    }
    let replace = |letter| match letter {
        '\n' | '\r' | '\t' => ' ',
        _ if obeyed(letter) => char::REPLACEMENT_CHARACTER,
        _ => letter,
    };
    Cow::Owned(text.chars().map(replace).collect())
}

/// The caption for a name that has no label: `social_class` becomes `Social class`.
pub fn caption(name: &str) -> String {
    Some(capital(name.replace('_', " ").trim())).filter(|words| !words.is_empty()).unwrap_or_else(|| name.to_owned())
}

pub fn capital(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
