//! Checking a set of files, each in the way that suits it, and reporting each mistake once.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::diagnostic::Diagnostic;
use crate::base::files::Files;
use crate::base::problem::{Kind, Problem, Problems};
use crate::base::source::{Sources, Span};
use crate::load::document::{Library, Role, Survey};
use crate::program::spelling::Verdicts;

/// All that is wrong with a set of files.
///
/// ```
/// use rollbook::{Findings, Memory};
///
/// let rules = r#"
/// tables.coin.rows = ["Heads", "Tails"]
/// steps = [{ name = "won", value = "@coin == 'Haeds'" }]
/// "#;
/// let findings = Findings::check(&Memory::default().with("toss.toml", rules), &["toss.toml"], &[""; 0]);
/// assert_eq!(findings.diagnostics[0].help(), Some("did you mean `Heads`?"));
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Findings {
    /// Errors and then warnings, in order of file and line.
    pub diagnostics: Vec<Diagnostic>,
    /// The house rules that had no base to be applied to, of which only the syntax was checked.
    pub syntax_only: Vec<PathBuf>,
}

/// A file's name and an offset in it, which is the same whichever procedure loaded it.
type Place = (String, u32);

struct Found {
    problem: Problem,
    sources: Sources,
    /// The files that were being checked when it was found.
    roots: Vec<String>,
    /// It stands only if no other procedure has a use for the text.
    is_doubt: bool,
}

/// A file to check, and the layers that it is checked among.
type Subject<'p> = (&'p Path, Vec<&'p Path>);

/// What came of checking one subject.
struct Checked {
    root: Option<u32>,
    sources: Sources,
    /// How many of the sources are files that were loaded.
    file_count: u32,
    identities: Vec<PathBuf>,
    problems: Problems,
    verdicts: Verdicts,
}

#[derive(Default)]
struct Checker {
    found: IndexMap<(Option<Place>, String), Found>,
    cleared: FxHashMap<String, FxHashSet<u32>>,
    /// By name, how many of the checks loaded each file.
    loads: FxHashMap<String, usize>,
    loaded: FxHashSet<PathBuf>,
}

impl Findings {
    /// Checks paths or bundled names, each with the house rules applied. A [`Role::Fragment`] is checked through the
    /// files that use it. If `house_rules` holds a whole procedure, that is the base of each [`Role::HouseRule`].
    pub fn check(files: &dyn Files, paths: &[impl AsRef<Path>], house_rules: &[impl AsRef<Path>]) -> Findings {
        Self::check_by(files, paths, house_rules, |subjects, checker| {
            subjects.iter().for_each(|subject| checker.gather(Checked::whole(files, subject)));
        })
    }

    /// The same findings, with the procedures shared among so many threads.
    pub fn check_on_threads(
        files: &(dyn Files + Sync),
        paths: &[impl AsRef<Path>],
        house_rules: &[impl AsRef<Path>],
        threads: NonZero<usize>,
    ) -> Findings {
        Self::check_by(files, paths, house_rules, |subjects, checker| {
            let threads = threads.get().min(subjects.len());
            std::thread::scope(|scope| {
                let worker = |thread| {
                    let ((sender, receiver), own) =
                        (mpsc::sync_channel(16), subjects[thread..].iter().step_by(threads));
                    scope.spawn(move || own.map(|own| Checked::whole(files, own)).all(|own| sender.send(own).is_ok()));
                    receiver
                };
                let receivers: Vec<_> = (0..threads).map(worker).collect();
                let in_turn = receivers.iter().cycle().map_while(|receiver| receiver.recv().ok());
                in_turn.for_each(|checked| checker.gather(checked));
            });
        })
    }

    /// `check_each` gives the checker what comes of each subject, in order.
    fn check_by(
        files: &dyn Files,
        paths: &[impl AsRef<Path>],
        house_rules: &[impl AsRef<Path>],
        check_each: impl FnOnce(&[Subject], &mut Checker),
    ) -> Findings {
        let house_rules: Vec<&Path> = house_rules.iter().map(AsRef::as_ref).collect();
        let identity = |path: &Path| files.identify(path).unwrap_or_else(|_| path.to_owned());
        let is_applied = |path: &Path| house_rules.iter().any(|rule| identity(rule) == identity(path));
        let paths: Vec<(&Path, Role)> = paths.iter().map(AsRef::as_ref).zip(Role::of_each(files, paths)).collect();
        let base = house_rules.iter().copied().find(|rule| Role::of_each(files, &[rule]) == [Role::Root]);
        let subjects = paths.iter().filter_map(|&(path, role)| match (role, base) {
            _ if is_applied(path) => None,
            (Role::HouseRule, Some(base)) => Some((path, [&[base], &house_rules[..], &[path]].concat())),
            (Role::Root, _) => Some((path, [&[path], &house_rules[..]].concat())),
            _ => None,
        });
        let (mut checker, mut syntax_only) = (Checker::default(), Vec::new());
        check_each(&Vec::from_iter(subjects), &mut checker);
        for (path, role) in paths.into_iter().chain(house_rules.iter().map(|&rule| (rule, Role::Fragment))) {
            match role {
                _ if checker.loaded.contains(&identity(path)) => {}
                Role::Root if is_applied(path) => {
                    checker.gather(Checked::whole(files, &(path, [&[path], &house_rules[..]].concat())));
                }
                Role::Root => {}
                Role::HouseRule if base.is_some() => {}
                _ => {
                    checker.gather(Checked::syntax(files, path));
                    syntax_only.extend((role == Role::HouseRule).then(|| path.to_owned()));
                }
            }
        }
        Findings { diagnostics: checker.finish(), syntax_only }
    }

    /// The files among `neighbours` through which `path` is to be checked, if it is only a fragment of them.
    pub fn users_of(files: &dyn Files, path: &Path, neighbours: &[PathBuf]) -> Vec<PathBuf> {
        let survey = Survey::new(files, path);
        let uses_it = |other: &&PathBuf| {
            let other = Survey::new(files, other);
            other.uses(&survey) && !survey.uses(&other)
        };
        if survey.titled { Vec::new() } else { neighbours.iter().filter(uses_it).cloned().collect() }
    }

    /// How many of the diagnostics are more than warnings.
    pub fn errors(&self) -> usize {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.kind() != Kind::Warning).count()
    }
}

impl Checked {
    fn whole(files: &dyn Files, (subject, layers): &Subject) -> Self {
        let mut library = Library::new(files);
        let roots: Vec<Option<u32>> = layers.iter().map(|layer| library.open(layer)).collect();
        let verdicts = super::analyse(&mut library, &Vec::from_iter(roots.iter().copied().flatten()));
        let root = layers.iter().zip(roots).find(|(layer, _)| *layer == subject).and_then(|(_, root)| root);
        let identities = library.paths().filter_map(|(_, path)| files.identify(path).ok()).collect();
        Self { identities, verdicts, ..Self::of(library, root) }
    }

    fn syntax(files: &dyn Files, path: &Path) -> Self {
        let mut library = Library::new(files);
        let root = library.open(path);
        Self::of(library, root)
    }

    fn of(library: Library, root: Option<u32>) -> Self {
        let (file_count, (identities, verdicts)) = (library.len(), Default::default());
        Self { root, sources: library.sources, file_count, identities, problems: library.problems, verdicts }
    }
}

impl Checker {
    fn gather(&mut self, Checked { root, sources, file_count, identities, problems, verdicts }: Checked) {
        self.loaded.extend(identities);
        let name = |file: u32| sources.get(file).name.to_string();
        (0..file_count).for_each(|file| *self.loads.entry(name(file)).or_default() += 1);
        for spans in verdicts.cleared.chunk_by(|left, right| left.source == right.source) {
            self.cleared.entry(name(spans[0].source)).or_default().extend(spans.iter().map(|span| span.start));
        }
        let certain = problems.0.into_iter().map(|problem| (problem, false));
        for (problem, is_doubt) in certain.chain(verdicts.doubts.0.into_iter().map(|problem| (problem, true))) {
            let key = (problem.span().map(|span: Span| (name(span.source), span.start)), problem.0.message.clone());
            let found = Found { problem, sources: sources.clone(), roots: Vec::new(), is_doubt };
            self.found.entry(key).or_insert(found).roots.extend(root.map(name));
        }
    }

    fn finish(mut self) -> Vec<Diagnostic> {
        self.found.sort_by_cached_key(|(place, _), found| (found.problem.kind() == Kind::Warning, place.clone()));
        let report = |((place, _), found): ((Option<Place>, String), Found)| {
            let Found { mut problem, sources, roots, is_doubt } = found;
            if let Some((file, offset)) = place {
                if is_doubt && self.cleared.get(&file).is_some_and(|cleared| cleared.contains(&offset)) {
                    return None;
                }
                // The file is sound in other procedures, so the cause may lie in this one.
                if !roots.contains(&file) && self.loads.get(&file).is_some_and(|&loads| loads > roots.len()) {
                    problem = problem.note(format!("found when checking {}", crate::base::text::list(&roots)));
                }
            }
            Some(Diagnostic::new(problem, &sources))
        };
        self.found.into_iter().filter_map(report).collect()
    }
}
