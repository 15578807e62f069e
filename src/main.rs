//! The `rollbook` command. Only this binary prints, prompts or exits.

mod command;

/// Loading rules is mostly small allocations, and this allocator takes a quarter off the time to a first sheet.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    command::main()
}
