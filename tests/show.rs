//! `rollbook show`.

use rollbook::{Memory, Rulebook};

use crate::support::{Folder, load, rollbook};

const FILES: [(&str, &str); 3] = [
    ("base.toml", include_str!("show/base.toml")),
    ("ours.toml", include_str!("show/ours.toml")),
    ("crew.toml", include_str!("show/crew.toml")),
];

fn changed(procedure: &str) -> Rulebook {
    let files = FILES.iter().fold(Memory::default(), |files, (name, text)| files.with(name, *text));
    Rulebook::load_with(&files, procedure, ["ours.toml"]).unwrap()
}

#[test]
fn steps_say_where_they_were_added_changed_moved_or_removed() {
    let folder = FILES.iter().fold(Folder::new(), |folder, (name, text)| folder.with(name, text));
    insta::assert_snapshot!(folder.run(&["show", "base.toml", "--with", "ours.toml"]).output());
    assert!(!folder.run(&["show", "base.toml"]).output().contains("<-"));
}

#[test]
fn each_kind_of_name_is_shown_with_its_changes() {
    let rulebook = changed("base.toml");
    let shown =
        ["mood", "@quirk", "Boats", "delay", "sky", "toll", "pipe"].map(|name| rulebook.show_named(name).unwrap());
    insta::assert_snapshot!(shown.join("\n"));
}

#[test]
fn a_called_procedure_is_reached() {
    let shown = changed("crew.toml").show_named("@mood").unwrap();
    assert!(shown.starts_with("In base.toml, called at crew.toml:6:\n\nTable mood (base.toml:4)\n"), "{shown}");
    assert!(shown.contains("55-60  Drunk") && !shown.contains("Step mood"), "{shown}");
    assert!(changed("crew.toml").show().contains("<- removed at ours.toml:28"));
}

#[test]
fn a_misspelt_name_gets_a_suggestion() {
    let message = rollbook(&["show", "fayetteville/character", "@rase"]).failure(2);
    assert!(message.contains("unknown table `rase`") && message.contains("did you mean `race`?"), "{message}");
}

#[test]
fn control_codes_do_not_reach_the_terminal() {
    let rulebook =
        load("title = \"\\e[2J\"\n[tables.t]\ndescription = \"\\u009b\"\nrows = [\"a\\e[31m\\nb\"]").unwrap();
    let shown = rulebook.show() + &rulebook.show_named("t").unwrap();
    assert!(shown.contains("a\u{fffd}[31m b") && !shown.contains(['\u{1b}', '\u{9b}']), "{shown:?}");
}

#[test]
fn every_bundled_table_can_be_shown() {
    for file in Rulebook::bundled().iter().filter(|file| file.title.is_some()) {
        let rulebook = Rulebook::load(file.name).unwrap();
        for name in rulebook.show().lines().filter_map(|line| line.get(2..)?.strip_prefix('@')?.split(' ').next()) {
            assert!(rulebook.show_named(name).unwrap().contains(&format!("Table {name} (")));
        }
    }
}
