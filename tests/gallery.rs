//! One small file for each mistake under `broken/`, with a snapshot of what the user sees, and under `sound/` files
//! that look wrong but are not.

use std::process::Command;

use crate::support::root;

/// The exit code and the messages.
fn check(folder: &str, path: &str) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rollbook"));
    let output = command.current_dir(root().join("tests").join(folder)).args(["check", path]).output().unwrap();
    assert_eq!(output.stdout, b"");
    (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn each_mistake_is_explained() {
    insta::glob!("broken/*/*.toml", |path| {
        let stage = path.parent().unwrap().file_name().unwrap().to_str().unwrap();
        let name = path.file_stem().unwrap().to_str().unwrap();
        let (code, messages) = check("broken", &format!("{stage}/{name}.toml"));
        assert_eq!(code, i32::from(stage != "warning"), "{name}: {messages}");
        insta::with_settings!({
            snapshot_path => format!("broken/{stage}"),
            snapshot_suffix => "",
            prepend_module_to_snapshot => false,
            omit_expression => true,
        }, {
            insta::assert_snapshot!(name, messages);
        });
    });
}

#[test]
fn sound_files_raise_no_alarm() {
    let (code, messages) = check("sound", ".");
    assert!(
        code == 0 && messages.ends_with("files: no mistakes found\n") && messages.lines().count() == 1,
        "{messages}"
    );
}

#[test]
fn the_shipped_tables_are_clean() {
    let (code, messages) = check("..", "tables");
    assert!(
        code == 0 && messages.ends_with("files: no mistakes found\n") && messages.lines().count() == 1,
        "{messages}"
    );
}
