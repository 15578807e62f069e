//! Random expressions and procedures, whose odds must equal a plain listing of every roll and must fit seeded runs.

use std::collections::BTreeMap;

use dashu_ratio::RBig;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rollbook::Request;

use crate::support::{assert_fits_odds, load, results};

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

fn die(sides: i64) -> Odds<i64> {
    (1..=sides).map(|face| (face, RBig::ONE / RBig::from(sides))).collect()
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
    Dice(usize, i64, Vec<&'static str>),
    Binary(&'static str, Box<[Expression; 2]>),
    If(Box<[Expression; 3]>),
    Let(Box<[Expression; 2]>),
    Pool(usize, usize, Box<Expression>),
    Table,
}

const TABLE: &str = "tables.t = { roll = '2d3', reroll = ['4'], rows = { 2 = 0, 3 = '{d2}', '5+' = '{@u}' } }\ntables.u = { rows = [1, 3], weights = [2, 1] }";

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
            Self::Dice(count, sides, modifiers) => format!("{count}d{sides}{}", modifiers.concat()),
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
            Self::Dice(count, sides, modifiers) => {
                let modify = |hands, modifier: &&str| then(&hands, |hand: &Vec<i64>| modified(hand, *sides, modifier));
                then(&modifiers.iter().fold(sequences(vec![die(*sides); *count]), modify), |hand| {
                    certain(hand.iter().sum())
                })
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

fn modified(hand: &[i64], sides: i64, modifier: &str) -> Odds<Vec<i64>> {
    match modifier {
        "dl1" => certain(descending(hand)[..hand.len() - 1].to_vec()),
        "dh1" => certain(descending(hand)[1..].to_vec()),
        "ro<3" => sequences(hand.iter().map(|&face| if face < 3 { die(sides) } else { certain(face) })),
        _ => sequences(
            hand.iter().map(|&face| if face == 1 { given(die(sides), |&face| face != 1) } else { certain(face) }),
        ),
    }
}

fn expression(depth: u32) -> impl Strategy<Value = Expression> {
    let modifiers = prop::collection::vec(prop::sample::select(&["dl1", "dh1", "ro<3", "rr1"][..]), 0..3);
    let dice = (1..3usize, 2..5i64, modifiers).prop_map(|(kept, sides, modifiers)| {
        Expression::Dice(kept + modifiers.iter().filter(|modifier| modifier.starts_with('d')).count(), sides, modifiers)
    });
    let leaf = prop_oneof![1 => (-1..4i64).prop_map(Expression::Number), 3 => (0..9usize).prop_map(Expression::Known), 3 => dice, 1 => Just(Expression::Table)];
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

/// A step's further keys. `#` is its own name, and `$` that of an earlier step.
const KEYS: [&str; 6] = [
    "value = '%'",
    "value = '%', until = '# >= $'",
    "value = '%', require = '# >= $'",
    "value = '%', when = '$ > 2', otherwise = 1",
    "choose = [1, 2, 3, 4], allow = 'option >= $', weight = 'option', start_over = true",
    "start = 0, for = 'k in [1, 2]', next = 'max(#, %)'",
];

/// The odds of a step given the earlier ones. They add up to less than 1 if it can refuse; `None` if it would hang.
fn step_odds(kind: usize, value: &Expression, known: &[i64], other: i64) -> Option<Odds<i64>> {
    let mut rolled = value.odds(known);
    Some(match kind {
        1 => Some(given(rolled, |&own| own >= other)).filter(|odds| !odds.is_empty())?,
        2 => (rolled.retain(|&own, _| own >= other), rolled).1,
        3 if other <= 2 => certain(1),
        4 => given((1..=4).map(|option| (option, RBig::from(option))).collect(), |&option| option >= other),
        5 => then(&sequences([rolled.clone(), rolled]), |pair| certain(pair[0].max(pair[1]).max(0))),
        _ => rolled,
    })
}

fn check(rules: &str, question: &str, expected: Odds<i64>) {
    let (rulebook, request) = (load(rules).unwrap(), Request::new().expression(question));
    let odds = rulebook.job(&request).unwrap().odds().unwrap();
    let counted: Vec<_> =
        odds.outcomes().map(|outcome| (outcome.value().as_i64().unwrap(), outcome.fraction().unwrap())).collect();
    let listed: Vec<_> = expected
        .iter()
        .map(|(&value, chance)| (value, format!("{}/{}", chance.numerator(), chance.denominator())))
        .collect();
    assert_eq!(counted, listed, "{question} in {rules}");
    assert_fits_odds(&results(&rulebook, &request, 1, 1_500), &odds);
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_global_rejects: 10_000, ..Config::default() })]

    #[test]
    fn expressions(expression in expression(2)) {
        check(TABLE, &expression.text(0), expression.odds(&[]));
    }

    #[test]
    fn procedures(steps in prop::collection::vec((0..KEYS.len(), expression(1), 0..9usize), 1..4), question in expression(1)) {
        let (mut written, mut runs) = ("{ name = 'v0', value = 'd4' },".to_owned(), sequences([die(4)]));
        for (count, (kind, value, other)) in (1..).zip(&steps) {
            let keys = KEYS[*kind].replace('#', &format!("v{count}")).replace('$', &format!("v{}", other % count)).replace('%', &value.text(count));
            written += &format!("{{ name = 'v{count}', {keys} }},");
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
