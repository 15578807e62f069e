//! `rollbook import`.

use proptest::prelude::*;
use rollbook::{Import, Request, Value};

use crate::support::{Folder, load, results, rollbook, root};

fn toml(text: &str, roll: Option<&str>) -> String {
    let import = Import::read("pasted", text.as_bytes(), roll).unwrap();
    assert_eq!(import.faults, None);
    import.toml
}

fn value(toml: &str, expression: &str) -> Value {
    results(&load(toml).unwrap(), &Request::new().expression(expression), 0, 1).remove(0)
}

/// To add a case, add a file. Those named `fault-` must fail, and whatever any of them prints must load.
#[test]
fn each_form_is_read() {
    insta::glob!(root().join("tests/fixtures/import"), "*.*", |path| {
        let name = path.file_name().unwrap().to_str().unwrap();
        let ran = Folder::new().with(name, std::fs::read(path).unwrap()).run(&["import", name]);
        assert_eq!(ran.code, i32::from(name.starts_with("fault-")), "{}", ran.stderr);
        assert_eq!(load(&ran.stdout).unwrap().warnings(), []);
        insta::assert_snapshot!("form", format!("{}{}", ran.stderr, ran.stdout));
    });
}

#[test]
fn the_die_comes_from_the_span_of_the_keys() {
    for (keys, die) in [
        (["1-5", "6-20"], "d20"),
        (["01-50", "51-00"], "d100"),
        (["2-6", "7-12"], "2d6"),
        (["11-26", "31-66"], "d66"),
        (["1-9", "0"], "d10"),
        (["00-49", "50-99"], "d100 - 1"),
    ] {
        let toml = toml(&format!("{}\tlow\n{}\thigh\n", keys[0], keys[1]), None);
        assert!(toml.contains(&format!("roll = \"{die}\"\n")), "{toml}");
    }
}

#[test]
fn roll_fills_in_for_a_missing_die_or_replaces_a_wrong_one() {
    let (wrong, open) = ("d20,Smell\n1-3,Smoke\n4,Tar\n", "Roll,Mood\n6 or less,Sour\n7+,Glad\n");
    assert!(toml(wrong, Some("d4")).contains("roll = \"d4\""));
    let both = toml(&format!("{}\n{open}", wrong.replace("d20", "d4")), Some("2d6"));
    assert!(both.contains("[tables.smell]\nroll = \"d4\"") && both.contains("[tables.mood]\nroll = \"2d6\""), "{both}");
}

#[test]
fn another_row_takes_the_faces_that_are_left() {
    assert_eq!(
        value(&toml("d6,Sky\n2-3,Rain\nOther,Fair\n", None), "[@sky[1], @sky[3], @sky[6]]").to_string(),
        "Fair, Rain, Fair"
    );
}

#[test]
fn names_are_legal_and_distinct() {
    let table = |title| format!("# {title}\n|d4|Result|\n|-|-|\n|1-4|x|\n\n");
    let toml = toml(&["Loot", "Loot", "Loot 2", "10 Épées!", "If"].map(table).concat(), None);
    let names: Vec<&str> =
        toml.lines().filter_map(|line| line.strip_prefix("[tables.")?.strip_suffix(".rows]")).collect();
    assert_eq!(names, ["loot", "loot_2", "loot_2_2", "\"table_10_épées\"", "table_if"]);
}

#[test]
fn windows_files_and_standard_input_read_like_clean_files() {
    let text = "d4;Café\n1-3;Thé\n4;\"Lait; chaud\"\n";
    let wide =
        format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let folder = Folder::new().with("wide.csv", wide);
    let piped = folder.run_with_input(&["import", "-"], text).output();
    assert_eq!(value(&piped, "@café[4]"), "Lait; chaud".into());
    assert_eq!(folder.run(&["import", "wide.csv"]).output(), piped);
}

#[test]
fn a_wrong_call_exits_with_2() {
    assert!(rollbook(&["import", "absent.md"]).failure(2).contains("cannot read `absent.md`"));
    assert!(rollbook(&["import", "-", "--roll", "six"]).failure(2).contains("`six` is not dice"));
}

#[test]
fn a_long_table_is_read_whole() {
    for divider in [",", " ", " | "] {
        let rows: String = (1..=20_000).map(|roll| format!("{roll}{divider}Find no{roll}\n")).collect();
        let toml = toml(&format!("d20000{divider}Find\n{rows}"), None);
        assert_eq!(toml.lines().nth(3 + 12_344), Some("12345 = \"Find no12345\""));
    }
}

proptest! {
    #[test]
    fn text_stays_text(text in "[a-z][ -~\u{1}\u{1b}\u{9b}\u{202e}\t\né]{0,12}[a-z{}\\\\\"]") {
        let toml = toml(&format!("d4,Find\n1-3,x\n4,\"{}\"\n", text.replace('"', "\"\"")), None);
        prop_assert!(!toml.contains(|letter: char| letter.is_control() && letter != '\n' || letter == '\u{202e}'), "{:?}", toml);
        prop_assert_eq!(value(&toml, "@find[4]"), text.as_str().into());
    }

    #[test]
    fn any_jumble_gives_a_message_or_a_file_that_loads(
        words in prop::collection::vec(prop::sample::select(&[
            "\n", "\n", "\n", "\n\n", " ", " ", "  ", "\t", ",", ";", "|", "\"", "\n|-|-|\n", "# ", "- ", "*", "—", "é",
            "d6", "d%", "1", "2", "3", "1-3", "4-6", "00", "5+", "1. ", "Other", "Elf", "rope", "{", ":", "(x)", "...",
        ][..]), 0..40),
        name in prop::sample::select(&["a.txt", "a.csv", "a.md"][..]),
    ) {
        if let Ok(import) = Import::read(name, words.concat().as_bytes(), None) {
            import.warnings.iter().for_each(|warning| drop(warning.to_string()));
            prop_assert!(import.faults.is_some_and(|faults| !faults.to_string().is_empty()) || !import.toml.is_empty());
            load(&import.toml).unwrap();
        }
    }
}

#[test]
fn toml_that_was_pasted_from_a_page_is_told_what_came_with_it() {
    let message = |text: &str| load(text).unwrap_err().diagnostics()[0].message().to_owned();
    assert_eq!(message("```toml\ntitle = 'x'\n```\n"), "this line is a Markdown fence, not TOML");
    assert_eq!(message("title\u{a0}= 'x'\n"), "this is not a plain space, but the character U+00A0");
}
