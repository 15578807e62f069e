//! `rollbook check`: rare faults, folders, house rules and encodings.

use std::fmt::Write;

use rollbook::tooling::Role;
use rollbook::{Findings, Memory};

use crate::support::{Folder, rollbook, root};

const RACES: &str = "[tables.race]\nrows = ['Human', 'Elf']\n";

fn step(name: &str, value: &str) -> String {
    format!("[[steps]]\nname = '{name}'\nvalue = \"{value}\"\n")
}

fn messages(text: &str) -> Vec<String> {
    let findings = Findings::check(&Memory::default().with("rules.toml", text), &["rules.toml"], &[""; 0]);
    findings.diagnostics.iter().map(|diagnostic| diagnostic.message().to_owned()).collect()
}

#[test]
fn a_barber_with_no_skills_row_is_found() {
    let folder = Folder::new();
    for entry in std::fs::read_dir(root().join("tables/campaign")).unwrap().flatten() {
        let name = entry.file_name().into_string().unwrap();
        if name.ends_with(".toml") {
            let text = std::fs::read_to_string(entry.path()).unwrap();
            let kept = text.split_inclusive('\n').filter(|line| !line.trim_start_matches('"').starts_with("Barber"));
            folder.write(&name, kept.collect::<String>());
        }
    }
    let report = folder.run(&["check"]).failure(1);
    assert!(report.starts_with("error: table `family_skills` has no row for 'Barber'"), "{report}");
    assert!(report.contains("this can happen when `background` is 'Barber'\n"), "{report}");
    assert!(report.ends_with(": 1 error\n"), "{report}");
}

#[test]
fn a_one_in_a_million_row_is_followed_through_a_long_procedure() {
    let rule = "include = ['campaign/character']\n\
        [tables.rare]\nroll = 'd1000000'\nrows = { 1-999999 = 'Baker', 1000000 = 'Dragon-tamer' }\n\
        [change.tables.freeholder_trade.rows]\n15 = '{@rare}'";
    assert_eq!(messages(rule), ["table `family_skills` has no row for 'Dragon-tamer'"]);
}

#[test]
fn a_lookup_after_a_costly_step_is_still_tried() {
    let rule = "include = ['basic/character']\n[change.tables.saving_throws]\nremove = ['Thief']";
    assert_eq!(messages(rule), ["table `saving_throws` has no row for 'Thief'"]);
}

#[test]
fn a_result_behind_twenty_tables_is_found() {
    let mut text = "[tables.t20]\nrows = ['Rare']\n[tables.price.rows]\nCommon = 1\n".to_owned();
    for depth in 0..20 {
        _ = writeln!(
            text,
            "[tables.t{depth}]\nroll = 'd100'\nrows = {{ 1-99 = 'Common', 100 = '{{@t{}}}' }}",
            depth + 1
        );
    }
    text += &(step("thing", "@t0") + &step("price", "@price[thing]"));
    assert_eq!(messages(&text), ["table `price` has no row for 'Rare'"]);
}

#[test]
fn one_pair_in_ten_thousand_is_found() {
    let steps = [step("a", "d100"), step("other", "repeat(6, 3d6)"), step("b", "d100")].concat();
    let text = steps + &step("c", "1 / (abs(a - 37) + abs(b - 61))") + &step("total", "sum(other)");
    assert_eq!(messages(&text), ["division by zero"]);
}

#[test]
fn the_extremes_of_uncountable_rolls_are_tried() {
    let text =
        step("scores", "repeat(6, 3d6)") + &step("rank", "@rank[sum(scores)]") + "[tables.rank.rows]\n18-107 = 1";
    assert_eq!(messages(&text), ["table `rank` has no row for 108"]);
    let text = step("n", "d1000000000") + &step("rank", "@rank[n]") + "[tables.rank.rows]\n1-4999 = 1\n'5001+' = 2";
    assert_eq!(messages(&text), ["table `rank` has no row for 5000"]);
}

#[test]
fn a_rare_result_inside_a_called_procedure_is_found() {
    let guard = step("rank", "1") + &step("luck", "d10000") + &step("pay", "100 / (luck - 4000 * rank)");
    let folder = Folder::new()
        .with("guard.toml", guard + "[[steps]]\nname = 'scores'\nvalue = 'repeat(9, 3d6)'")
        .with("post.toml", "[[steps]]\nname = 'guard'\ncall = 'guard.toml'\nset = { rank = 2 }");
    let report = folder.run(&["check"]).failure(1);
    assert!(report.contains("this can happen when `rank` is 2 and `luck` is 8000"), "{report}");
}

#[test]
fn one_hidden_row_is_found_among_twenty_thousand() {
    let mut text = "[tables.big]\nmatch = ['name', 'size']\nrows = [\n".to_owned();
    (0..20_000).for_each(|row| _ = writeln!(text, "['N{}', {}, 1],", row / 10, row % 10));
    assert_eq!(messages(&(text + "['n1999', '3-4', 2]]")), ["this row of table `big` is never used"]);
}

#[test]
fn files_are_told_apart() {
    let files = Memory::default()
        .with("main.toml", "include = ['part.toml', 'titled.toml']\n[[steps]]\nname = 'a'\ncall = 'called.toml'")
        .with("part.toml", RACES)
        .with("titled.toml", "title = 'Alone too'")
        .with("called.toml", step("b", "d6"))
        .with("rule.toml", "[change.tables.race.rows]\nElf = 'Orc'")
        .with("based.toml", "include = ['part.toml']\n[change.tables.rase.rows]\nElf = 'Orc'");
    let paths = ["main", "part", "titled", "called", "rule", "based"].map(|name| format!("{name}.toml"));
    use Role::*;
    assert_eq!(Role::of_each(&files, &paths), [Root, Fragment, Root, Fragment, HouseRule, Root]);
}

#[test]
fn a_fragment_is_checked_once_through_the_files_that_use_it() {
    let main = |title: &str| format!("title = '{title}'\ninclude = ['race.toml', 'part.toml']");
    let folder = Folder::new()
        .with("one.toml", main("One"))
        .with("two.toml", main("Two"))
        .with("race.toml", RACES.to_owned() + &step("race", "@race"))
        .with("part.toml", step("sight", "race == 'Elff'"));
    let report = folder.run(&["check"]).failure(1);
    assert!(report.starts_with("error: `race` can never be 'Elff'") && report.ends_with("checked 4 files: 1 error\n"));
    assert_eq!(folder.run(&["check", "part.toml"]).failure(1), report.replace("4 files", "1 file"));
}

#[test]
fn a_shared_fragment_may_name_what_only_one_procedure_has() {
    let main = |races: &str| format!("include = ['part.toml']\n[tables.race]\nrows = {races}");
    let folder = Folder::new()
        .with("one.toml", main("['Human', 'Elf']"))
        .with("two.toml", main("['Human', 'Orc']"))
        .with("part.toml", step("race", "@race") + &step("hated", "race == 'Orc'"));
    assert_eq!(folder.run(&["check"]).stderr, "checked 3 files: no mistakes found\n");
}

#[test]
fn a_file_that_is_not_toml_does_not_orphan_its_fragments() {
    let folder = Folder::new()
        .with("main.toml", "title = Ours\ninclude = [\"part.toml\"]")
        .with("part.toml", step("sight", "race == 'Elf'"));
    assert!(folder.run(&["check"]).failure(1).ends_with("checked 2 files: 1 error\n"));
}

#[test]
fn a_house_rule_without_its_base_needs_with() {
    let folder = Folder::new().with("rule.toml", "[change.steps.handednes]\nvalue = \"'Left'\"");
    let alone = folder.run(&["check"]);
    assert_eq!(alone.code, 0);
    assert!(alone.stderr.contains("`rule.toml` changes rules that it does not include, so only its syntax"));
    for order in [["fayetteville/character", "rule.toml"], ["rule.toml", "fayetteville/character"]] {
        let report = folder.run(&["check", order[0], "--with", order[1]]).failure(1);
        assert!(report.contains("did you mean `handedness`?") && !report.contains("syntax"), "{report}");
    }
    folder.write("rule.toml", "[change.steps.handedness]\nvalue = '3d6 +'");
    folder.run(&["check"]).failure(1);
}

#[test]
fn a_folder_walk_skips_what_is_not_rules() {
    let folder = ["Cargo.toml", ".hidden/a.toml", "target/a.toml", "notes.txt"]
        .into_iter()
        .fold(Folder::new().with("deep/er/race.toml", RACES), |folder, name| folder.with(name, "not toml"));
    #[cfg(unix)]
    std::os::unix::fs::symlink(folder.path("deep"), folder.path("deep/er/loop")).unwrap();
    assert_eq!(folder.run(&["check", ".", "deep/er/race.toml"]).stderr, "checked 1 file: no mistakes found\n");
}

#[test]
fn nothing_to_check_is_a_wrong_call() {
    assert!(rollbook(&["check"]).failure(2).contains("there are no `.toml` files of rules in this folder"));
    assert!(rollbook(&["check", "nowhere.toml"]).failure(2).contains("there is no file"));
}

#[test]
fn encodings_and_line_ends_make_no_difference() {
    let text =
        "[tables.race]\nrows = ['Félin', 'Elf']\n".to_owned() + &step("race", "@race") + &step("a", "race == 'Elff'");
    let report = |bytes: Vec<u8>| Folder::new().with("rules.toml", bytes).run(&["check"]).failure(1);
    let marked = format!("\u{feff}{text}");
    let clean = report(text.clone().into_bytes());
    assert!(clean.contains("rules.toml:8:18"), "{clean}");
    assert_eq!(report(text.replace('\n', "\r\n").into_bytes()), clean);
    assert_eq!(report(marked.encode_utf16().flat_map(u16::to_le_bytes).collect()), clean);
    assert_eq!(report(marked.encode_utf16().flat_map(u16::to_be_bytes).collect()), clean);
    assert_eq!(report(marked.into_bytes()), clean);
}

/// About one run in 15,000 serves seven terms, which takes both high dice and low ones, and then rolls a 2.
const LIFEPATH: &str = r#"
[tables.ageing]
rows = { "1+" = 0, 0 = 1, -1 = 2, -2 = 3, -3 = 4, -4 = 5 }
[tables.skill]
rows = ["Blade", "Gun", "Pilot", "Medic", "Admin", "Steward"]
[tables.careers]
columns = ["survive", "stat"]
rows = { Navy = [5, "int"], Army = [6, "edu"], Scout = [8, "end"], Rogue = [7, "dex"] }
[[steps]]
name = "stats"
each = "a in ['str', 'dex', 'end', 'int', 'edu', 'soc']"
value = "2d6"
[[steps]]
name = "career"
choose = "keys(@careers)"
[[steps]]
name = "life"
start = { terms = 0, going = true, skills = [], cash = 0, wear = 0 }
while = "life.going and life.terms < 7"
next = """let terms = life.terms + 1, trade = @careers[career] in {
  terms: terms, skills: life.skills + repeat(4, @skill), cash: life.cash + d6 * 100 + d66 + d20,
  wear: life.wear + @ageing[2d6 - terms],
  going: 2d6 + floor(stats[trade.stat] / 3) - 2 >= trade.survive and d6 <= 3}"""
[[steps]]
name = "x0"
value = "life.wear"
"#;

#[test]
fn a_row_missing_at_the_end_of_a_long_lifepath_is_found() {
    let later: String = (1..=64).map(|at| step(&format!("x{at}"), &format!("d6 + life.cash + x{}", at - 1))).collect();
    assert_eq!(messages(&format!("{LIFEPATH}{later}")), ["table `ageing` has no row for -5"]);
}

#[test]
fn a_copied_roll_is_found_in_every_kind_of_repetition() {
    let copies = [
        "value = 'pool(3, hp + 1)'",
        "value = '[hp for orc in range(1, 3)]'",
        "for = 'orc in range(1, 3)'\nvalue = 'hp'",
    ];
    for copy in copies {
        let found = messages(&format!("{}[[steps]]\nname = 'all'\n{copy}", step("hp", "d8")));
        assert!(found.len() == 1 && found[0].contains("is rolled once"), "{copy}: {found:?}");
    }
    assert!(messages(&(step("hp", "d8") + &step("all", "[hp + level for level in range(1, 3)]"))).is_empty());
}

#[test]
fn a_misspelt_text_is_refused_in_every_command() {
    let folder = Folder::new()
        .with("rules.toml", format!("{RACES}{}", step("race", "@race")))
        .with("gnomes.toml", "add.tables.race.rows = ['Gnome']")
        .with("no-elves.toml", "change.tables.race.remove = ['Elf']");
    let slip = "race != 'Humen'";
    for arguments in [
        &["run", "rules.toml", "--where", slip][..],
        &["roll", slip, "--in", "rules.toml"],
        &["odds", slip, "--in", "rules.toml"],
        &["odds", "any([r in ['Elf', 'Humen'] for r in repeat(2, @race)])", "--in", "rules.toml"],
        &["diff", "rules.toml", "--with", "gnomes.toml", "--where", slip],
    ] {
        assert!(folder.run(arguments).failure(1).contains("did you mean `Human`?"), "{arguments:?}");
    }
    folder.run(&["diff", "rules.toml", "--with", "gnomes.toml", "--where", "race != 'Gnome'"]).output();
    folder.run(&["run", "rules.toml", "--with", "no-elves.toml", "--where", "race != 'Elf'"]).output();
    assert_eq!(folder.run(&["roll", "race + '!' != 'elf!' or true", "--in", "rules.toml"]).output(), "true\n");
}

#[test]
fn any_number_of_threads_finds_the_same() {
    let shared = format!("{RACES}[tables.price.rows]\nHuman = 1\n");
    let (mut files, mut names) = (Memory::default().with("shared.toml", shared), Vec::new());
    for number in 0..7 {
        let value = ["@price[@race]", "@race", "@race == 'Efl'"][number % 3];
        names.push(format!("{number}.toml"));
        files = files.with(&names[number], format!("include = ['shared.toml']\n{}", step("it", value)));
    }
    let alone = Findings::check(&files, &names, &[""; 0]).diagnostics;
    assert_eq!(alone.len(), 5);
    for threads in [1, 3, 20] {
        assert_eq!(
            Findings::check_on_threads(&files, &names, &[""; 0], threads.try_into().unwrap()).diagnostics,
            alone
        );
    }
}
