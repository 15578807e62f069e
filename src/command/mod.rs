//! The command line: one module for each command.

mod bulk;
mod changes;
mod check;
mod completions;
mod diff;
mod import;
mod init;
mod list;
mod odds;
mod options;
mod progress;

mod prompts;
mod run;
mod saved;
mod schema;
mod show;

mod files;
mod test;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use rollbook::tooling::printable;
use rollbook::{Diagnostic, Input, Kind};

/// Runs tabletop procedures written in TOML
#[derive(Parser)]
#[command(name = "rollbook", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "\
Examples:
  rollbook list
  rollbook run adnd/character
  rollbook roll 4d6kh3 -n 6
  rollbook odds race --in fayetteville/character";

#[derive(Subcommand)]
enum Command {
    Run(run::Run),
    Update(saved::UpdateSaved),
    Roll(run::Roll),
    Odds(odds::Odds),
    Diff(diff::Diff),
    Check(check::Check),
    Test(test::Test),
    List(list::List),
    Show(show::Show),
    Init(init::Init),
    Import(import::Import),
    Schema(schema::Schema),
    Completions(completions::Completions),
}

/// A mistake in how the command was called, which exits with 2.
#[derive(Debug)]
struct WrongCall(String);

impl std::fmt::Display for WrongCall {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for WrongCall {}

/// A failure that has already been told in full, with its exit code.
#[derive(Debug)]
struct Reported(u8);

impl std::fmt::Display for Reported {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "exit code {}", self.0)
    }
}

impl std::error::Error for Reported {}

pub fn main() -> ExitCode {
    let outcome = match Arguments::parse().command {
        Command::Run(command) => command.execute(),
        Command::Update(command) => command.execute(),
        Command::Roll(command) => command.execute(),
        Command::Odds(command) => command.execute(),
        Command::Diff(command) => command.execute(),
        Command::Check(command) => command.execute(),
        Command::Test(command) => command.execute(),
        Command::List(command) => command.execute(),
        Command::Show(command) => command.execute(),
        Command::Init(command) => command.execute(),
        Command::Import(command) => command.execute(),
        Command::Schema(command) => command.execute(),
        Command::Completions(command) => command.execute(Arguments::command()),
    };
    outcome.map_or_else(|error| report(&error), |()| ExitCode::SUCCESS)
}

fn report(error: &anyhow::Error) -> ExitCode {
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    if let Some(Reported(code)) = error.downcast_ref() {
        return ExitCode::from(*code);
    }
    let Some(error) = error.downcast_ref::<rollbook::Error>() else {
        tell(format_args!("error: {}", printable(&format!("{error:#}"))));
        return ExitCode::from(if error.is::<WrongCall>() { 2 } else { 1 });
    };
    tell(describe(error.diagnostics()));
    ExitCode::from(match error.kind() {
        Kind::WrongCall => 2,
        Kind::Interrupted => 130,
        _ => 1,
    })
}

/// The reports in full, with help that names this command's options.
fn describe<'d>(diagnostics: impl IntoIterator<Item = &'d Diagnostic>) -> String {
    let describe = |diagnostic: &Diagnostic| {
        let option = match diagnostic.input() {
            Some(Input::Rules) => "--in",
            Some(Input::HouseRule) => "--with",
            Some(Input::Setting) => "--set",
            Some(Input::Condition) => "--where",
            Some(Input::Reroll) => "--reroll",
            Some(Input::Faces) => "--dice",
            Some(Input::Die) => "--roll",
            Some(Input::Json) => "--format json",
            _ => return diagnostic.render(true),
        };
        let help = format!("{} with `{option}`", diagnostic.help().unwrap_or_default());
        diagnostic.clone().with_help(&help).render(true)
    };
    diagnostics.into_iter().map(describe).collect::<Vec<_>>().join("\n\n")
}

/// Writes a line to standard error, in colour only if that is a terminal. There is nowhere to report a failure to.
fn tell(line: impl std::fmt::Display) {
    _ = writeln!(anstream::stderr(), "{line}");
}
