//! Printing what has changed.

use std::fmt::Write as _;
use std::io::{self, Write};

use clap::builder::styling::{AnsiColor, Style};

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
