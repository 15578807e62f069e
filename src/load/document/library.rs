//! The files of one program: finding each, loading it once, and putting them in order.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::Document;
use crate::base::bundled;
use crate::base::files::{self, Files};
use crate::base::limits;
use crate::base::problem::{Fallible, Kind, Problem, Problems};
use crate::base::source::{Name, Sources};
use crate::base::text;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Address {
    Path(PathBuf),
    Bundled(String),
}

struct Loaded {
    address: Address,
    document: Document,
    includes: Vec<u32>,
}

/// Loaded files, each numbered as its source is.
pub struct Library<'f> {
    files: &'f dyn Files,
    loaded: Vec<Loaded>,
    /// By identity on disk, and by bundled name or `id`.
    known: FxHashMap<Address, u32>,
    /// The files whose includes are being followed.
    opening: Vec<u32>,
    bytes: usize,
    marks: usize,
    /// False once a file could not be read, since its missing names would be blamed on other files.
    pub complete: bool,
    /// Leaves files of examples unparsed, since no run needs them and they add an eighth to the work of a first sheet.
    pub puts_off_examples: bool,
    pub sources: Sources,
    pub problems: Problems,
}

impl<'f> Library<'f> {
    pub fn new(files: &'f dyn Files) -> Self {
        let (sources, problems) = Default::default();
        Self {
            files,
            loaded: Vec::new(),
            known: FxHashMap::default(),
            opening: Vec::new(),
            bytes: 0,
            marks: 0,
            complete: true,
            puts_off_examples: false,
            sources,
            problems,
        }
    }

    pub fn document(&self, file: u32) -> &Document {
        &self.loaded[file as usize].document
    }

    /// How many files have been loaded.
    pub fn len(&self) -> u32 {
        self.loaded.len() as u32
    }

    pub fn includes(&self, file: u32) -> &[u32] {
        &self.loaded[file as usize].includes
    }

    /// The path of each file that was read through the seam.
    pub fn paths(&self) -> impl Iterator<Item = (u32, &Path)> {
        (0..).zip(&self.loaded).filter_map(|(file, loaded)| {
            if let Address::Path(path) = &loaded.address { Some((file, &**path)) } else { None }
        })
    }

    /// The files and all that they include, each after its includes and only once.
    pub fn in_order(&self, roots: &[u32]) -> Vec<u32> {
        fn visit(library: &Library, file: u32, order: &mut Vec<u32>) {
            if !order.contains(&file) {
                library.includes(file).iter().for_each(|&included| visit(library, included, order));
                order.push(file);
            }
        }
        let mut order = Vec::new();
        roots.iter().for_each(|&root| visit(self, root, &mut order));
        order
    }

    /// Loads what the user named: a path, or else a bundled name.
    pub fn open(&mut self, reference: &Path) -> Option<u32> {
        let name = reference.to_string_lossy();
        let mut with_ending = reference.as_os_str().to_owned();
        with_ending.push(".toml");
        let found = match self.files.identify(reference) {
            Ok(_) => Ok(Address::Path(reference.into())),
            Err(_) if bundled::get(&name).is_some() => Ok(Address::Bundled(name.into())),
            Err(_) if self.files.identify(with_ending.as_ref()).is_ok() => Ok(Address::Path(with_ending.into())),
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
                Err(not_found(&name).of_kind(Kind::WrongCall))
            }
            Err(error) => Err(unreadable(&name, &error).of_kind(Kind::WrongCall)),
        };
        let loaded = found.and_then(|address| self.load(address, false));
        self.keep(loaded)
    }

    /// Loads what a file names in `include` or `call`.
    pub fn follow(&mut self, reference: &Name) -> Option<u32> {
        let loaded = self.locate(reference).and_then(|address| self.load(address, false));
        self.keep(loaded.map_err(|problem| problem.or_at(reference.span)))
    }

    fn follow_examples(&mut self, reference: &Name) -> Option<u32> {
        let loaded = self.locate(reference).and_then(|address| self.load(address, self.puts_off_examples));
        let checked = loaded.and_then(|file| self.document(file).check_only_examples().map(|()| file));
        self.keep(checked.map_err(|problem| problem.or_at(reference.span)))
    }

    fn keep(&mut self, loaded: Fallible<u32>) -> Option<u32> {
        self.complete &= loaded.is_ok();
        self.problems.keep(loaded)
    }

    fn locate(&self, reference: &Name) -> Fallible<Address> {
        let from = &self.loaded[reference.span.source as usize];
        let written = reference.text.trim().replace('\\', "/");
        let is_path = text::fold(&written).ends_with(".toml");
        let beside = |path: &Path| path.parent().unwrap_or(path).join(&written);
        let path = match &from.address {
            Address::Bundled(name) if is_path => {
                let name = files::tidy(&beside(name.as_ref())).with_extension("");
                return Ok(Address::Bundled(name.to_string_lossy().replace('\\', "/")));
            }
            Address::Path(path) if is_path => return Ok(Address::Path(beside(path))),
            Address::Path(path) => path,
            Address::Bundled(_) => return Ok(Address::Bundled(written)),
        };
        if self.known.contains_key(&Address::Bundled(written.clone())) {
            return Ok(Address::Bundled(written));
        }
        // A copied rule set uses the copies that lie beside it.
        if let Some(id) = from
            .document
            .id
            .as_ref()
            .filter(|id| self.files.identify(path).is_ok_and(|path| path.with_extension("").ends_with(&id.text)))
        {
            let up = "../".repeat(id.text.matches('/').count());
            let copy = path.parent().unwrap_or(path).join(format!("{up}{written}.toml"));
            if self.files.identify(&copy).is_ok() {
                return Ok(Address::Path(copy));
            }
        }
        if bundled::get(&written).is_none() && self.files.identify(&beside(path).with_extension("toml")).is_ok() {
            return Err(not_found(&written).help(format!("a path needs its ending: \"{written}.toml\"")));
        }
        Ok(Address::Bundled(written))
    }

    fn load(&mut self, address: Address, put_off: bool) -> Fallible<u32> {
        let (identity, name) = match &address {
            Address::Bundled(name) => (address.clone(), format!("{name}.toml")),
            Address::Path(path) => {
                let name = files::tidy(path).to_string_lossy().into_owned();
                (Address::Path(self.files.identify(path).map_err(|error| unreadable(&name, &error))?), name)
            }
        };
        if let Some(&file) = self.known.get(&identity) {
            return self.reuse(file);
        }
        let text = match &address {
            Address::Bundled(name) => files::decode(bundled::get(name).ok_or_else(|| not_found(name))?, name)?,
            Address::Path(path) => files::decode(
                &self.files.read(path, limits::FILE_BYTES).map_err(|error| unreadable(&name, &error))?,
                &name,
            )?,
        };
        self.check_limits(&name, &text)?;
        let file = self.sources.add(name, text);
        if put_off {
            self.loaded.push(Loaded {
                address,
                document: Document { is_put_off: true, ..Document::default() },
                includes: Vec::new(),
            });
            return Ok(file);
        }
        let document = Document::parse(file, &self.sources.get(file).text, &mut self.problems);
        self.complete &= document.is_some();
        let document = document.unwrap_or_else(|| Document { is_unread: true, ..Document::default() });
        self.loaded.push(Loaded { address, document, includes: Vec::new() });
        if let Some(twin) = self.claim_id(file)? {
            self.known.insert(identity, twin);
            return self.reuse(twin);
        }
        self.known.insert(identity, file);
        self.opening.push(file);
        let references = self.document(file).includes.clone();
        self.loaded[file as usize].includes =
            references.iter().filter_map(|reference| self.follow(reference)).collect();
        let examples = self.document(file).examples_file.clone().and_then(|reference| self.follow_examples(&reference));
        self.loaded[file as usize].includes.extend(examples);
        self.opening.pop();
        Ok(file)
    }

    fn check_limits(&mut self, name: &str, text: &str) -> Fallible<()> {
        self.bytes += text.len();
        self.marks += count_marks(text);
        let message = match () {
            _ if self.opening.len() > limits::INCLUDE_DEPTH => {
                format!("includes nest more than {} deep", limits::INCLUDE_DEPTH)
            }
            _ if self.loaded.len() >= limits::FILES => format!("this loads more than {} files", limits::FILES),
            _ if self.bytes > limits::LOADED_BYTES => {
                format!("this loads more than {} MB of files", limits::LOADED_BYTES >> 20)
            }
            _ if self.marks > limits::LOADED_MARKS => {
                let problem = Problem::new(format!(
                    "`{name}` brings this to more than {} keys, values and operators",
                    limits::LOADED_MARKS
                ));
                return Err(problem.help("load fewer rows at once"));
            }
            _ => return Ok(()),
        };
        Err(Problem::new(message).help("include only what the procedure uses, and from one file"))
    }

    /// Registers a file's `id`. Gives the earlier file if this is the same text over again.
    fn claim_id(&mut self, file: u32) -> Fallible<Option<u32>> {
        let Some(id) = self.document(file).id.clone() else { return Ok(None) };
        let holder = *self.known.entry(Address::Bundled(id.text.clone())).or_insert(file);
        let (first, second) = (self.sources.get(holder), self.sources.get(file));
        if first.text == second.text {
            return Ok(Some(holder).filter(|&holder| holder != file));
        }
        let problem = Problem::new(format!("`{id}` is already loaded, from `{}`", first.name)).at(id.span);
        Err(problem.help("include your copy before anything that includes the name, or remove its `id`"))
    }

    fn reuse(&self, file: u32) -> Fallible<u32> {
        let Some(at) = self.opening.iter().position(|&open| open == file) else { return Ok(file) };
        let names: Vec<&str> =
            self.opening[at..].iter().chain([&file]).map(|&file| &*self.sources.get(file).name).collect();
        let problem = Problem::new("these files include one another in a circle").note(names.join(" -> "));
        Err(problem.help("remove one of the includes; a file with an `id` must not include that name"))
    }
}

/// Punctuation that can start a key, a value or an operand. Sums that fit a byte are taken many bytes at a time.
fn count_marks(text: &str) -> usize {
    let is_mark = |&byte: &u8| (b'('..=b'/').contains(&byte) | (byte == b'=') | (byte == b'[') | (byte == b'{');
    let count = |piece: &[u8]| piece.iter().map(|byte| u8::from(is_mark(byte))).sum::<u8>();
    text.as_bytes().chunks(128).map(|piece| usize::from(count(piece))).sum()
}

fn not_found(name: &str) -> Problem {
    let problem = Problem::new(format!("there is no file or bundled procedure called `{}`", text::shorten(name)));
    match text::nearest(name.trim_end_matches(".toml").trim_start_matches("tables/"), &bundled::names()) {
        Some(nearest) => problem.help(format!("did you mean `{nearest}`?")),
        None => problem.help("give the path of a `.toml` file, or a name from `rollbook list`"),
    }
}

fn unreadable(name: &str, error: &std::io::Error) -> Problem {
    let reason = if error.kind() == std::io::ErrorKind::NotFound {
        "there is no such file".to_owned()
    } else {
        error.to_string()
    };
    Problem::new(format!("cannot read `{name}`: {reason}"))
        .help("name a `.toml` file; a path in a file is relative to that file")
}
