//! The `rollbook` command. Only this binary prints, prompts or exits.

mod command;

fn main() -> std::process::ExitCode {
    command::main()
}
