//! `rollbook diff`.

use rollbook::{Diff, Memory, Request, Rulebook};

use crate::support::{Folder, load, results, rollbook};

const BASE: &str = r#"
[tables.kin]
roll = "d1000000"
rows = { 1-500000 = "Human", 500001-999999 = "Elf", 1000000 = "Troll" }
[tables.trades]
columns = ["pay", "tool"]
rows = { Smith = [3, "Hammer"], Scribe = [2, "Quill"] }
[functions.bonus]
value = "1"
[[steps]]
name = "kin"
value = "@kin"
[[steps]]
name = "trade"
choose = "keys(@trades)"
[[steps]]
name = "scores"
each = "a in ['str', 'wit']"
value = "d6"
[[steps]]
name = "pay"
value = "@trades[trade].pay + bonus()"
"#;

/// A step that can only be sampled, and many fields that follow from it.
const SAMPLED: &str = r#"
[[steps]]
name = "noise"
value = "d1000000000"
private = true
[[steps]]
name = "digits"
each = "n in range(2, 30)"
value = "mod(noise, n)"
"#;

fn diff_of(base: &str, house_rule: &str, request: &Request, seed: u64) -> Diff {
    let files = Memory::default().with("base.toml", base).with("rule.toml", house_rule);
    load(base).unwrap().diff(&Rulebook::load_with(&files, "base.toml", ["rule.toml"]).unwrap(), request, seed).unwrap()
}

fn report(house_rule: &str) -> String {
    diff_of(BASE, house_rule, &Request::new(), 1).render(false)
}

fn moved(base: &str, house_rule: &str, request: &Request) -> Vec<String> {
    diff_of(base, house_rule, request, 1).moved().map(str::to_owned).collect()
}

#[test]
fn rows_cells_functions_and_steps_with_their_effects() {
    let rule = r#"
        change.tables.kin.rows.400001-500000 = "Gnome"
        change.tables.trades.rows.Smith = { pay = 5 }
        change.functions.bonus.value = "original * 2"
        change.steps.scores.each = "a in ['str', 'luck']"
        steps = [{ name = "age", value = "d20" }]
    "#;
    insta::assert_snapshot!(report(rule), @r"
    Rules
      table kin
        - 1-500000       50%  Human
        + 1-400000       40%  Human
        + 400001-500000  10%  Gnome
      table trades
        - Smith  pay = 3
        + Smith  pay = 5
      function bonus
        - value = 1
        + value = 1 * 2
      step scores
        - each = a in ['str', 'wit']
        + each = a in ['str', 'luck']
      step age (new)
        + value = d20

    Odds
      pay  mean   3.5  →  5.5
      kin  Gnome   0%  →  10%
           Human  50%  →  40%
      New fields: age, scores.luck
      Removed fields: scores.wit

    Same dice (seed 1): 20,000 of 20,000 results differ
      number 1  scores.luck  (none) → 3
                scores.wit   4 → (none)
                pay          4 → 7
      number 2  scores.luck  (none) → 4
                scores.wit   4 → (none)
                pay          4 → 7
      number 6  kin          Human → Gnome
                scores.luck  (none) → 2
                scores.wit   3 → (none)
                pay          3 → 4
    ");
}

#[test]
fn a_change_too_rare_for_any_run_is_counted() {
    insta::assert_snapshot!(report("change.tables.kin.rows.999999 = 'Troll'"), @r"
    Rules
      table kin
        - 500001-999999  49.9999%  Elf
        + 500001-999998  49.9998%  Elf
        + 999999          0.0001%  Troll

    Odds
      kin  Elf    49.9999%  →  49.9998%
           Troll   0.0001%  →   0.0002%

    Same dice (seed 1): none of 20,000 results differ
    ");
}

#[test]
fn the_same_rules_typed_differently_are_the_same() {
    assert_eq!(
        report("change.steps.pay.value = '(@trades[trade][\"pay\"])+bonus()  # why'"),
        "The rules are the same.\n"
    );
    assert_eq!(rollbook(&["diff", "basic/character", "basic/character"]).output(), "The rules are the same.\n");
}

#[test]
fn a_label_or_a_removed_step_moves_nothing() {
    insta::assert_snapshot!(report("change.steps = { kin.label = 'Folk', pay.remove = true }"), @r"
    Rules
      step kin
        + label = Folk
      function bonus (out of use)
      step pay (removed)

    Odds
      Removed fields: pay
      No other field's odds change.
    ");
}

#[test]
fn a_change_reaches_through_row_names_requirements_and_conditions() {
    let whole = Request::new();
    assert_eq!(moved(BASE, "add.tables.trades.rows.Cook = [1, 'Pot']", &whole), ["trade", "pay"]);
    assert_eq!(moved(BASE, "steps = [{ name = 'able', require = 'scores.wit > 2' }]", &whole), ["scores.wit"]);
    let rich = Request::new().condition("pay >= 4");
    assert_eq!(moved(BASE, "change.functions.bonus.value = '2'", &rich), ["trade", "pay"]);
    let scribe = Request::new().set("trade", "Scribe");
    assert_eq!(moved(BASE, "change.tables.trades.rows.Smith = { pay = 9 }", &scribe), [""; 0]);
}

#[test]
fn a_new_spread_with_the_old_mean_is_reported() {
    assert!(report("change.steps.scores.value = 'd2 + 2'").contains("scores.str  at least 5  33.33%  →  0%"));
}

#[test]
fn new_dice_with_the_old_odds_are_never_reported() {
    for seed in 0..3 {
        let diff = diff_of(SAMPLED, "change.steps.noise.value = '1000000001 - d1000000000'", &Request::new(), seed);
        assert_eq!(diff.moved().count(), 0);
        let report = diff.render(false);
        assert!(report.contains("No field's odds moved by enough to show") && !report.contains("none of"), "{report}");
    }
}

#[test]
fn a_sampled_change_is_found_and_marked() {
    let rule = "change.steps.digits.value = 'if n == 2 and mod(noise, 50) == 0 then 1 else original'";
    let diff = diff_of(SAMPLED, rule, &Request::new(), 1);
    assert_eq!(diff.moved().collect::<Vec<_>>(), ["digits.2"]);
    assert!(
        diff.render(false).contains("digits.2  mean  ~0.50  →  ~0.52\n  ~ marks an estimate"),
        "{}",
        diff.render(false)
    );
}

#[test]
fn a_longer_list_of_the_same_items_moves_only_its_length() {
    let base = "steps = [{ name = 'band', value = 'repeat(3, {hp: d1000000000 + 1 > 500000000})' }]";
    let diff = diff_of(base, "change.steps.band.value = 'original + original'", &Request::new(), 1);
    assert_eq!(diff.moved().collect::<Vec<_>>(), ["band"]);
    assert!(diff.render(false).contains("band  mean length  ~3.0  →  ~6.0"), "{}", diff.render(false));
}

#[test]
fn a_house_rule_reaches_the_members_of_a_party() {
    let report = rollbook(&["diff", "adnd/party", "--with", "house-rules/full-hit-points"]).output();
    assert!(report.contains("members: step first_hit_dice") && report.contains("Odds\n  members.hp  mean"), "{report}");
    assert!(report.lines().all(|line| line.chars().count() <= 80));
}

#[test]
fn long_lists_are_cut_unless_all_is_asked_for() {
    let folder = Folder::new()
        .with("old.toml", "tables.t.rows = ['a']")
        .with("new.toml", format!("tables.t.rows = {:?}", Vec::from_iter(1..=30)));
    let ran = folder.run(&["diff", "old.toml", "new.toml"]);
    assert!(ran.stderr.contains("--all") && ran.output().contains("and 19 more"));
    assert_eq!(folder.run(&["diff", "old.toml", "new.toml", "--all"]).output().matches("3.33%").count(), 30);
}

#[test]
fn the_seed_picks_the_results_that_run_gives() {
    let folder = Folder::new().with("base.toml", BASE).with("rule.toml", "change.steps.kin.value = \"'Ogre'\"");
    let run = folder.run(&["run", "base.toml", "--seed", "5", "--format", "json"]).output();
    let kin = serde_json::from_str::<serde_json::Value>(&run).unwrap()["kin"].as_str().unwrap().to_owned();
    let report = folder.run(&["diff", "base.toml", "--with", "rule.toml", "--seed", "5"]).output();
    assert!(report.contains(&format!("number 1  kin  {kin} → Ogre")), "{report}");
}

#[test]
fn results_that_start_over_are_still_those_that_run_gives() {
    let files = Memory::default().with("rule.toml", "change.steps.starting_gold.value = 'original + 1'");
    let old = Rulebook::load("adnd/character").unwrap();
    let new = Rulebook::load_with(&files, "adnd/character", ["rule.toml"]).unwrap();
    let request = Request::new().set("class", "Ranger").condition("age > 24");
    let report = old.diff(&new, &request, 3).unwrap().render(true);
    let made = results(&old, &request, 3, 40);
    let lines: Vec<Vec<&str>> = report.lines().map(|line| line.split_whitespace().collect()).collect();
    let examples: Vec<_> = lines.iter().filter(|words| words.first() == Some(&"number")).collect();
    assert_eq!(examples.len(), 3, "{report}");
    for words in examples {
        let result = &made[words[1].parse::<usize>().unwrap() - 1];
        assert_eq!(result.get(words[2]).unwrap().to_string(), words[3], "{report}");
    }
}

#[test]
fn wrong_calls_and_faults_are_errors() {
    let folder = Folder::new().with("base.toml", BASE).with("rule.toml", "change.steps.trade.choose = ['Cook']");
    folder.run(&["diff", "base.toml"]).failure(2);
    assert!(folder.run(&["diff", "base.toml", "base.toml", "--set", "trde=Smith"]).failure(2).contains("`trade`"));
    assert!(folder.run(&["diff", "base.toml", "--with", "rule.toml"]).failure(1).contains("has no row for"));
}

#[test]
fn a_rule_that_touches_few_real_characters_is_counted() {
    let folder = Folder::new().with("rule.toml", "change.tables.class_minimums.rows.Illusionist = { con = 4 }");
    let ran = folder.run(&["diff", "adnd/character", "--with", "rule.toml", "--all"]);
    assert!(ran.stderr.contains("--exact"), "{}", ran.stderr);
    let report = ran.output();
    let line = report.lines().find(|line| line.starts_with("  class  ")).expect(&report);
    assert!(line.contains("Illusionist") && !line.contains('~'), "{report}");
}

#[test]
fn a_field_that_is_hard_to_count_is_still_exact() {
    let request = ["--set", "race=Elf", "--set", "class=Magic-User"];
    let diff = [&["diff", "adnd/character", "--with", "house-rules/full-hit-points"], &request[..]].concat();
    let report = rollbook(&diff).output();
    assert!(report.contains("hp  mean  3.42  →  ") && !report.contains('~'), "{report}");
}

#[test]
fn a_rule_for_one_character_in_20_000_shows_in_the_field_that_it_changes() {
    let folder = Folder::new().with("rule.toml", "steps = [{ name = 'luck', when = 'd20000 == 1', add.hp = 1 }]");
    let diff = ["diff", "adnd/character", "--with", "rule.toml", "--set", "race=Elf", "--set", "class=Magic-User"];
    let report = folder.run(&diff).output();
    let line = report.lines().find_map(|line| line.strip_prefix("  hp  mean")).expect(&report);
    let [old, new] = [0, 2].map(|word| line.split_whitespace().nth(word).unwrap().parse::<f64>().unwrap());
    // The means are printed to four places.
    assert!(new > old && (new - old - 1.0 / 20_000.0).abs() < 1e-4, "{report}");
}
