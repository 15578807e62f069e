//! The library as WebAssembly. The page writes a call as JSON where [`reserve`] says, and runs [`call`]. What it is told
//! in return is JSON too: any progress, and then a reply or the problems. `app/engine/protocol.ts` has the shapes.

mod character;
mod problem;
mod questions;
mod referee;
mod shelf;
mod working;

use std::cell::RefCell;
use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use problem::Fallible;
use shelf::Shelf;

#[link(wasm_import_module = "page")]
unsafe extern "C" {
    /// The page only reads the bytes, and only until this returns.
    safe fn tell(start: *const u8, length: usize);
}

thread_local! {
    static INPUT: RefCell<Vec<u8>> = RefCell::default();
    static SHELF: RefCell<Shelf> = RefCell::default();
}

#[derive(Deserialize)]
struct Message {
    /// The user's own files, by name.
    files: BTreeMap<String, String>,
    call: Call,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Call {
    Play(character::Play),
    Working(working::Wanted),
    Steps { procedure: String },
    Gains { character: character::Character, within: String },
    Print(character::Print),
    Bundled {},
    Roles {},
    Open { name: String, bytes: String },
    Names { procedure: String },
    Grid { procedure: String, table: String },
    Amend(referee::Amend),
    Include { text: String, name: String },
    Import { name: String, bytes: String, roll: Option<String> },
    Check { procedure: String },
    Odds(referee::Odds),
    Diff(referee::Diff),
    Test { procedure: String, snapshot: Option<String> },
}

/// Makes room for a call of this many bytes.
#[unsafe(no_mangle)]
pub extern "C" fn reserve(length: usize) -> *mut u8 {
    INPUT.with_borrow_mut(|input| {
        *input = vec![0; length];
        input.as_mut_ptr()
    })
}

/// Answers the call that has been written.
#[unsafe(no_mangle)]
pub extern "C" fn call() {
    std::panic::set_hook(Box::new(|panic| send(&json!({ "panic": panic.to_string() }))));
    send(&match SHELF.with_borrow_mut(|shelf| answer(shelf, &INPUT.take())) {
        Ok(reply) => json!({ "reply": reply }),
        Err(failure) => json!({ "problems": failure.0 }),
    });
}

fn answer(shelf: &mut Shelf, input: &[u8]) -> Fallible<Value> {
    let Message { files, call } = serde_json::from_slice(input).map_err(|error| error.to_string())?;
    shelf.stock(files);
    match call {
        Call::Play(play) => play.answer(shelf),
        Call::Working(wanted) => wanted.answer(shelf),
        Call::Steps { procedure } => Ok(json!(shelf.load(&procedure)?.steps("")?)),
        Call::Gains { character, within } => Ok(json!(character.rules(shelf)?.steps(&within)?)),
        Call::Print(print) => print.answer(shelf),
        Call::Bundled {} => Ok(referee::bundled()),
        Call::Roles {} => Ok(referee::roles(shelf)),
        Call::Open { name, bytes } => referee::open(&name, &bytes),
        Call::Names { procedure } => Ok(json!(shelf.load(&procedure)?.names())),
        Call::Grid { procedure, table } => Ok(json!(shelf.load(&procedure)?.grid(&table)?)),
        Call::Amend(amend) => amend.answer(shelf),
        Call::Include { text, name } => Ok(json!(rollbook::tooling::including(&text, &name)?)),
        Call::Import { name, bytes, roll } => referee::import(&name, &bytes, roll.as_deref()),
        Call::Check { procedure } => Ok(referee::check(shelf, &procedure)),
        Call::Odds(odds) => odds.answer(shelf),
        Call::Diff(diff) => diff.answer(shelf),
        Call::Test { procedure, snapshot } => referee::test(shelf, &procedure, snapshot.as_deref()),
    }
}

fn send(message: &Value) {
    let text = message.to_string();
    tell(text.as_ptr(), text.len());
}

/// For a long call to say what share of it is done. The page hears of each hundredth.
fn progress() -> impl FnMut(f64) {
    let mut told = 0.0;
    move |share| {
        if share - told >= 0.01 {
            told = share;
            send(&json!({ "progress": share }));
        }
    }
}
