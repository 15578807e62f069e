//! Lists the `.toml` files under `tables/` for the program to embed, which leaves out the snapshots beside them.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=tables");
    let mut names = Vec::new();
    gather(Path::new("tables"), "", &mut names)?;
    names.sort();
    let entry = |name: &String| {
        format!(r#"({name:?}, include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/tables/", {name:?}, ".toml"))),"#)
    };
    let entries: String = names.iter().map(entry).collect();
    fs::write(PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default()).join("tables.rs"), format!("&[{entries}]"))
}

fn gather(folder: &Path, prefix: &str, names: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
        if entry.file_type()?.is_dir() {
            gather(&entry.path(), &format!("{name}/"), names)?;
        } else if entry.file_type()?.is_file() {
            names.extend(name.strip_suffix(".toml").map(str::to_owned));
        }
    }
    Ok(())
}
