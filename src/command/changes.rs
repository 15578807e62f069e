//! Printing what has changed.

use std::fmt::Write as _;
use std::io::{self, Write};

use clap::builder::styling::{AnsiColor, Style};
use indexmap::IndexSet;
use rollbook::tooling::stretches;

/// Starts the last part of a short snapshot.
pub const FINGERPRINTS: &str = "\nfingerprints\n";

/// What differs between two snapshots: the lines that show it, then the parts of which only the fingerprint does.
pub fn between(old: &str, new: &str) -> String {
    let [old, new] = [old, new].map(|snapshot| snapshot.split_once(FINGERPRINTS).unwrap_or((snapshot, "")));
    let mut report = lines_between(old.0, new.0);
    let [old, new] = [old.1, new.1].map(|prints| Vec::from_iter(prints.split([',', '\n']).map(str::trim)));
    let changes = stretches(&old, &new).into_iter().filter(|stretch| !stretch.is_same);
    let prints = changes.flat_map(|change| old[change.old].iter().chain(&new[change.new]));
    let mut parts: IndexSet<&str> = prints.filter_map(|print| Some(print.rsplit_once(' ')?.0)).collect();
    report.lines().filter_map(|line| line.get(2..)?.split(" (").next()).for_each(|shown| _ = parts.shift_remove(shown));
    parts.iter().for_each(|part| _ = writeln!(report, "  {} changed", rollbook::tooling::printable(part)));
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
                _ = writeln!(report, "  {}", rollbook::tooling::printable(heading));
            }
            _ = writeln!(report, "{sign} {}", rollbook::tooling::printable(line));
        }
    }
    report
}

/// Prints a report. On a terminal, headings are bold, what is gone is red and what is new is green.
pub fn print(report: &str) -> io::Result<()> {
    let mut styled = String::new();
    for line in report.lines() {
        let style = match line.trim_start().get(..2) {
            Some("- ") => AnsiColor::Red.on_default(),
            Some("+ ") => AnsiColor::Green.on_default(),
            _ if line.starts_with(' ') || line.ends_with('.') => Style::new(),
            _ => Style::new().bold(),
        };
        _ = writeln!(styled, "{style}{line}{style:#}");
    }
    anstream::stdout().write_all(styled.as_bytes())
}
