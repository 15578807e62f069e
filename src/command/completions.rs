//! `rollbook completions`.

use std::io::{self, Write};

use anyhow::Result;
use clap::Args;
use clap_complete::Shell;

/// Print a script that lets a shell complete Rollbook's commands and options
#[derive(Args)]
#[command(after_help = "\
Examples:
  source <(rollbook completions bash)
  rollbook completions fish > ~/.config/fish/completions/rollbook.fish")]
pub struct Completions {
    /// The shell that you use
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Completions {
    pub fn execute(self, mut program: clap::Command) -> Result<()> {
        // The generator panics if a write fails, as it does on a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut program, "rollbook", &mut script);
        Ok(io::stdout().write_all(&script)?)
    }
}
