//! `rollbook schema` and `rollbook completions`.

use std::process::Stdio;

use rollbook::Rulebook;
use serde_json::Value;

use crate::support::{Folder, load, rollbook};

fn schema() -> Value {
    serde_json::from_str(&rollbook(&["schema"]).output()).unwrap()
}

#[test]
fn every_shipped_file_fits_the_schema() {
    let schema = schema();
    jsonschema::meta::validate(&schema).unwrap();
    let validator = jsonschema::validator_for(&schema).unwrap();
    for file in Rulebook::bundled() {
        let document: Value = toml::from_slice(file.contents).unwrap();
        let errors: Vec<String> = validator.iter_errors(&document).map(|error| error.to_string()).collect();
        assert!(errors.is_empty(), "{}: {errors:?}", file.name);
    }
}

#[test]
fn the_schema_and_the_loader_both_refuse_wrong_files() {
    let validator = jsonschema::validator_for(&schema()).unwrap();
    for text in [
        "titel = 'x'",
        "format = 2",
        "include = true",
        "[tables.t]\nrows = 'x'",
        "[tables.t]\nrows = [1]\nreplace = true",
        "[tables.hit-points]\nrows = [1]",
        "[tables.t.weights]\nRain = 'often'",
        "[steps]\nname = 'a'",
        "[[steps]]\nvalue = 1",
        "[[steps]]\nname = 'a'\nvalue = 1\nprivate = 'yes'",
        "[[steps]]\nname = 'a'\nvalue = 1\neach = 'x'",
        "[change.steps.a]\nvalu = 1",
        "[add.tables.t]\nroll = 'd6'",
        "[[examples]]\nname = 'expects nothing'",
    ] {
        assert!(!validator.is_valid(&toml::from_str::<Value>(text).unwrap()), "{text}");
        assert!(load(text).is_err(), "{text}");
    }
}

#[test]
fn keys_have_hover_help() {
    let help = &schema()["properties"]["steps"]["items"]["properties"]["until"]["description"];
    assert_eq!(help, "Rolls this step again until true.");
}

#[test]
fn each_shell_completes_commands_and_options() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = rollbook(&["completions", shell]).output();
        assert!(script.contains("import") && script.contains("reroll"), "{shell}");
    }
    rollbook(&["completions", "dos"]).failure(2);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = Folder::new().with("t.csv", "d4,Find\n1-4,Rope\n");
    for arguments in [&["completions", "bash"][..], &["schema"], &["show", "basic/character"], &["import", "t.csv"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = folder.command().args(arguments).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert_eq!((output.status.code(), &*String::from_utf8_lossy(&output.stderr)), (Some(0), ""));
    }
}
