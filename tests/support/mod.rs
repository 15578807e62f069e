//! What the tests share: a scratch folder to run the real binary in, and short ways to use the library.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rollbook::{Error, Memory, Request, Rulebook, Value};

/// The top of the checkout.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// A folder that is removed when the test ends.
pub struct Folder(tempfile::TempDir);

pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        self.write(name, contents);
        self
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rollbook"));
        command.current_dir(self.0.path());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.run_with_input(arguments, "")
    }

    pub fn run_with_input(&self, arguments: &[&str], input: &str) -> Ran {
        let mut command = self.command();
        let mut child = command
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        // The command may end without reading it all.
        _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { code: output.status.code().expect("no signal"), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Ran {
    /// The output of a command that must succeed.
    #[track_caller]
    pub fn output(self) -> String {
        assert_eq!(self.code, 0, "{}", self.stderr);
        self.stdout
    }

    /// The message of a command that must fail with this code.
    #[track_caller]
    pub fn failure(self, code: i32) -> String {
        assert_eq!(self.code, code, "{}{}", self.stdout, self.stderr);
        self.stderr
    }
}

/// Runs the binary where there are no files.
pub fn rollbook(arguments: &[&str]) -> Ran {
    Folder::new().run(arguments)
}

/// Loads one file's text.
pub fn load(text: &str) -> Result<Rulebook, Error> {
    Rulebook::load_with(&Memory::default().with("rules.toml", text), "rules.toml", [""; 0])
}

/// The first `count` results for a seed.
#[track_caller]
pub fn results(rulebook: &Rulebook, request: &Request, seed: u64, count: u64) -> Vec<Value> {
    let job = rulebook.job(request).unwrap();
    let mut runner = job.runner(seed);
    (0..count).map(|item| runner.run(item).unwrap().to_value()).collect()
}

/// Asserts that a count out of `runs` is within five standard deviations of what `chance` leads one to expect.
#[track_caller]
pub fn assert_fits(what: impl std::fmt::Display, count: usize, runs: usize, chance: f64) {
    let (expected, deviation) = (runs as f64 * chance, (runs as f64 * chance * (1.0 - chance)).sqrt());
    // The slack is for outcomes so rare that their counts are far from normal.
    let allowed = 5.0 * deviation + if chance > 0.0 { 2.0 } else { 0.0 };
    assert!((count as f64 - expected).abs() <= allowed, "{what}: {count} of {runs}, expected {expected:.1}");
}

/// Asserts that values come up as often as the exact odds say.
#[track_caller]
pub fn assert_fits_odds(values: &[Value], odds: &rollbook::Odds) {
    let mut counts = std::collections::HashMap::<&Value, usize>::new();
    values.iter().for_each(|value| *counts.entry(value).or_default() += 1);
    assert!(odds.is_exact());
    for outcome in odds.outcomes() {
        assert_fits(outcome.value(), counts.remove(outcome.value()).unwrap_or(0), values.len(), outcome.probability());
    }
    assert!(counts.is_empty(), "these have no odds: {counts:?}");
}

/// The first message from loading a file and making one result of it.
#[track_caller]
pub fn fault(text: &str, request: &Request) -> String {
    let outcome = load(text).and_then(|rulebook| rulebook.job(request)?.runner(1).run(0).map(|value| value.to_value()));
    outcome.expect_err("this should fail").to_string()
}

/// An expression's value in a file, with these faces, as JSON.
#[track_caller]
pub fn with_dice(rulebook: &Rulebook, expression: &str, faces: &[i64]) -> String {
    let job = rulebook.job(&Request::new().expression(expression)).unwrap();
    let mut session = job.session(0).dice(faces);
    let value = serde_json::to_string(&session.run(0).unwrap().value).unwrap();
    session.finish().unwrap();
    value
}
