//! Text that a reader sees as the same compares the same, and a slip in a key is never something else.

use rollbook::{Findings, Memory, Request};

use crate::support::{fault, load, results, with_dice};

const ALIKE: [(&str, &str); 5] = [
    ("F\u{e9}lin", "Fe\u{301}lin"),
    ("Hunter\u{2019}s", "hunter's"),
    ("Stra\u{df}e", "STRASSE"),
    ("\u{39f}\u{394}\u{39f}\u{3a3}", "\u{3bf}\u{3b4}\u{3bf}\u{3c3}"),
    ("\u{d55c}", "\u{1112}\u{1161}\u{11ab}"),
];

#[test]
fn two_spellings_of_one_text_are_the_same_everywhere() {
    for (one, other) in ALIKE.into_iter().flat_map(|(one, other)| [(one, other), (other, one)]) {
        let rules = load(&format!(
            r#"
            tables.bonus = {{ otherwise = 0, rows = {{ "{one}" = 2 }} }}
            tables.matched = {{ match = ["name"], rows = [["{one}", 2], ["*", 0]] }}
            steps = [{{ name = "kind", choose = ["Elf", "{one}"] }}]
            "#
        ))
        .unwrap();
        for other in [format!("\"{other}\""), format!("('' + \"{other}\")")] {
            let many = format!("len(unique(range(1, 40) + [\"{one}\", {other}]))");
            let all = format!(
                "[@bonus[{other}], @matched[{other}], {other} == \"{one}\", {{(\"{one}\"): 2}}[{other}], {many}]"
            );
            assert_eq!(with_dice(&rules, &all, &[]), "[2,2,true,2,41]", "{one} and {other}");
        }
        let set = results(&rules, &Request::new().set("kind", other), 1, 1);
        assert_eq!(set[0].get("kind").unwrap().as_str(), Some(one));
        let twice = format!("[tables.t.rows]\n\"{one}\" = 1\n\"{other}\" = 2");
        assert!(fault(&twice, &Request::new()).contains("already has a row"));
    }
    assert_eq!(with_dice(&load("").unwrap(), "len(unique(['F\u{e9}lin', 'Fel' + 'in']))", &[]), "2");
}

#[test]
fn a_name_may_spell_its_accents_either_way() {
    let rules = "tables.\"d\u{e9}\".rows = [3]\nfunctions.\"fe\u{301}e\".value = '@de\u{301}'\n\
        steps = [{ name = '\u{e9}p\u{e9}e', value = 'f\u{e9}e()' }, { name = 'b', value = 'e\u{301}pe\u{301}e' }]\n\
        change.steps.\"e\u{301}pe\u{301}e\".value = 'original + 1'";
    assert_eq!(with_dice(&load(rules).unwrap(), "b", &[1]), "4");
}

/// The numbers are those of 0.1.0, which had no folding but lower case.
#[test]
fn rounds_keep_their_dice_under_keys_that_fold() {
    let rules = "[[steps]]\nname = 'a'\neach = 'k in [\"Stra\u{df}e\", \"Hunter\u{2019}s\", \"Fe\u{301}lin\"]'\nvalue = 'd1000000'";
    let made = results(&load(rules).unwrap(), &Request::new().expression("values(a)"), 1, 1);
    assert_eq!(serde_json::to_string(&made[0]).unwrap(), "[148410,76492,3297]");
}

#[test]
fn a_row_name_with_a_dot_needs_quotes() {
    for (rows, name) in [
        ("rows]\nSt. Cuthbert = 'Law'", "St. Cuthbert"),
        ("rows]\nSt.Cuthbert = 'Law'\nPelor = 'Sun'", "St.Cuthbert"),
        ("rows]\n0.5 = 100\n1 = 200", "0.5"),
        ("rows]\nElf = { 1.5 = 2 }", "1.5"),
        ("weights]\nMt. St. Helens = 2", "Mt. St. Helens"),
    ] {
        let message = fault(&format!("[tables.t.{rows}"), &Request::new());
        assert!(message.contains(&format!("`{name}` needs quotes")), "{message}");
        assert_eq!(message.matches("error").count(), 1, "{message}");
    }
    let sound =
        "[tables.t.rows]\n'0.5' = 100\n1 = 200\n[tables.u.rows]\nElf.dex = 1\nElf.Con = -1\n2.gold = 5\n3.'1' = 6";
    assert_eq!(
        with_dice(&load(sound).unwrap(), "[@t[1/2], @u['Elf'].con, @u[2].gold, @u[3]['1']]", &[]),
        "[100,-1,5,6]"
    );
}

#[test]
fn a_near_miss_of_a_range_is_no_name() {
    let table = |key: &str| format!("[tables.t.rows]\n'{key}' = 1\nElf = 2\nOrc = 3\n'20 or higher' = 0");
    for key in ["0 through 2", "0 Thru 2"] {
        assert_eq!(with_dice(&load(&table(key)).unwrap(), "@t[1]", &[]), "1");
    }
    for key in ["0 thrugh 2", "under 3", "at least 4", "between 1 and 3", "3 or mroe", "1O-12", "3-", "0.5-2", "=<2"] {
        assert!(fault(&table(key), &Request::new()).contains("is not a range"), "{key}");
    }
    for key in ["10-foot pole", "Level 3", "1/2", "2d6", "1st", "Over"] {
        assert_eq!(with_dice(&load(&table(key)).unwrap(), &format!("@t['{key}']"), &[]), "1");
    }
}

#[test]
fn labels_and_sections_must_name_something() {
    let step = "[[steps]]\nname = 'hp'\nsection = 'Person'\nvalue = '{str: d6}'";
    let files = Memory::default()
        .with("slips.toml", format!("sheet.sections = ['Persn']\nlabels = {{ hpp = 'Hits', luck = 'Luck' }}\n{step}"))
        .with("shared.toml", "sheet.sections = ['Person', 'Spells']\nlabels = { str = 'Strength', mana = 'Mana' }")
        .with("sound.toml", format!("include = ['shared.toml']\n{step}"));
    let helps = |file| -> Vec<String> {
        Findings::check(&files, &[file], &[""; 0])
            .diagnostics
            .iter()
            .map(|found| found.help().unwrap().into())
            .collect()
    };
    assert_eq!(helps("slips.toml"), ["did you mean `Person`?", "did you mean `hp`?", "correct it, or remove it"]);
    assert_eq!(helps("sound.toml"), [""; 0]);
    assert!(rollbook::Rulebook::load_with(&files, "slips.toml", [""; 0]).unwrap().warnings().is_empty());
}

#[test]
fn a_line_of_json_is_what_serde_writes() {
    let rules = r#"
        tables.odd.rows = ["Plain", 'say "so"', 'back\slash', "tab\there", "GRÖSSE", "\u007f", "", 2.5, true]
        steps = [
            { name = "known", value = "values(@odd)" },
            { name = "made", value = "{(text(item) + '!'): [item, null, {}, [], -7] for item in known}" },
            { name = "keyed", value = "{(item): 1 for item in known}" },
        ]"#;
    let job = crate::support::load(rules).unwrap().job(&rollbook::Request::new()).unwrap();
    let (mut runner, mut line) = (job.runner(1), Vec::new());
    let value = runner.run(0).unwrap();
    value.write_json(&mut line);
    assert_eq!(String::from_utf8(line).unwrap(), serde_json::to_string(&value.to_value()).unwrap());
}
