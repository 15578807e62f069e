//! Counting through large procedures: pools that are left unrolled, calls, and the characters that we ship.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rollbook::{Memory, Odds, Request, Rulebook, Value};

use crate::support::{assert_fits_odds, load, results};

fn odds(rulebook: &Rulebook, request: &Request, expression: &str) -> Odds {
    rulebook.job(&request.clone().expression(expression)).unwrap().odds().unwrap()
}

#[track_caller]
fn fractions(odds: &Odds) -> Vec<(Value, String)> {
    odds.outcomes().map(|outcome| (outcome.value().clone(), outcome.fraction().expect("exact odds"))).collect()
}

/// Keys of a step that is left unrolled, and of one with the same odds that has to be listed roll by roll.
const POOLS: [[&str; 2]; 8] = [
    ["value = 'repeat(4, d6)'", "value = '[d6, d6, d6, d6]'"],
    ["value = 'pool(4, 2d3 + d2 - 2)'", "value = 'reverse(sort([2d3 + d2 - 2 for n in range(1, 4)]))'"],
    ["value = 'lowest(repeat(5, d6), 4)'", "value = 'lowest([d6, d6, d6, d6, d6], 4)'"],
    ["value = \"@ways['plain']\"", "value = '[d6, d6, d6, d6]'"],
    ["each = 'k in names()'\nvalue = 'd6'", "value = 'record(names(), [d6, d6, d6, d6])'"],
    ["each = 'k in names()'\nvalue = 'd(5 + len(k))'", "value = 'record(names(), [d6, d6, d6, d7])'"],
    ["value = '{a: d6, b: 2d4 - 1, c: d6, dd: d5}'", "value = 'record(names(), [d6, 2d4 - 1, d6, d5])'"],
    [
        "value = 'if d2 == 1 then repeat(4, d6) else [1, 2, 3, 4]'",
        "value = 'if d2 == 1 then [d6, d6, d6, d6] else [1, 2, 3, 4]'",
    ],
];

const TESTS: [&str; 6] = [
    "",
    "until = 'max(p) >= 5'",
    "until = 'first(p) + early > 4'",
    "reroll_unless = 'len([n for n in values(p) if n >= 4]) >= 2'",
    "require = 'min(p) < early + 2'",
    "until = 'first(p) > d3'",
];

/// Keys of a step that ends in a whole number. `$` is an earlier one, `p` the pool and `r` the same as a record.
const USES: [&str; 30] = [
    "value = 'first(p) + $'",
    "value = 'sum(highest(p, 2)) - min(p)'",
    "value = 'sort(p)[2] * $'",
    "value = 'if covers(p, [5, 3, $]) then 1 else 0'",
    "value = 'if covers([r.a, 3, r.c], [4, 4]) then r.b else 0'",
    "value = 'len(unique(values(p)))'",
    "value = 'if $ in values(p) then 1 else 2'",
    "value = 'if r.a == r.b then 1 else if r.a < r.c then 2 else 3'",
    "value = '@bonus[r.a] + @bonus[r.b]'",
    "value = '@pairs[r.b, r.c]'",
    "value = 'floor(r.a / 2) + ceil(r.b * 1.5) + mod(r.c, 3)'",
    "value = 'if r.a == 3 then 0 else round(12 / (r.a - 3))'",
    "value = 'round(12 / (r.dd - 2 * $))'",
    "value = 'min(r + {a: 1}, {a: 5, b: 2}).a + clamp(r, 2, 4).b'",
    "value = 'halved(r.c) + halved(halved(r.a) + $)'",
    "value = 'len(\"x\" + r.a * 3) + len(join(values(p) - [1, 2]))'",
    "value = 'd(r.b) + sum(repeat(min(r.a, 2), d2))'",
    "value = 'values(p)[min(r.a, 4)] + get({\"2\": 7}, r.b, 0)'",
    "value = 'get(tally(values(p)), 6, 0)'",
    "value = 'if r.a in @bonus then first(sort(values(p), [r.b, 3, 4, 5])) else -r.c'",
    "value = 'd6'\nuntil = '# >= min(r.a, 6)'",
    "value = 'd4'\nrequire = '# + r.b > 4'",
    "choose = 'range(1, 4)'\nallow = 'option <= r.a'\nweight = 'option + r.b'",
    "choose = 'values(p)'\nbest = 'mod(option, 3)'",
    "choose = 'range(0, 9)'\ndefault = 'r.c'",
    "start = 'r.a'\nwhile = '# < 5'\nnext = '# + d2'",
    "value = 'dealt.a - 2 * dealt.c'",
    "value = 'max(dealt) - dealt.b + $'",
    "value = 'swapped.a - swapped.dd'",
    "value = 'r.a'\nwhen = 'r.b > $'\notherwise = 'r.c + 1'",
];

const SHARED: &str = r#"
tables.ways.rows = { plain = "{repeat(4, d6)}" }
tables.bonus.rows = { "2 or less" = -1, 3-4 = 0, "5+" = "{d2}" }
tables.pairs = { match = ["x", "y"], rows = [["1-2", "*", 1], [[3, 5], "4+", 2], ["*", 6, 3], ["*", "*", 4]] }
functions.names.value = "['a', 'b', 'c', 'dd']"
functions.halved = { parameters = ["n"], value = "if n > 3 then floor(n / 2) else n + early" }
[[steps]]
name = "early"
value = "d2"
"#;

const ARRANGED: &str = r#"
[[steps]]
name = "r"
value = "record(names(), values(p))"
[[steps]]
name = "dealt"
arrange = "values(p)"
into = ["a", "b", "c"]
minimums = "{a: 2, c: early + 2}"
prefer = ["b"]
start_over = true
[[steps]]
name = "swapped"
arrange = "r"
swaps = 1
prefer = ["dd"]
[[steps]]
name = "v0"
value = "early"
"#;

proptest! {
    #![proptest_config(Config { cases: 80, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn an_unrolled_pool_has_the_odds_of_a_listed_one(
        pool in prop::sample::select(&POOLS[..]),
        test in prop::sample::select(&TESTS[..]),
        uses in prop::collection::vec(prop::sample::select(&USES[..]), 1..4),
    ) {
        let step = |(number, keys): (usize, &&str)| {
            let keys = keys.replace('#', &format!("v{number}")).replace('$', &format!("v{}", number - 1));
            format!("[[steps]]\nname = 'v{number}'\n{keys}\n")
        };
        let steps: String = (1..).zip(&uses).map(step).collect();
        let request = Request::new().expression(format!("[v1, v{}]", uses.len()));
        let [unrolled, listed] = pool.map(|pool| {
            let rulebook = load(&format!("{SHARED}[[steps]]\nname = 'p'\n{pool}\n{test}\n{ARRANGED}{steps}")).unwrap();
            let odds = rulebook.job(&request).unwrap().odds();
            odds.map(|odds| fractions(&odds)).map_err(|error| error.diagnostics()[0].message().to_owned())
        });
        prop_assert_eq!(unrolled, listed);
    }
}

#[track_caller]
fn assert_exact_and_fitting(procedure: &str, request: &Request, fields: &[&str]) {
    let rulebook = Rulebook::load(procedure).unwrap();
    let runs = results(&rulebook, &request.clone().expression(format!("[{}]", fields.join(", "))), 1, 10_000);
    for (at, field) in fields.iter().enumerate() {
        let part = |run: &Value| if let Value::List(parts) = run { parts[at].clone() } else { Value::Null };
        assert_fits_odds(&runs.iter().map(part).collect::<Vec<_>>(), &odds(&rulebook, request, field));
    }
}

#[test]
fn race_class_and_alignment_are_exact() {
    for procedure in ["adnd/character", "campaign/character"] {
        assert_exact_and_fitting(procedure, &Request::new(), &["race", "class", "alignment"]);
    }
}

#[test]
fn final_scores_and_hit_points_are_exact() {
    for (procedure, race, class) in [
        ("adnd/character", "Human", "Paladin"),
        ("adnd/character", "Half-Elf", "Cleric/Fighter/Magic-User"),
        ("campaign/character", "Halfling", "Fighter"),
        ("adnd/method-v", "Human", "Ranger"),
    ] {
        let request = Request::new().set("race", race).set("class", class);
        assert_exact_and_fitting(procedure, &request, &["abilities.str", "abilities.cha", "hp"]);
    }
    for procedure in ["basic/character", "oriental/character"] {
        assert_exact_and_fitting(procedure, &Request::new(), &["abilities.str", "hp"]);
    }
}

#[test]
fn a_field_of_a_called_procedure_has_the_odds_that_it_has_uncalled() {
    let rules = r#"
        [[steps]]
        name = "hero"
        call = "adnd/character"
        set = { race = "'Dwarf'", class = "'Fighter'" }
        [[steps]]
        name = "band"
        for = "n in range(1, 2)"
        call = "basic/character"
        [[steps]]
        name = "rooms"
        for = "n in range(1, 3)"
        steps = [{ name = "guard", call = "adnd/character" }, { name = "gold", value = "d6" }]
    "#;
    let caller = Rulebook::load_with(&Memory::default().with("rules.toml", rules), "rules.toml", [""; 0]).unwrap();
    let [adnd, basic] = ["adnd/character", "basic/character"].map(|name| Rulebook::load(name).unwrap());
    let (free, dwarf) = (Request::new(), Request::new().set("race", "Dwarf").set("class", "Fighter"));
    for (called, rulebook, request, uncalled) in [
        ("hero.hp", &adnd, &dwarf, "hp"),
        ("[hero.abilities.con, hero.sex]", &adnd, &dwarf, "[abilities.con, sex]"),
        ("band[2].abilities.str", &basic, &free, "abilities.str"),
        ("rooms[1].guard.class", &adnd, &free, "class"),
    ] {
        assert_eq!(fractions(&odds(&caller, &free, called)), fractions(&odds(rulebook, request, uncalled)), "{called}");
    }
    let elves = odds(&caller, &free, "len([member for member in band if member.class == 'Elf'])");
    assert_eq!(elves.of(2).unwrap().fraction().unwrap(), "1/49");
    let error = caller.job(&free.expression("hero.hit_points")).unwrap().odds().unwrap_err();
    assert!(error.to_string().contains("unknown field `hit_points`"), "{error}");
}

#[test]
fn a_call_can_be_set_from_an_unrolled_pool() {
    let rules =
        "steps = [{ name = 'p', value = 'repeat(6, 3d6)' }, { name = 'c', call = 'c.toml', set = { n = 'max(p)' } }]";
    let called = "steps = [{ name = 'n', value = 0 }, { name = 'm', value = 'n + d2' }]";
    let files = Memory::default().with("rules.toml", rules).with("c.toml", called);
    let (rulebook, free) = (Rulebook::load_with(&files, "rules.toml", [""; 0]).unwrap(), Request::new());
    assert_eq!(
        fractions(&odds(&rulebook, &free, "c.m")),
        fractions(&odds(&rulebook, &free, "max(repeat(6, 3d6)) + d2"))
    );
}

#[test]
fn a_requirement_keeps_a_later_step_from_its_fault() {
    let rules = "steps = [{ name = 'a', value = 'd2' }, { name = 'b', value = 'd2', require = 'a + b > 3' }, { name = 'c', value = '6 / (a - 1)' }]";
    assert_eq!(fractions(&odds(&load(rules).unwrap(), &Request::new(), "c")), [(6.into(), "1/1".to_owned())]);
}

#[test]
fn a_block_keeps_only_the_rounds_and_steps_that_are_read() {
    let rules = r#"
        [[steps]]
        name = "gold"
        value = 0
        [[steps]]
        name = "trips"
        for = "n in range(1, 20)"
        steps = [{ name = "find", value = "2d6", add = { gold = "{find}" } }]
    "#;
    let (rulebook, free) = (load(rules).unwrap(), Request::new());
    for (question, dice) in [("gold", "40d6"), ("gold - trips[2].find", "38d6"), ("gold + len(trips)", "40d6 + 20")] {
        assert_eq!(
            fractions(&odds(&rulebook, &free, question)),
            fractions(&odds(&rulebook, &free, dice)),
            "{question}"
        );
    }
}

#[test]
fn a_weighted_choice_of_many_options_is_exact() {
    let rulebook =
        load("steps = [{ name = 'n', choose = 'range(1, 10000)', weight = 'option', allow = 'option != 1' }]").unwrap();
    let odds = odds(&rulebook, &Request::new(), "n");
    assert_eq!(
        (odds.outcomes().len(), odds.of(10_000).unwrap().fraction().unwrap().as_str()),
        (9_999, "10000/50004999")
    );
    assert!(self::odds(&rulebook, &Request::new(), "pick(range(1, 10000)) + 1").is_exact());
}
