//! A snapshot's file, and what has changed since it was written. It has insta's form, so that `cargo test` can share it.

use std::fmt::Write;

use indexmap::IndexSet;

use crate::api::Rulebook;
use crate::base::diagnostic::Error;
use crate::base::files::Files;
use crate::base::matching::stretches;
use crate::base::text::printable;

const HEADER: &str = "---\nsource: rollbook test\n---\n";

/// How rules stand to their stored snapshot.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// What to store, to accept the rules as they are.
    pub file: String,
    /// Whether the stored file says just that.
    pub is_unchanged: bool,
    /// The lines that differ, if a file was stored.
    pub changes: Option<String>,
}

impl Rulebook {
    /// Compares these rules with the contents of a snapshot's file, if there is one. One that was stored whole stays whole.
    pub fn compare_snapshot(&self, files: &dyn Files, stored: Option<&[u8]>) -> Result<Comparison, Error> {
        let earlier = stored.map(body);
        let is_whole = earlier.as_ref().is_some_and(|earlier| !earlier.is_empty() && !earlier.contains(FINGERPRINTS));
        let snapshot = if is_whole { self.snapshot()? } else { self.short_snapshot(files)? };
        Ok(Comparison {
            file: [HEADER, &snapshot].concat(),
            is_unchanged: earlier.as_ref() == Some(&snapshot),
            changes: earlier.map(|earlier| between(&earlier, &snapshot)),
        })
    }
}

/// The snapshot in a file, whatever an editor or git has made of its line ends.
fn body(bytes: &[u8]) -> String {
    let text = encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n");
    let body = text.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---\n")).map_or(&*text, |(_, body)| body);
    body.trim_end().lines().flat_map(|line| [line.trim_end(), "\n"]).collect()
}

/// Starts the last part of a short snapshot.
const FINGERPRINTS: &str = "\nfingerprints\n";

/// What differs between two snapshots: the lines that show it, then the parts of which only the fingerprint does.
fn between(old: &str, new: &str) -> String {
    let [old, new] = [old, new].map(|snapshot| snapshot.split_once(FINGERPRINTS).unwrap_or((snapshot, "")));
    let mut report = lines_between(old.0, new.0);
    let [old, new] = [old.1, new.1].map(|prints| Vec::from_iter(prints.split([',', '\n']).map(str::trim)));
    let changes = stretches(&old, &new).into_iter().filter(|stretch| !stretch.is_same);
    let prints = changes.flat_map(|change| old[change.old].iter().chain(&new[change.new]));
    let mut parts: IndexSet<&str> = prints.filter_map(|print| Some(print.rsplit_once(' ')?.0)).collect();
    report.lines().filter_map(|line| line.get(2..)?.split(" (").next()).for_each(|shown| _ = parts.shift_remove(shown));
    parts.iter().for_each(|part| _ = writeln!(report, "  {} changed", printable(part)));
    report
}

/// Each line is under the heading of its part.
fn lines_between(old: &str, new: &str) -> String {
    let [old, new] = [old, new].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let mut lines = Vec::new();
    for stretch in stretches(&old, &new) {
        if stretch.is_same {
            lines.extend(old[stretch.old].iter().map(|line| (' ', 0..2, line.trim_end())));
        } else {
            lines.extend(old[stretch.old].iter().map(|line| ('-', 0..1, line.trim_end())));
            lines.extend(new[stretch.new].iter().map(|line| ('+', 1..2, line.trim_end())));
        }
    }
    let (mut report, mut headings, mut shown) = (String::new(), ["", ""], "");
    for (sign, sides, line) in lines.into_iter().filter(|(.., line)| !line.is_empty()) {
        if !line.starts_with(' ') {
            headings[sides.clone()].fill(line);
        }
        if sign != ' ' {
            let heading = headings[sides.start];
            if std::mem::replace(&mut shown, heading) != heading && heading != line {
                _ = writeln!(report, "  {}", printable(heading));
            }
            _ = writeln!(report, "{sign} {}", printable(line));
        }
    }
    report
}
