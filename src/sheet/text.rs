//! The text sheet.

use std::io::Write;

use crate::api::ValueRef;
use crate::common::text::printable;
use crate::run::Sheet;

pub fn write(output: &mut Vec<u8>, value: ValueRef, sheet: Option<&Sheet>, seed: u64, item: u64) {
    match sheet {
        Some(sheet) => {
            write_sheet(output, sheet);
            _ = writeln!(output, "Seed {seed}, number {}", item + 1);
        }
        None => _ = write!(output, "{}", printable(&value.to_string())),
    }
}

fn write_sheet(output: &mut Vec<u8>, sheet: &Sheet) {
    for line in sheet.heading.iter().chain(&sheet.title) {
        _ = writeln!(output, "{}", printable(line));
    }
    for section in &sheet.sections {
        _ = writeln!(output, "\n{}", printable(section.title.as_deref().unwrap_or_default()));
        for entry in &section.entries {
            entry.sheets.iter().for_each(|sheet| write_sheet(output, sheet));
            if entry.sheets.is_empty() {
                _ = writeln!(output, "  {}: {}", printable(&entry.label), printable(&entry.value.to_string()));
            }
        }
    }
}
