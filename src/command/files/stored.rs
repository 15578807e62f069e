//! A snapshot's file, which lies beside its rules.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rollbook::Rulebook;

pub struct Stored(pub PathBuf);

impl Stored {
    /// `rules.snap` for `rules.toml`, and `rules+extra.snap` with a house rule `extra.toml`. It lies beside the first of
    /// the files that is on disk; if all are bundled there is none.
    pub fn of(procedure: &Path, house_rules: &[PathBuf]) -> Option<Self> {
        let files = || [procedure].into_iter().chain(house_rules.iter().map(PathBuf::as_path));
        let name = |file| match on_disk(file) {
            Some(path) => path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            None => file.to_string_lossy().replace('/', "-"),
        };
        let names: Vec<String> = files().map(name).collect();
        Some(Self(files().find_map(on_disk)?.with_file_name(names.join("+") + ".snap")))
    }

    /// The file's contents, if there is one.
    pub fn read(&self) -> Result<Option<Vec<u8>>> {
        let bytes = match self.0.metadata() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            Ok(found) if !found.is_file() => Err(io::Error::other("it is not an ordinary file")),
            _ => fs::read(&self.0),
        };
        bytes.map(Some).with_context(|| format!("cannot read `{}`", self.0.display()))
    }

    /// Replaces the file whole or not at all.
    pub fn write(&self, snapshot: &str) -> Result<()> {
        let earlier = fs::read(&self.0).unwrap_or_default();
        let earlier = encoding_rs::UTF_8.decode(&earlier).0;
        let (name, is_snapshot) = (self.0.display(), earlier.trim().is_empty() || earlier.starts_with("---"));
        anyhow::ensure!(is_snapshot, "`{name}` is not a snapshot, so it was left alone; move it, or rename the rules");
        super::whole_file::replace(&self.0, snapshot.as_bytes()).with_context(|| format!("cannot write `{name}`"))
    }
}

/// The path that a name stands for, which may lack its ending.
fn on_disk(file: &Path) -> Option<PathBuf> {
    let is_bundled = || Rulebook::bundled().iter().any(|bundled| file == Path::new(bundled.name));
    match file.is_file() {
        true => Some(file.to_owned()),
        false => {
            Some(format!("{}.toml", file.display()).into()).filter(|path: &PathBuf| path.is_file() && !is_bundled())
        }
    }
}
