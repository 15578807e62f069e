//! The user's files, and the rules that were last loaded from them.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rollbook::{Error, Files, Memory, Rulebook};

/// Enough for a character, the campaign's rules and their base.
const MOST_LOADED: usize = 3;

#[derive(Default)]
pub struct Shelf {
    pub texts: BTreeMap<String, String>,
    memory: Memory,
    /// By the procedure and its house rules, latest first.
    loaded: Vec<(Vec<PathBuf>, Rc<Loaded>)>,
    read: RefCell<BTreeSet<PathBuf>>,
}

pub struct Loaded {
    pub rulebook: Rulebook,
    /// Which of the user's files it took.
    pub files: BTreeSet<PathBuf>,
}

impl std::ops::Deref for Loaded {
    type Target = Rulebook;

    fn deref(&self) -> &Rulebook {
        &self.rulebook
    }
}

impl Shelf {
    pub fn stock(&mut self, texts: BTreeMap<String, String>) {
        if texts != self.texts {
            let memory = texts.iter().fold(Memory::default(), |memory, (name, text)| memory.with(name, text.as_str()));
            *self = Self { texts, memory, ..Self::default() };
        }
    }

    pub fn load(&mut self, procedure: &str) -> Result<Rc<Loaded>, Error> {
        self.keep(vec![procedure.into()], |files| Rulebook::load_with(files, procedure, [""; 0]))
    }

    /// The rules that some files make, loaded only if they have not been lately.
    pub fn keep(
        &mut self,
        roots: Vec<PathBuf>,
        load: impl FnOnce(&dyn Files) -> Result<Rulebook, Error>,
    ) -> Result<Rc<Loaded>, Error> {
        let loaded = match self.loaded.iter().position(|(known, _)| *known == roots) {
            Some(at) => self.loaded.remove(at).1,
            None => {
                self.read.take();
                Rc::new(Loaded { rulebook: load(self)?, files: self.read.take() })
            }
        };
        self.loaded.insert(0, (roots, loaded.clone()));
        self.loaded.truncate(MOST_LOADED);
        Ok(loaded)
    }
}

impl Files for Shelf {
    /// A browser gives files without their folders, so a path that leads out of the page goes by its last part.
    fn identify(&self, path: &Path) -> io::Result<PathBuf> {
        let outside = path.file_name().filter(|_| path.starts_with(".."));
        self.memory.identify(outside.map_or(path, Path::new))
    }

    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        let path = self.identify(path)?;
        self.read.borrow_mut().insert(path.clone());
        self.memory.read(&path, limit)
    }
}
