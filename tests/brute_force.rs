//! Random expressions and procedures, whose odds must equal a plain listing of every roll and must fit seeded runs.

use std::collections::BTreeMap;

use dashu_ratio::RBig;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rollbook::{Memory, Request, Rulebook};

use crate::support::{assert_fits_odds, results};

type Odds<T> = BTreeMap<T, RBig>;

fn certain<T: Ord>(outcome: T) -> Odds<T> {
    Odds::from([(outcome, RBig::ONE)])
}

fn then<T, U: Ord>(odds: &Odds<T>, next: impl Fn(&T) -> Odds<U>) -> Odds<U> {
    let mut all = Odds::new();
    for (outcome, chance) in odds {
        next(outcome).into_iter().for_each(|(next, further)| *all.entry(next).or_default() += further * chance);
    }
    all
}

/// Empty if nothing passes.
fn given<T: Ord>(mut odds: Odds<T>, passes: impl Fn(&T) -> bool) -> Odds<T> {
    odds.retain(|outcome, _| passes(outcome));
    let total = odds.values().fold(RBig::ZERO, |total, chance| total + chance);
    odds.into_iter().map(|(outcome, chance)| (outcome, chance / &total)).collect()
}

fn even(faces: &[i64]) -> Odds<i64> {
    let sides: Odds<usize> = (0..faces.len()).map(|side| (side, RBig::ONE / RBig::from(faces.len()))).collect();
    then(&sides, |&side| certain(faces[side]))
}

fn die(sides: i64) -> Odds<i64> {
    even(&Vec::from_iter(1..=sides))
}

/// Every sequence of one outcome from each.
fn sequences(parts: impl IntoIterator<Item = Odds<i64>>) -> Odds<Vec<i64>> {
    let extend =
        |so_far, part| then(&so_far, |list: &Vec<i64>| then(&part, |&last| certain([list, &[last][..]].concat())));
    parts.into_iter().fold(certain(Vec::new()), extend)
}

fn descending(list: &[i64]) -> Vec<i64> {
    let mut list = list.to_vec();
    list.sort_by_key(|&number| -number);
    list
}

#[derive(Clone, Debug)]
enum Expression {
    Number(i64),
    /// One of the values in scope, by its index modulo their number.
    Known(usize),
    Dice(usize, Die, Vec<&'static str>),
    Binary(&'static str, Box<[Expression; 2]>),
    If(Box<[Expression; 3]>),
    Let(Box<[Expression; 2]>),
    Pool(usize, usize, Box<Expression>),
    Table,
}

const TABLE: &str = "tables.t = { roll = '2d3', reroll = ['4'], rows = { 2 = 0, 3 = '{d2}', '5+' = '{@u}' } }\ntables.u = { rows = [1, 3], weights = [2, 1] }";

/// As it is written after the `d`, with its faces.
type Die = (&'static str, &'static [i64]);

const DICE: [Die; 6] = [
    ("2", &[1, 2]),
    ("3", &[1, 2, 3]),
    ("4", &[1, 2, 3, 4]),
    ("F", &[-1, 0, 1]),
    ("[3,1,3]", &[3, 1, 3]),
    ("[0,4,-1,0]", &[0, 4, -1, 0]),
];

const MODIFIERS: [&str; 9] = ["dl1", "dh1", "kh1", "kl1", "kh2", "kl2", "ro<3", "rr1", "!"];

/// Exploding dice are written with this ceiling on their total, so that their outcomes can be listed.
const CEILING: i64 = 5;

type Question = (&'static str, fn(&[i64]) -> i64);

const POOLS: [Question; 10] = [
    ("sum(repeat(#))", |list| list.iter().sum()),
    ("max(pool(#))", |list| descending(list)[0]),
    ("min(highest(repeat(#), 2))", |list| descending(list)[1]),
    ("sum(lowest(pool(#), 2))", |list| descending(list).iter().rev().take(2).sum()),
    ("repeat(#)[1]", |list| list[0]),
    ("pool(#)[2]", |list| descending(list)[1]),
    ("len([x for x in repeat(#) if x > 1])", |list| list.iter().filter(|&&x| x > 1).count() as i64),
    ("(if covers(pool(#), [2, 3]) then 1 else 0)", |list| {
        i64::from(descending(list)[0] >= 3 && descending(list)[1] >= 2)
    }),
    ("(if all([x > 1 for x in pool(#)]) then 1 else 0)", |list| i64::from(list.iter().all(|&x| x > 1))),
    ("max([-x for x in repeat(#)])", |list| list.iter().map(|x| -x).max().unwrap()),
];

impl Expression {
    fn text(&self, known: usize) -> String {
        match self {
            Self::Number(number) => format!("({number})"),
            Self::Known(index) => {
                if known == 0 {
                    "0".into()
                } else {
                    format!("v{}", index % known)
                }
            }
            Self::Dice(count, (die, _), modifiers) => {
                let term = format!("{count}d{die}{}", modifiers.concat());
                if modifiers.contains(&"!") { format!("min({term}, {CEILING})") } else { term }
            }
            Self::Binary("max", parts) => format!("max({}, {})", parts[0].text(known), parts[1].text(known)),
            Self::Binary("sum", parts) => format!("sum([{}, {}])", parts[0].text(known), parts[1].text(known)),
            Self::Binary(operator, parts) => format!("({} {operator} {})", parts[0].text(known), parts[1].text(known)),
            Self::If(parts) => {
                format!("(if {} > 2 then {} else {})", parts[0].text(known), parts[1].text(known), parts[2].text(known))
            }
            Self::Let(parts) => format!("(let v{known} = {} in {})", parts[0].text(known), parts[1].text(known + 1)),
            Self::Pool(question, count, item) => {
                POOLS[*question].0.replace('#', &format!("{count}, {}", item.text(known)))
            }
            Self::Table => "@t".into(),
        }
    }

    fn odds(&self, known: &[i64]) -> Odds<i64> {
        match self {
            Self::Number(number) => certain(*number),
            Self::Known(index) => certain(known.get(index % known.len().max(1)).copied().unwrap_or(0)),
            Self::Dice(count, (_, faces), modifiers) => {
                let modify = |hands, modifier: &&str| then(&hands, |hand: &Vec<i64>| modified(hand, faces, modifier));
                let ceiling = if modifiers.contains(&"!") { CEILING } else { i64::MAX };
                let hands = then(&sequences(vec![even(faces); *count]), |hand| certain(descending(hand)));
                then(&modifiers.iter().fold(hands, modify), |hand| certain(ceiling.min(hand.iter().sum())))
            }
            Self::Binary(operator, parts) => then(&sequences(parts.iter().map(|part| part.odds(known))), |pair| {
                certain(match *operator {
                    "-" => pair[0] - pair[1],
                    "*" => pair[0] * pair[1],
                    "max" => pair[0].max(pair[1]),
                    _ => pair[0] + pair[1],
                })
            }),
            Self::If(parts) => then(&parts[0].odds(known), |&tested| parts[if tested > 2 { 1 } else { 2 }].odds(known)),
            Self::Let(parts) => then(&parts[0].odds(known), |&named| parts[1].odds(&[known, &[named]].concat())),
            Self::Pool(question, count, item) => {
                then(&sequences(vec![item.odds(known); *count]), |list| certain(POOLS[*question].1(list)))
            }
            Self::Table => then(&given(sequences([die(3), die(3)]), |dice| dice[0] + dice[1] != 4), |dice| {
                match dice[0] + dice[1] {
                    2 => certain(0),
                    3 => die(2),
                    _ => then(&die(3), |&face| certain(if face < 3 { 1 } else { 3 })),
                }
            }),
        }
    }
}

/// Hands are kept highest first.
fn modified(hand: &[i64], faces: &[i64], modifier: &str) -> Odds<Vec<i64>> {
    let changed = |&face: &i64| match modifier {
        "ro<3" if face < 3 => even(faces),
        "rr1" if face == 1 => given(even(faces), |&face| face != 1),
        "!" => exploded(face, face, faces),
        _ => certain(face),
    };
    let number = || modifier[2..].parse::<usize>().unwrap();
    match modifier.get(..2) {
        Some("dl") => certain(hand[..hand.len() - number()].to_vec()),
        Some("dh") => certain(hand[number()..].to_vec()),
        Some("kh") => certain(hand[..number()].to_vec()),
        Some("kl") => certain(hand[hand.len() - number()..].to_vec()),
        _ => then(&sequences(hand.iter().map(changed)), |hand| certain(descending(hand))),
    }
}

/// A die is followed until no face of -1, its own or another die's, could bring the total back under the ceiling.
fn exploded(total: i64, last: i64, faces: &[i64]) -> Odds<i64> {
    if Some(&last) != faces.iter().max() || total >= CEILING + 2 {
        return certain(total);
    }
    then(&even(faces), |&face| exploded(total + face, face, faces))
}

/// Enough dice for each modifier to drop one, with one or two left.
fn dice() -> impl Strategy<Value = Expression> {
    let modifiers = prop::collection::vec(prop::sample::select(&MODIFIERS[..]), 0..3);
    (1..3usize, prop::sample::select(&DICE[..]), modifiers).prop_map(|(kept, die, mut modifiers)| {
        // `!!` is refused, and after keeping one die there is none to drop.
        modifiers.dedup_by(|second, first| [*first, *second] == ["!"; 2]);
        if modifiers.first().is_some_and(|first| first.starts_with('k') && first.ends_with('1')) {
            modifiers.retain(|modifier| !["dl1", "dh1", "kh2", "kl2"].contains(modifier));
        }
        let needed = |after: usize, modifier: &&str| match modifier.as_bytes() {
            [b'k', _, number] => usize::from(number - b'0') + 1,
            [b'd', ..] => after + 1,
            _ => after,
        };
        Expression::Dice(modifiers.iter().rev().fold(kept, needed), die, modifiers)
    })
}

fn expression(depth: u32) -> impl Strategy<Value = Expression> {
    let leaf = prop_oneof![1 => (-1..4i64).prop_map(Expression::Number), 3 => (0..9usize).prop_map(Expression::Known), 4 => dice(), 1 => Just(Expression::Table)];
    leaf.prop_recursive(depth, 8, 3, |inner| {
        let two = || prop::array::uniform2(inner.clone()).prop_map(Box::new);
        prop_oneof![
            (prop::sample::select(&["+", "-", "*", "max", "sum"][..]), two())
                .prop_map(|(operator, parts)| Expression::Binary(operator, parts)),
            prop::array::uniform3(inner.clone()).prop_map(|parts| Expression::If(Box::new(parts))),
            two().prop_map(Expression::Let),
            (0..POOLS.len(), 2..4usize, inner.clone()).prop_map(|(question, count, item)| Expression::Pool(
                question,
                count,
                Box::new(item)
            )),
        ]
    })
}

/// Steps that end in a number. `#` is its name, `$` that of an earlier step, and `%` an expression.
const STEPS: [&str; 10] = [
    "{ name = '#', value = '%' }",
    "{ name = '#', value = '%', until = '# >= $' }",
    "{ name = '#', value = '%', require = '# >= $' }",
    "{ name = '#', value = '%', when = '$ > 2', otherwise = 1 }",
    "{ name = '#', choose = [1, 2, 3, 4], allow = 'option >= $', weight = 'option', start_over = true }",
    "{ name = '#', start = 0, for = 'k in [1, 2]', next = 'max(#, %)' }",
    r#"{ name = '#_', each = "k in ['a', 'b']", value = '%' }, { name = '#', value = '#_.a - 2 * #_.b' }"#,
    r#"{ name = '#_', each = "k in ['a', 'b']", value = '%', until = '#_.a >= #_.b' }, { name = '#', value = '#_.a - 2 * #_.b' }"#,
    "{ name = '#_', arrange = '[%, d3, 2]', into = ['a', 'b', 'c'], minimums = '{a: $, c: 1}', prefer = ['b'], start_over = true },
     { name = '#', value = '#_.a - 2 * #_.b' }",
    "{ name = '#_', call = 'called.toml', set = { least = 'min(%, 4)' } }, { name = '#', value = '#_.first - 2 * #_.second' }",
];

const CALLED: &str = "steps = [
    { name = 'least', value = 0 },
    { name = 'first', value = 'd3' },
    { name = 'second', value = 'd2', require = 'first + second >= least' },
]";

/// `b` takes the highest number that leaves the minimums within reach, then `a` and `c` do in either order.
fn arranged(numbers: &[i64], least: i64) -> Odds<i64> {
    let orders = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
    let legal = orders.map(|order| order.map(|at| numbers[at])).into_iter().filter(|&[a, _, c]| a >= least && c >= 1);
    then(&die(2), |&order| {
        let best = legal.clone().max_by_key(|&[a, b, c]| (b, if order == 1 { a } else { c }));
        best.map_or_else(Odds::new, |[a, b, _]| certain(a - 2 * b))
    })
}

/// The odds of a step given the earlier ones. They add up to less than 1 if it can refuse; `None` if it would hang.
fn step_odds(kind: usize, value: &Expression, known: &[i64], other: i64) -> Option<Odds<i64>> {
    let mut rolled = value.odds(known);
    let combined = |pairs: Odds<Vec<i64>>| then(&pairs, |pair| certain(pair[0] - 2 * pair[1]));
    Some(match kind {
        1 => Some(given(rolled, |&own| own >= other)).filter(|odds| !odds.is_empty())?,
        2 => (rolled.retain(|&own, _| own >= other), rolled).1,
        3 if other <= 2 => certain(1),
        4 => given((1..=4).map(|option| (option, RBig::from(option))).collect(), |&option| option >= other),
        5 => then(&sequences([rolled.clone(), rolled]), |pair| certain(pair[0].max(pair[1]).max(0))),
        6 => combined(sequences([rolled.clone(), rolled])),
        7 => combined(given(sequences([rolled.clone(), rolled]), |pair| pair[0] >= pair[1])),
        8 => then(&sequences([rolled, die(3), certain(2)]), |numbers| arranged(numbers, other)),
        9 => then(&rolled, |&least| {
            combined(given(sequences([die(3), die(2)]), |pair| pair[0] + pair[1] >= least.min(4)))
        }),
        _ => rolled,
    })
}

fn check(rules: &str, question: &str, expected: Odds<i64>) {
    let files = Memory::default().with("rules.toml", rules).with("called.toml", CALLED);
    let (rulebook, request) =
        (Rulebook::load_with(&files, "rules.toml", [""; 0]).unwrap(), Request::new().expression(question));
    let odds = rulebook.job(&request).unwrap().odds().unwrap();
    let counted = odds.outcomes().map(|outcome| outcome.value().as_i64().unwrap());
    assert!(counted.eq(expected.keys().copied()), "{question} in {rules}");
    for (outcome, chance) in odds.outcomes().zip(expected.values()) {
        // Only exploding dice may have a tail cut off.
        if odds.remainder() > 0.0 && (question.contains('!') || rules.contains('!')) {
            assert!((outcome.probability() - chance.to_f64().value()).abs() < 2e-9, "{question} in {rules}");
        } else {
            let listed = format!("{}/{}", chance.numerator(), chance.denominator());
            assert_eq!(outcome.fraction(), Some(listed), "{question} in {rules}");
        }
    }
    assert_fits_odds(&results(&rulebook, &request, 1, 1_500), &odds);
}

#[test]
fn successes() {
    type Test = (&'static str, fn(&i64) -> bool);
    let tests: [Test; 5] = [
        (">=3", |&face| face >= 3),
        (">1", |&face| face > 1),
        ("<=0", |&face| face <= 0),
        ("<3", |&face| face < 3),
        ("=3", |&face| face == 3),
    ];
    let chains: [&[&str]; 8] =
        [&[], &["kh2"], &["kl2"], &["dl1", "dh1"], &["rr1"], &["!"], &["!", "kl2"], &["kh2", "ro<3"]];
    for ((die, faces), modifiers) in [DICE[2], DICE[5]].into_iter().flat_map(|die| chains.map(|chain| (die, chain))) {
        let modify = |hands, modifier: &&str| then(&hands, |hand: &Vec<i64>| modified(hand, faces, modifier));
        let hands = then(&sequences(vec![even(faces); 3]), |hand| certain(descending(hand)));
        let hands = modifiers.iter().fold(hands, modify);
        for (test, succeeds) in tests {
            let expected = then(&hands, |hand| certain(hand.iter().copied().filter(succeeds).count() as i64));
            check("", &format!("3d{die}{}cs{test}", modifiers.concat()), expected);
        }
    }
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_global_rejects: 10_000, ..Config::default() })]

    #[test]
    fn expressions(expression in expression(2)) {
        check(TABLE, &expression.text(0), expression.odds(&[]));
    }

    /// Loading lists a die's totals as runs of numbers, so that a huge die costs nothing, and must agree with the count.
    #[test]
    fn a_table_needs_a_row_for_just_the_totals_that_have_odds(dice in dice()) {
        let (roll, totals) = (dice.text(0), Vec::from_iter(dice.odds(&[]).into_keys()));
        prop_assume!(!roll.contains('!') && totals.len() > 1);
        let loads = |totals: &[i64]| {
            let rows: String = totals.iter().map(|total| format!("'{total}' = 'row {total}'\n")).collect();
            let rules = format!("steps = [{{ name = 's', value = '@t' }}]\n[tables.t]\nroll = '{roll}'\n[tables.t.rows]\n{rows}");
            crate::support::load(&rules).is_ok()
        };
        prop_assert!(loads(&totals) && !loads(&totals[1..]) && !loads(&totals[..totals.len() - 1]), "{roll}");
    }

    #[test]
    fn procedures(steps in prop::collection::vec((0..STEPS.len(), expression(1), 0..9usize), 1..4), question in expression(1)) {
        let (mut written, mut runs) = ("{ name = 'v0', value = 'd4' },".to_owned(), sequences([die(4)]));
        for (count, (kind, value, other)) in (1..).zip(&steps) {
            written += &STEPS[*kind].replace('#', &format!("v{count}")).replace('$', &format!("v{}", other % count)).replace('%', &value.text(count));
            written += ",";
            let next = |known: &Vec<i64>| step_odds(*kind, value, known, known[other % count]);
            prop_assume!(runs.keys().all(|known| next(known).is_some()));
            runs = then(&runs, |known| then(&next(known).unwrap(), |&own| certain([known, &[own][..]].concat())));
            prop_assume!(runs.len() < 400);
        }
        prop_assume!(runs.values().map(|chance| chance.to_f64().value()).sum::<f64>() > 0.02);
        let expected = then(&given(runs, |_| true), |known| question.odds(known));
        check(&format!("{TABLE}\nsteps = [{written}]"), &question.text(steps.len() + 1), expected);
    }
}
