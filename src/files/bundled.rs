//! The contents of `tables/`, compiled into the program.

use include_dir::{Dir, include_dir};

static TABLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/tables");

/// The file with a bundled name: its path under `tables/` without `.toml`.
pub fn get(name: &str) -> Option<&'static [u8]> {
    TABLES.get_file(format!("{name}.toml")).map(|file| file.contents())
}

/// Every bundled name, in alphabetical order.
pub fn names() -> Vec<&'static str> {
    let (mut names, mut folders) = (Vec::new(), vec![&TABLES]);
    while let Some(folder) = folders.pop() {
        folders.extend(folder.dirs());
        names.extend(folder.files().filter_map(|file| file.path().to_str()?.strip_suffix(".toml")));
    }
    names.sort_unstable();
    names
}
