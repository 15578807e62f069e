//! The one seam through which the library reads: the disk, a map in memory, or the bundled tables.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use crate::base::diagnostic::Error;
use crate::base::limits;
use crate::base::problem::{Fallible, Problem};

/// Where procedure files come from. Bundled names work with any of them.
pub trait Files {
    /// A name that is the same however the file's path is spelled. An error if there is no such file.
    fn identify(&self, path: &Path) -> io::Result<PathBuf>;

    /// The file's bytes. Reading may stop once there are more than `limit`.
    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>>;
}

/// The file system.
#[derive(Clone, Copy, Debug, Default)]
pub struct Disk;

impl Files for Disk {
    fn identify(&self, path: &Path) -> io::Result<PathBuf> {
        // A device or a pipe could keep a reader waiting forever.
        if !path.metadata()?.is_file() {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "it is not an ordinary file"));
        }
        path.canonicalize()
    }

    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        let file = std::fs::File::open(path)?;
        let mut bytes = Vec::with_capacity(file.metadata()?.len().min(limit as u64) as usize + 1);
        file.take(limit as u64 + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

/// Files held in memory, for a program that has no disk.
#[derive(Clone, Debug, Default)]
pub struct Memory(BTreeMap<PathBuf, Vec<u8>>);

impl Memory {
    /// Adds a file.
    pub fn with(mut self, path: impl AsRef<Path>, contents: impl Into<Vec<u8>>) -> Self {
        self.0.insert(tidy(path.as_ref()), contents.into());
        self
    }
}

impl Files for Memory {
    fn identify(&self, path: &Path) -> io::Result<PathBuf> {
        Some(tidy(path)).filter(|path| self.0.contains_key(path)).ok_or(io::ErrorKind::NotFound.into())
    }

    fn read(&self, path: &Path, _limit: usize) -> io::Result<Vec<u8>> {
        self.0.get(&tidy(path)).cloned().ok_or(io::ErrorKind::NotFound.into())
    }
}

/// A path without its `.` and `..` parts.
pub fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => drop(tidy.pop()),
            _ => tidy.push(part),
        }
    }
    tidy
}

/// A file's text as it would be loaded, whatever its encoding and line ends. `name` is for the message.
pub fn text_of(name: &str, bytes: &[u8]) -> Result<String, Error> {
    decode(bytes, name).map_err(|problem| Error::new([problem], &Default::default()))
}

/// A file's text, without its byte-order mark and with plain line ends.
pub fn decode(bytes: &[u8], name: &str) -> Fallible<String> {
    if bytes.len() > limits::FILE_BYTES {
        return Err(Problem::new(format!("`{name}` is larger than {} MB", limits::FILE_BYTES >> 20))
            .help("split it into several files"));
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    let bad = if malformed { text.find(char::REPLACEMENT_CHARACTER) } else { text.find('\0') };
    if let Some(at) = bad {
        let line = text[..at].matches('\n').count() + 1;
        return Err(Problem::new(format!("`{name}` is not UTF-8 text, at line {line}"))
            .help("save it again with the encoding set to UTF-8"));
    }
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into_owned() })
}
