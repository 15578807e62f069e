//! Rebuilds when a bundled table is added or edited, which `include_dir` alone would miss.

fn main() {
    println!("cargo::rerun-if-changed=tables");
}
