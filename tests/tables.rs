//! Every kind of table, and house rules on them.

use rollbook::{Memory, Request, Rulebook};

use crate::support::{fault, load, with_dice};

const TABLES: &str = r#"
[tables.race]
roll = "d100"
[tables.race.rows]
01-80 = "Human"
"81 – 97" = "Elf"
98-00 = "{@other}"

[tables.other]
rows = ["Centaur", "1d8 {{plain}}", "one of {2d6} trolls"]

[tables.weather.weights]
Fair = 1.5
Never = 0
Rain = 0.5

[tables.trade]
roll = "d66"
reroll = ["61-66"]
[tables.trade.rows]
11-21 = "Baker"
22-56 = "Mason"

[tables.ten]
roll = "d10"
key = "face"
rows = { "1,3,5,7,9" = "odd {face}", "2, 4, 6, 8" = "{face * 2}", 0 = "ten" }

[tables.modifier.rows]
"-5 or less" = -2
-4--1 = -1
0 = 0
"01--12" = 1
"13+" = 2

[tables.classes]
columns = ["prime", "hit_die", "gold"]
otherwise = ["con", 1, 0]
[tables.classes.rows]
Fighter = ["str", "{1d10}", "{d4}"]
Magic-User = ["int", "{1d4}", "{d4}"]

[tables.limit]
match = ["race", "strength"]
rows = [["Elf", "18+", 7], ["Elf", 17, 6], [["Elf", "Gnome"], "*", 5], ["*", "*", "Unlimited"]]

[tables.outer]
columns = ["a", "b"]
rows = ["{@inner}"]

[tables.inner]
columns = ["a", "b"]
rows = [["{d4}", "{d6}"]]
"#;

fn with_rule(rule: &str) -> Result<Rulebook, rollbook::Error> {
    Rulebook::load_with(
        &Memory::default().with("base.toml", TABLES).with("rule.toml", rule),
        "base.toml",
        ["rule.toml"],
    )
}

fn chance(rulebook: &Rulebook, question: &str) -> String {
    let odds = rulebook.job(&Request::new().expression(question)).unwrap().odds().unwrap();
    odds.of(true).and_then(|outcome| outcome.fraction()).unwrap_or("0".into())
}

#[test]
fn rolls_and_lookups() {
    let rulebook = load(TABLES).unwrap();
    for (expression, faces, expected) in [
        ("[@race, @race[81], @race[min(100, d100 + 10)]]", &[80, 95, 1][..], r#"["Human","Elf","Centaur"]"#),
        ("[@other, @other]", &[2, 3, 4, 5], r#"["1d8 {plain}","one of 9 trolls"]"#),
        ("@trade", &[64, 21], r#""Baker""#),
        ("[@ten, @ten, @ten]", &[3, 4, 10], r#"["odd 3",8,"ten"]"#),
        ("[@modifier[n] for n in [-99, -4, 0, 12, 2.5, 9999999]]", &[], "[-2,-1,0,1,1,2]"),
        ("@classes[' magic-user '].hit_die", &[3], "3"),
        ("@classes['Fighter']", &[9, 2], r#"{"prime":"str","hit_die":9,"gold":2}"#),
        ("let c = 'PRIME' in [@classes['Fighter'][c], @classes['Bard'].prime]", &[], r#"["str","con"]"#),
        (
            "[keys(@classes), 'Bard' in @classes, 'fighter' in @classes]",
            &[],
            r#"[["Fighter","Magic-User"],false,true]"#,
        ),
        ("[@limit['elf', 19], @limit['Elf', 17], @limit['Gnome', 18], @limit[null, 3]]", &[], r#"[7,6,5,"Unlimited"]"#),
        ("draw(@trade, 2)", &[11, 12, 66, 31], r#"["Baker","Mason"]"#),
        ("@outer.b", &[1, 1, 6], "6"),
        ("maximum(@classes['Fighter'].hit_die)", &[], "10"),
        ("maximum(@trade)", &[], r#""Mason""#),
    ] {
        assert_eq!(with_dice(&rulebook, expression, faces), expected, "{expression}");
    }
    assert_eq!(chance(&rulebook, "@trade == 'Baker'"), "7/30");
    assert_eq!(chance(&rulebook, "@weather == 'Fair'"), "3/4");
    assert_eq!(chance(&rulebook, "@weather == 'Never'"), "0");
}

#[test]
fn a_lookup_with_no_row_is_an_error() {
    for (expression, reason) in
        [("@race[101]", "no row for 101"), ("@modifier[12.5]", "round the key"), ("draw(@trade, 3)", "only 2")]
    {
        let message = fault(TABLES, &Request::new().expression(expression));
        assert!(message.contains(reason), "{message}");
    }
}

#[test]
fn house_rules_change_only_what_they_name() {
    for (rule, question, expected) in [
        ("[change.tables.race.rows]\n76-82 = 'Lizard'", "@race == 'Lizard'", "7/100"),
        ("[change.tables.race.rows]\n40-41 = 'Lizard'", "@race == 'Human'", "39/50"),
        ("[change.tables.trade.rows]\n61 = 'Thief'", "@trade == 'Thief'", "1/31"),
        (
            "[change.tables.classes.rows]\nFighter = { hit_die = '{1d12}' }",
            "@classes['Fighter'].hit_die == 12 and @classes['Fighter'].prime == 'str'",
            "1/12",
        ),
        (
            "[add.tables.classes]\ncolumns = { speed = 12 }\n[change.tables.classes.rows]\nFighter = { speed = 9 }",
            "[@classes[c].speed for c in ['Fighter', 'Magic-User', 'Bard']] == [9, 12, 12]",
            "1/1",
        ),
        ("[add.tables.classes.rows]\nBard = ['cha', 6, 1]", "@classes['Bard'].prime == 'cha'", "1/1"),
        ("[add.tables.other]\nrows = ['Faun']", "@other == 'Faun'", "1/4"),
        ("[add.tables.limit]\nrows = [['Elf', '*', 99]]", "@limit['Elf', 18] == 99", "1/1"),
        ("[change.tables.other]\nremove = ['Centaur']", "@other == '1d8 {plain}'", "1/2"),
        ("[change.tables.weather.weights]\nNever = 2", "@weather == 'Never'", "1/2"),
        ("[change.tables.race]\nroll = 'd120'\nrows = { 101-120 = 'Orc' }", "@race == 'Orc'", "1/6"),
        ("[change.tables.race]\nreplace = true\nroll = 'd2'\nrows = { 1 = 'Orc', 2 = 'Imp' }", "@race == 'Orc'", "1/2"),
    ] {
        assert_eq!(chance(&with_rule(rule).unwrap(), question), expected, "{rule}");
    }
}

#[test]
fn a_typo_is_never_a_rule_that_does_nothing() {
    for (rule, reason) in [
        ("[change.tables.rase.rows]\n1 = 'x'", "did you mean `race`"),
        ("[tables.race]\nrows = ['x']", "already a table"),
        ("[add.tables.classes.rows]\nfighter = [1, 2, 3]", "already has a row"),
        ("[change.tables.classes.rows]\nFigter = [1, 2, 3]", "did you mean `Fighter`"),
        ("[change.tables.classes.rows]\nFighter = { hit_dice = 1 }", "did you mean `hit_die`"),
        ("[change.tables.race.rows]\n101-110 = 'x'", "can never come up"),
        ("[change.tables.trade.rows]\n17-20 = 'x'", "can never come up"),
        ("[change.tables.race]\nroll = 'd120'", "no row for 101-120"),
        ("[change.tables.race]\nroll = 'd20'", "does not fit"),
    ] {
        let message = with_rule(rule).map(drop).expect_err(rule).to_string();
        assert!(message.contains(reason) && message.contains("rule.toml:"), "{message}");
    }
}
