//! Exact odds, against answers worked out apart from the program.

use rollbook::{Job, Odds, Request, Rulebook, Value};

use crate::support::{assert_fits, assert_fits_odds, load, results};

const PALADIN: &str = "[17, 13, 12, 9, 9, 6]";

fn of(expression: &str) -> Odds {
    Job::expression(expression).unwrap().odds().unwrap()
}

fn within(rulebook: &Rulebook, request: Request, expression: &str) -> Odds {
    rulebook.job(&request.expression(expression)).unwrap().odds().unwrap()
}

#[track_caller]
fn fraction(odds: &Odds, value: impl Into<Value>) -> String {
    odds.of(value).expect("a possible value").fraction().expect("exact odds")
}

#[test]
fn dice() {
    let ways: Vec<i64> =
        of("4d6kh3").outcomes().map(|outcome| (outcome.probability() * 1296.0).round() as i64).collect();
    assert_eq!(ways, [1, 4, 10, 21, 38, 62, 91, 122, 148, 167, 172, 160, 131, 94, 54, 21]);
    for (dice, mean) in [
        ("9d6kh3", "218071/13824"),
        ("4d6rr1kh3", "8396/625"),
        ("d10ro1", "119/20"),
        ("100d6", "350/1"),
        ("40d[1,2,7]", "400/3"),
    ] {
        assert_eq!(of(dice).mean_fraction().as_deref(), Some(mean), "{dice}");
    }
    assert_eq!(
        fraction(&of("100d6"), 101),
        "25/163329655875017726524172566789514455134285927618238717885767991592374285369344"
    );
    assert_eq!(fraction(&of("2d[1,1000000000]"), 1_000_000_001), "1/2");
    assert!((of("3d6").deviation().unwrap() - 8.75f64.sqrt()).abs() < 1e-12);
}

#[test]
fn pools() {
    assert_eq!(
        fraction(&of("len([s for s in repeat(6, 4d6kh3) if s >= 15]) >= 2"), true),
        "669077853125/1586874322944"
    );
    let covers = "31814462723066275/131621703842267136";
    assert_eq!(fraction(&of(&format!("covers(pool(6, 4d6kh3), {PALADIN})")), true), covers);
    // The long way round, by listing every hand.
    assert_eq!(fraction(&of(&format!("let hand = pool(6, 4d6kh3) in covers(hand, {PALADIN})")), true), covers);
    for (method, percent) in [
        (format!("all([3d6 >= least for least in {PALADIN}])"), 0.094214),
        (format!("covers(pool(6, 4d6kh3), {PALADIN})"), 24.171137),
        (format!("covers(highest(pool(12, 3d6), 6), {PALADIN})"), 18.704210),
        (format!("all([max(repeat(6, 3d6)) >= least for least in {PALADIN}])"), 8.323685),
        (format!("any(repeat(12, all([3d6 >= least for least in {PALADIN}])))"), 1.124734),
    ] {
        let odds = of(&method);
        assert!(odds.is_exact() && (odds.of(true).unwrap().probability() * 100.0 - percent).abs() < 1e-6, "{method}");
    }
}

#[test]
fn fayetteville() {
    let rulebook = Rulebook::load("fayetteville/character").unwrap();
    let (race, score) = (within(&rulebook, Request::new(), "race"), within(&rulebook, Request::new(), "rolled.str"));
    assert_eq!([fraction(&race, "Centaur"), fraction(&race, "Hellmarch Troll Mage")], ["117/20000", "3/10000000"]);
    assert_eq!([18, 19, 21].map(|value| fraction(&score, value)), ["103/23328", "1/7776", "103/5038848"]);
    assert!(race.remainder() == 0.0 && score.remainder() > 0.0 && score.remainder() < 1e-9);
    assert!(within(&rulebook, Request::new(), "abilities.size").is_exact());
    for (expression, odds) in [("race", race), ("@score", score)] {
        assert_fits_odds(&results(&rulebook, &Request::new().expression(expression), 1, 300_000), &odds);
    }
}

#[test]
fn campaign_backgrounds() {
    let rulebook = Rulebook::load("campaign/character").unwrap();
    for human in [Request::new().set("race", "Human"), Request::new().condition("race == 'human'")] {
        let odds = within(&rulebook, human, "background");
        assert_eq!([fraction(&odds, "Military Officer"), fraction(&odds, "Barber")], ["79/1080", "5/1944"]);
    }
    let impossible = Request::new().set("race", "Dwarf").set("class", "Paladin").expression("handedness");
    assert!(rulebook.job(&impossible).unwrap_err().to_string().contains("refuses `Paladin`"));
}

#[test]
fn until_is_local_and_conditions_are_not() {
    let rulebook =
        load("steps = [{ name = 'a', value = 'd2' }, { name = 'b', value = 'd2', until = 'b >= a' }]").unwrap();
    assert_eq!(fraction(&within(&rulebook, Request::new(), "a"), 1), "1/2");
    assert_eq!(fraction(&within(&rulebook, Request::new(), "b"), 1), "1/4");
    assert_eq!(fraction(&within(&rulebook, Request::new(), "a - a"), 0), "1/1");
    assert_eq!(fraction(&within(&rulebook, Request::new().condition("b == 2"), "a"), 1), "1/3");
    let required =
        load("steps = [{ name = 'a', value = 'd2' }, { name = 'b', value = 'd2', require = 'b >= a' }]").unwrap();
    assert_eq!(fraction(&within(&required, Request::new(), "a"), 1), "2/3");
}

#[test]
fn a_tail_is_cut_after_conditioning() {
    let rulebook = load("steps = [{ name = 'a', value = 'd6!' }]").unwrap();
    let odds = within(&rulebook, Request::new().condition("a > 120"), "a");
    assert!(odds.is_exact() && odds.remainder() > 0.0 && odds.remainder() < 1e-9);
    assert!((odds.of(121).unwrap().probability() - 1.0 / 6.0).abs() < 1e-9);
    let total: f64 = odds.outcomes().map(|outcome| outcome.probability()).sum();
    assert!((total + odds.remainder() - 1.0).abs() < 1e-12);
}

#[test]
fn a_row_that_rolls_again_leaves_no_tail() {
    let rulebook = load("[tables.t]\nroll = 'd4'\nrows = { 1 = '{@t}', 2-3 = 'a', 4 = 'b' }").unwrap();
    assert_eq!(fraction(&within(&rulebook, Request::new(), "@t"), "b"), "1/3");
}

#[test]
fn states_merge_and_unread_steps_cost_nothing() {
    let chain: String = (1..=60).map(|n| format!("{{ name = 's{n}', value = 's{} + d6' }},", n - 1)).collect();
    let rulebook = load(&format!(
        "steps = [{{ name = 'huge', value = 'repeat(99, d100)' }}, {{ name = 's0', value = 0 }}, {chain}]"
    ))
    .unwrap();
    assert_eq!(fraction(&within(&rulebook, Request::new(), "s60"), 200), fraction(&of("60d6"), 200));
}

#[test]
fn an_until_on_two_fields_leaves_the_others_apart() {
    let rules =
        "[[steps]]\nname = 's'\neach = 'k in range(1, 9)'\nvalue = 'd10'\nuntil = \"s['1'] == 10 or s['2'] == 10\"";
    let rulebook = load(rules).unwrap();
    assert_eq!(fraction(&within(&rulebook, Request::new(), "s[1]"), 10), "10/19");
    assert_eq!(fraction(&within(&rulebook, Request::new(), "s[1] + s[9] == 20"), true), "1/19");
}

#[test]
fn every_use_of_chance_agrees_with_runs() {
    let rulebook = Rulebook::load(crate::support::root().join("tests/fixtures/seeds/chance.toml")).unwrap();
    for step in [
        "weighted",
        "rerolled",
        "items",
        "again",
        "picky",
        "heavy",
        "tied",
        "dealt",
        "loop",
        "called[1].roll > called[2].roll",
    ] {
        let request = Request::new().expression(step);
        assert_fits_odds(&results(&rulebook, &request, 1, 20_000), &rulebook.job(&request).unwrap().odds().unwrap());
    }
}

#[test]
fn what_cannot_be_counted_is_sampled_and_says_so() {
    let odds = of("len(unique(repeat(23, d365))) < 23");
    let (shared_birthday, samples) = (odds.of(true).unwrap(), odds.samples().unwrap() as usize);
    let (low, high) = shared_birthday.interval().unwrap();
    assert!(
        !odds.is_exact()
            && shared_birthday.fraction().is_none()
            && low < shared_birthday.probability()
            && high - low < 0.01
    );
    assert_fits("birthdays", (shared_birthday.probability() * samples as f64) as usize, samples, 0.507_297);
}

#[test]
fn a_fault_on_any_path_is_reported() {
    let error = Job::expression("1 / (d1000 - 1000)").unwrap().odds().unwrap_err();
    assert!(error.to_string().contains("division by zero"));
}

#[test]
fn no_estimate_rests_on_fewer_than_a_thousand_runs() {
    let mut told = Vec::new();
    let odds = Job::expression("66323d4!").unwrap().odds_with_progress(|done| told.push(done)).unwrap();
    assert_eq!(odds.samples(), Some(1_000));
    assert!(told.len() > 100 && told.is_sorted() && told[told.len() - 1] > 0.99, "{told:?}");
    // Each run is charged most of what one may take, though it is quickly done.
    let rules = "[[steps]]\nname = 'deck'\nvalue = 'range(1, 400000)'\n[[steps]]\nname = 'n'\nvalue = 'd1000000000  + len([k for k in range(1, 200) if deck == deck])'";
    let error = load(rules).unwrap().job(&Request::new().expression("n")).unwrap().odds().unwrap_err();
    assert!(error.to_string().contains("neither counted nor estimated"), "{error}");
}

#[test]
fn a_huge_die_against_a_number_is_exact() {
    for (test, chance) in
        [("== 1", "1/1000000000"), ("> 250000000", "3/4"), ("<= 0 or d2 == 1", "1/2"), ("!= -5", "1/1")]
    {
        assert_eq!(fraction(&of(&format!("d1000000000 {test}")), true), chance, "{test}");
    }
}
