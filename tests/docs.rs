//! Runs what the README and the pages under `docs/` show. Each page has a scratch folder, and its blocks go in order.
//!
//! - In a `console` block, each `$ rollbook ...` or `$ cat FILE` is followed by its output: stdout, then stderr.
//!   A line `...` stands for any lines. A command may end in `< FILE` or `> FILE`.
//!   A picture in `docs/images/` must be what a command writes to a file of the same name.
//! - A `toml` block whose first line is `# name.toml` is written to the folder. Any other must load, and its
//!   examples must pass.
//!
//! A comment on the line before a block changes that:
//!
//! | Comment | Meaning |
//! |---|---|
//! | `<!-- file: NAME -->` | Write the block to this file. |
//! | `<!-- edit: NAME -->` | Apply the block, a `diff`, to this file. |
//! | `<!-- base: PROCEDURE -->` | Load the block as a house rule on this procedure. |
//! | `<!-- fails -->` | A command in the block ends in an error. |
//! | `<!-- not run -->` | Leave the block alone. |
//!
//! `UPDATE_DOCS=1 cargo test docs` rewrites the outputs that no longer match.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use rollbook::{Disk, Request, Rulebook};

use crate::support::{Folder, Ran, root};

const SKIP: &str = "...";

struct Block<'p> {
    language: &'p str,
    comment: &'p str,
    indent: &'p str,
    /// The lines between the fences.
    lines: Range<usize>,
}

fn blocks<'p>(page: &[&'p str]) -> Vec<Block<'p>> {
    let (mut blocks, mut at) = (Vec::new(), 0);
    while let Some(found) = page[at..].iter().position(|line| line.trim_start().starts_with("```")) {
        let opening = at + found;
        let (indent, fence) = page[opening].split_at(page[opening].find('`').unwrap());
        let language = fence.trim_start_matches('`');
        let closes = |line: &&str| line.trim() == &fence[..fence.len() - language.len()];
        let closing = opening + 1 + page[opening + 1..].iter().position(closes).expect("a closing fence");
        let before = page[at..opening].iter().rfind(|line| !line.trim().is_empty());
        let comment = before.and_then(|line| line.trim().strip_prefix("<!--")?.strip_suffix("-->")).unwrap_or("");
        blocks.push(Block { language: language.trim(), comment: comment.trim(), indent, lines: opening + 1..closing });
        at = closing + 1;
    }
    blocks
}

fn matches(shown: &[&str], printed: &[&str]) -> bool {
    match shown.split_first() {
        None => printed.is_empty(),
        Some((line, rest)) if line.trim() == SKIP => (0..=printed.len()).any(|at| matches(rest, &printed[at..])),
        Some((line, rest)) => printed.first().is_some_and(|first| first == line && matches(rest, &printed[1..])),
    }
}

/// What was printed, cut down to as many first and last lines as the page showed.
fn abridged<'l>(shown: &[&str], printed: &[&'l str]) -> Vec<&'l str> {
    let skips = |line: &&str| line.trim() == SKIP;
    match shown.iter().position(skips).zip(shown.iter().rev().position(skips)) {
        Some((head, tail)) if head + tail < printed.len() => {
            [&printed[..head], &[SKIP], &printed[printed.len() - tail..]].concat()
        }
        _ => printed.to_vec(),
    }
}

/// Lines without the spaces and blank lines that an editor might drop.
fn tidy<'l>(lines: impl Iterator<Item = &'l str>) -> Vec<&'l str> {
    let mut lines: Vec<&str> = lines.map(str::trim_end).collect();
    lines.truncate(lines.iter().rposition(|line| !line.is_empty()).map_or(0, |last| last + 1));
    lines
}

struct Page {
    folder: Folder,
    faults: Vec<String>,
    /// Lines of output to replace, and what with.
    edits: Vec<(Range<usize>, Vec<String>)>,
}

impl Page {
    fn follow(text: &str) -> Page {
        let mut page = Page { folder: Folder::new(), faults: Vec::new(), edits: Vec::new() };
        let all: Vec<&str> = text.lines().collect();
        for block in blocks(&all).iter().filter(|block| block.comment != "not run") {
            let lines = all[block.lines.clone()].iter().map(|line| line.strip_prefix(block.indent).unwrap_or(line));
            if let Err(fault) = page.block(block, &lines.collect::<Vec<_>>()) {
                page.faults.push(format!("{}: {fault}", block.lines.start));
            }
        }
        page
    }

    fn block(&mut self, block: &Block, lines: &[&str]) -> Result<(), String> {
        let heading = lines.first().and_then(|line| line.strip_prefix("# "));
        let named = heading.filter(|name| block.language == "toml" && name.ends_with(".toml") && !name.contains(' '));
        let text = lines.join("\n") + "\n";
        match (block.comment.strip_prefix("file: ").or(named), block.language) {
            (Some(name), _) => self.folder.write(name, text),
            (None, "toml") => {
                self.load(&text, block.comment.strip_prefix("base: ")).map_err(|error| error.to_string())?
            }
            (None, "diff") if block.comment.starts_with("edit: ") => {
                self.edit(&block.comment["edit: ".len()..], lines)?
            }
            (None, "console") => self.console(block, lines)?,
            _ => {}
        }
        Ok(())
    }

    fn edit(&self, file: &str, diff: &[&str]) -> Result<(), String> {
        let [old, new] = ['+', '-'].map(|left_out| {
            let lines = diff.iter().filter(|line| !line.starts_with(left_out));
            lines.flat_map(|line| [line.get(1..).unwrap_or_default(), "\n"]).collect::<String>()
        });
        let text = self.folder.read(file);
        self.folder.write(file, text.replacen(&old, &new, 1));
        if text.contains(&old) { Ok(()) } else { Err(format!("`{file}` does not have the lines that this changes")) }
    }

    fn load(&self, text: &str, base: Option<&str>) -> Result<(), rollbook::Error> {
        self.folder.write("block.toml", text);
        let local = |name| Some(self.folder.path(name)).filter(|path| path.is_file()).unwrap_or(name.into());
        let files: Vec<PathBuf> = base.into_iter().chain(["block.toml"]).map(local).collect();
        let loaded = Rulebook::load_with(&Disk, &files[0], &files[1..]);
        fs::remove_file(self.folder.path("block.toml")).unwrap();
        loaded?.run_examples().into_iter().try_for_each(|(_, outcome)| outcome)
    }

    fn console(&mut self, block: &Block, lines: &[&str]) -> Result<(), String> {
        let (mut at, mut failure) = (block.lines.start, None);
        for exchange in lines.chunk_by(|_, next| !next.starts_with("$ ")) {
            let ran = self.command(exchange[0])?;
            let shown = tidy(exchange[1..].iter().copied());
            let printed = tidy(ran.stdout.lines().chain(ran.stderr.lines()));
            if !matches(&shown, &printed) {
                let indented = |line| format!("{}{line}", block.indent).trim_end().to_owned();
                let new = abridged(&shown, &printed).into_iter().map(indented).collect();
                self.edits.push((at + 1..at + 1 + shown.len(), new));
            }
            if ran.code != 0 {
                failure = Some(format!("`{}` exits with {}:\n{}", exchange[0], ran.code, ran.stderr));
            }
            at += exchange.len();
        }
        match (failure, block.comment == "fails") {
            (Some(failure), false) => Err(format!("{failure}if it should, put <!-- fails --> before the block")),
            (None, true) => Err("no command in this block fails".to_owned()),
            _ => Ok(()),
        }
    }

    fn command(&self, line: &str) -> Result<Ran, String> {
        let words = line.strip_prefix("$ ").and_then(shlex::split).unwrap_or_default();
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        match words[..] {
            ["cat", file] => Ok(Ran { code: 0, stdout: self.folder.read(file), stderr: String::new() }),
            ["rollbook", ref arguments @ .., "<", file] => {
                Ok(self.folder.run_with_input(arguments, &self.folder.read(file)))
            }
            ["rollbook", ref arguments @ .., ">", file] => {
                let ran = self.folder.run(arguments);
                self.folder.write(file, &ran.stdout);
                Ok(Ran { stdout: String::new(), ..ran })
            }
            ["rollbook", ref arguments @ ..] if !arguments.contains(&"|") => Ok(self.folder.run(arguments)),
            _ => Err(format!("cannot run `{line}`; put <!-- not run --> before the block")),
        }
    }

    fn edited(&self, text: &str) -> String {
        let mut lines: Vec<&str> = text.lines().collect();
        for (old, new) in self.edits.iter().rev() {
            lines.splice(old.clone(), new.iter().map(String::as_str));
        }
        lines.join("\n") + "\n"
    }
}

fn pages(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.flat_map(|path| if path.is_dir() { pages(&path) } else { vec![path] });
    paths.filter(|path| path.extension().is_some_and(|ending| ending == "md")).collect()
}

fn faults_of(path: &Path) -> Vec<String> {
    let (name, text) = (path.strip_prefix(root()).unwrap().display(), fs::read_to_string(path).unwrap());
    let page = Page::follow(&text);
    let mut faults: Vec<String> = page.faults.iter().map(|fault| format!("{name}:{fault}")).collect();
    if !page.edits.is_empty() {
        faults.extend(keep_current(path, &page.edited(&text)));
    }
    for picture in fs::read_dir(root().join("docs/images")).unwrap().map(Result::unwrap) {
        let drawn = fs::read_to_string(page.folder.path(picture.file_name().to_str().unwrap()));
        faults.extend(drawn.ok().and_then(|drawn| keep_current(&picture.path(), &drawn)));
    }
    faults
}

/// Rewrites a file if that was asked for, and otherwise says how it is out of date.
fn keep_current(path: &Path, current: &str) -> Option<String> {
    let stored = fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    if stored == current {
        return None;
    }
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(path, current).unwrap();
        return None;
    }
    let changes = similar::TextDiff::from_lines(stored.as_str(), current).unified_diff().to_string();
    Some(format!("{} is out of date; UPDATE_DOCS=1 rewrites it:\n{changes}", path.display()))
}

#[test]
fn every_page_shows_what_really_happens() {
    let mut paths = pages(&root().join("docs"));
    paths.extend(Some(root().join("README.md")).filter(|path| path.exists()));
    let faults: Vec<String> = std::thread::scope(|scope| {
        let threads: Vec<_> = paths.iter().map(|path| scope.spawn(|| faults_of(path))).collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    assert!(faults.is_empty(), "\n{}", faults.join("\n\n"));
}

#[test]
fn the_table_of_classes_and_methods_has_the_exact_odds() {
    let rulebook = Rulebook::load("adnd/qualifying").unwrap();
    let odds = |request: Request| rulebook.job(&request).unwrap().odds().unwrap();
    let row = |class: String| {
        let percents = ["3d6", "I", "II", "III", "IV"].map(|method| {
            let odds = odds(Request::new().expression("qualifies").set("class", &class).set("method", method));
            assert!(odds.is_exact());
            100.0 * odds.of(true).unwrap().probability()
        });
        if class == "Paladin" {
            assert_eq!(format!("{percents:.4?}"), "[0.0942, 24.1711, 18.7042, 8.3237, 1.1247]");
        }
        let cell = |percent: f64| if percent > 99.99 { ">99.99%".to_owned() } else { format!("{percent:.2}%") };
        format!("| {class} | {} |\n", percents.map(cell).join(" | "))
    };
    let classes = odds(Request::new().expression("class"));
    let rows: String = classes.outcomes().map(|class| row(class.value().to_string())).collect();
    let page = fs::read_to_string(root().join("docs/odds.md")).unwrap().replace("\r\n", "\n");
    assert!(page.contains(&rows), "the table in docs/odds.md should have these rows:\n{rows}");
}

#[test]
fn a_wrong_page_is_caught_and_mended() {
    let text =
        "```console\n$ rollbook roll 2+2 -n 3\n5\n...\n\n$ rollbook roll 1/0 > out\n...\n```\n```toml\nrol = 1\n```\n";
    let page = Page::follow(text);
    assert_eq!(page.edited(text), text.replace("\n5\n", "\n4\n"));
    assert!(page.faults[0].starts_with("1: `$ rollbook roll 1/0 > out` exits with 1"), "{:?}", page.faults);
    assert!(page.faults[1].starts_with("9: error") && page.faults[1].contains("`rol`"), "{:?}", page.faults);
}
