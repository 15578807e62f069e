//! The bundled procedures in bulk, against rules typed here from the books and not read from `tables/`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use rollbook::{Request, Rulebook, Value};

use crate::support::{assert_fits, assert_fits_odds, results};

/// Of each procedure. `.ci/run` asks for ten times as many, which takes minutes.
static RUNS: LazyLock<u64> = LazyLock::new(|| std::env::var("RUNS").map_or(10_000, |runs| runs.parse().unwrap()));
const ABILITIES: [&str; 6] = ["str", "int", "wis", "dex", "con", "cha"];

/// A result, read by paths such as `abilities.str`.
#[derive(Clone, Copy)]
struct Made<'v>(&'v Value);

impl<'v> Made<'v> {
    fn at(self, path: &str) -> &'v Value {
        path.split('.').fold(self.0, |value, name| value.get(name).unwrap_or_else(|| panic!("no {path} in {}", self.0)))
    }

    fn number(self, path: &str) -> i64 {
        self.at(path).as_i64().unwrap_or_else(|| panic!("{path} in {}", self.0))
    }

    fn amount(self, path: &str) -> f64 {
        self.at(path).as_number().unwrap().to_f64()
    }

    fn text(self, path: &str) -> &'v str {
        self.at(path).as_str().unwrap_or_default()
    }

    fn list(self, path: &str) -> &'v [Value] {
        if let Value::List(items) = self.at(path) { items } else { panic!("{path} in {}", self.0) }
    }

    fn texts(self, path: &str) -> impl Iterator<Item = &'v str> + Clone + use<'v> {
        self.list(path).iter().filter_map(Value::as_str)
    }

    fn carries(self, words: &str) -> bool {
        self.texts("equipment").any(|item| item.contains(words))
    }

    fn scores(self, record: &str) -> [i64; 6] {
        ABILITIES.map(|ability| Made(self.at(record)).number(ability))
    }

    #[track_caller]
    fn must(self, holds: bool) {
        assert!(holds, "{}", self.0);
    }
}

/// Checks each result, and gives how often each value of some fields came up.
fn survey(
    rulebook: &Rulebook,
    request: Request,
    runs: u64,
    fields: &[&str],
    check: impl Fn(Made),
) -> Vec<BTreeMap<String, usize>> {
    let job = rulebook.job(&request).unwrap();
    let (mut runner, mut seen) = (job.runner(11), vec![BTreeMap::new(); fields.len()]);
    for item in 0..runs {
        let made = runner.run(item).unwrap().to_value();
        check(Made(&made));
        fields
            .iter()
            .zip(&mut seen)
            .for_each(|(field, seen)| *seen.entry(Made(&made).text(field).to_owned()).or_default() += 1);
    }
    seen
}

fn load(name: &str) -> Rulebook {
    Rulebook::load(name).unwrap()
}

fn within(scores: [i64; 6], least: [i64; 6], most: [i64; 6]) -> bool {
    (0..6).all(|at| (least[at]..=most[at]).contains(&scores[at]))
}

fn class_minimums(class: &str) -> [i64; 6] {
    match class {
        "Paladin" => [12, 9, 13, 6, 9, 17],
        "Cleric" => [6, 6, 9, 6, 6, 6],
        "Druid" => [6, 6, 12, 6, 6, 15],
        "Fighter" => [9, 3, 6, 6, 7, 6],
        "Ranger" => [13, 13, 14, 6, 14, 6],
        "Magic-User" => [3, 9, 6, 6, 6, 6],
        "Illusionist" => [6, 15, 6, 16, 3, 6],
        "Thief" => [6, 6, 3, 9, 6, 6],
        "Assassin" => [12, 11, 6, 12, 6, 3],
        "Monk" => [15, 6, 15, 15, 11, 6],
        "Cavalier" => [15, 10, 10, 15, 15, 3],
        "Barbarian" => [15, 3, 3, 14, 15, 3],
        _ => panic!("{class}"),
    }
}

/// The least and the most, and a woman's most Strength. Age can take Wisdom past 18.
fn race_limits(race: &str) -> ([i64; 6], [i64; 6], i64) {
    match race {
        "Dwarf" => ([8, 3, 3, 3, 12, 3], [18, 18, 25, 17, 19, 16], 17),
        "Elf" => ([3, 8, 3, 7, 6, 8], [18, 18, 25, 19, 18, 18], 16),
        "Gnome" => ([6, 7, 3, 3, 8, 3], [18, 18, 25, 18, 18, 18], 15),
        "Half-Elf" => ([3, 4, 3, 6, 6, 3], [18, 18, 25, 18, 18, 18], 17),
        "Halfling" => ([6, 6, 3, 8, 10, 3], [17, 18, 17, 18, 19, 18], 14),
        "Half-Orc" => ([6, 3, 3, 3, 13, 3], [18, 17, 14, 17, 19, 12], 18),
        _ => ([3; 6], [18, 18, 25, 18, 18, 18], 18),
    }
}

/// None for no limit. A class that the race may not follow is a failure.
fn level_limit(made: Made, class: &str) -> Option<i64> {
    let [strength, intelligence, _, dexterity, ..] = made.scores("abilities");
    let by = |score: i64, base: i64| Some(base + (score - 16).clamp(0, 2));
    match (made.text("race"), class) {
        ("Human", _) | ("Half-Elf", "Druid") | ("Half-Orc", "Assassin") => None,
        ("Half-Orc", "Thief") => by(dexterity, 6),
        (_, "Thief") => None,
        ("Dwarf", "Fighter") => by(strength, 7),
        ("Elf", "Fighter") => by(strength, 5),
        ("Gnome", "Fighter") => Some(if strength >= 18 { 6 } else { 5 }),
        ("Half-Elf", "Fighter" | "Ranger") => by(strength, 6),
        ("Halfling", "Fighter") => by(if made.text("subrace") == "Tallfellow" { strength } else { 3 }, 4),
        ("Elf", "Magic-User") => by(intelligence, 9),
        ("Half-Elf", "Magic-User") => by(intelligence, 6),
        ("Gnome", "Illusionist") => {
            by(if intelligence.min(dexterity) >= 17 { intelligence.max(dexterity) } else { 3 }, 5)
        }
        ("Half-Orc", "Fighter") | ("Elf", "Assassin") => Some(10),
        ("Half-Elf", "Cleric") => Some(5),
        ("Half-Orc", "Cleric") => Some(4),
        ("Dwarf", "Assassin") => Some(9),
        ("Gnome", "Assassin") => Some(8),
        ("Half-Elf", "Assassin") => Some(11),
        closed => panic!("{closed:?}"),
    }
}

fn check_race(made: Made) {
    let (least, most, female_strength) = race_limits(made.text("race"));
    made.must(within(made.scores("abilities"), least, most));
    made.must(made.text("sex") == "Male" || made.number("abilities.str") <= female_strength);
    made.must(made.number("hp") >= 1);
}

fn check_adventurer(made: Made) {
    check_race(made);
    let alignment = made.text("alignment");
    for class in made.texts("classes") {
        made.must(within(made.scores("abilities"), class_minimums(class), [25; 6]));
        let limit = level_limit(made, class);
        made.must(
            Made(made.at("level_limits")).at(class).as_i64() == limit || matches!(class, "Druid" | "Assassin" | "Monk"),
        );
        made.must(limit.is_none_or(|limit| Made(made.at("levels")).number(class) <= limit));
        made.must(match class {
            "Paladin" => alignment == "Lawful Good",
            "Ranger" | "Cavalier" => alignment.ends_with("Good"),
            "Assassin" => alignment.ends_with("Evil"),
            "Monk" => alignment.starts_with("Lawful"),
            "Barbarian" => !alignment.starts_with("Lawful"),
            "Druid" => alignment == "Neutral",
            "Cleric" => alignment != "Neutral" && made.carries("Holy Symbol"),
            "Thief" => {
                !matches!(alignment, "Lawful Good" | "Chaotic Good")
                    && (made.carries("Picks") || made.number("starting_gold") <= 30)
            }
            _ => true,
        });
    }
    made.must((0.0..=made.amount("starting_gold")).contains(&made.amount("gold")));
    made.must(made.number("max_age") > made.number("age") && made.number("movement") >= 3);
    made.must(
        !made.list("weapons").is_empty()
            && (!made.carries(" Bow") || made.carries("Arrows"))
            && (!made.carries("Crossbow") || made.carries("Bolts")),
    );
}

fn check_new_adventurer(made: Made) {
    check_adventurer(made);
    made.must(made.carries("Rations"));
    made.must(made.texts("weapons").all(|weapon| made.texts("proficiencies").any(|known| known == weapon)));
}

#[test]
fn adnd_characters_are_legal_and_of_every_kind() {
    let rulebook = load("adnd/character");
    let seen = survey(&rulebook, Request::new(), *RUNS, &["race", "class"], check_new_adventurer);
    // Ten classes and thirteen combinations.
    assert_eq!([seen[0].len(), seen[1].len()], [7, 23]);
    for (name, value) in
        [("method", "II"), ("method", "III"), ("method", "IV"), ("method", "3d6"), ("level", "12"), ("age", "70")]
    {
        survey(&rulebook, Request::new().set(name, value), *RUNS / 20, &[], check_new_adventurer);
    }
    let paladins = survey(
        &rulebook,
        Request::new().set("class", "Paladin").set("method", "3d6"),
        20,
        &["class"],
        check_new_adventurer,
    );
    assert_eq!(paladins[0]["Paladin"], 20);
}

#[test]
fn the_purse_pays_for_the_equipment() {
    let request = Request::new().expression("starting_gold - gold == sum([price(item) for item in equipment])");
    assert!(
        results(&load("adnd/character"), &request, 1, *RUNS / 10).iter().all(|balanced| *balanced == Value::Bool(true))
    );
}

#[test]
fn campaign_characters_are_legal_and_their_backgrounds_fit_the_odds() {
    let rulebook = load("campaign/character");
    survey(&rulebook, Request::new(), *RUNS, &[], |made| {
        check_new_adventurer(made);
        made.must(made.list("scores").iter().filter(|score| score.as_i64() > Some(14)).count() >= 2);
        let Value::Record(skills) = made.at("skills") else { panic!("{}", made.0) };
        made.must(skills.len() <= 2 && skills.iter().all(|(_, points)| (5..=8).contains(&points.as_i64().unwrap())));
        made.must(match made.text("race") {
            "Human" | "Half-Elf" => true,
            "Half-Orc" => made.text("social_class") == "Indigent",
            race => made.text("social_class") == race && made.text("background") == race,
        });
    });
    let human = Request::new().set("race", "Human").expression("background");
    assert_fits_odds(&results(&rulebook, &human, 1, *RUNS), &rulebook.job(&human).unwrap().odds().unwrap());
}

/// The chance of each total of the best three of some dice.
fn best_three(dice: usize) -> [f64; 19] {
    let mut hands = BTreeMap::from([([0; 3], 1.0)]);
    for _ in 0..dice {
        let mut next = BTreeMap::new();
        for ((hand, chance), face) in hands.iter().flat_map(|hand| (1..=6).map(move |face| (hand, face))) {
            let mut four = [hand[0], hand[1], hand[2], face];
            four.sort_unstable();
            *next.entry([four[1], four[2], four[3]]).or_default() += chance / 6.0;
        }
        hands = next;
    }
    let mut totals = [0.0; 19];
    hands.into_iter().for_each(|(hand, chance)| totals[hand.iter().sum::<usize>()] += chance);
    totals
}

#[test]
fn method_v_is_legal_and_fits_its_odds_for_every_class() {
    let rulebook = load("adnd/method-v");
    let seen = survey(&rulebook, Request::new(), *RUNS, &["class"], |made| {
        check_new_adventurer(made);
        made.must(made.text("class") != "Barbarian" || made.number("movement") == 15);
        made.must(made.text("class") != "Cavalier" || made.text("armor") != "None");
    });
    assert_eq!(seen[0].len(), 12);
    for (class, dice) in [
        ("Cavalier", [8, 6, 4, 7, 9, 3, 5, 4]),
        ("Paladin", [7, 5, 8, 3, 6, 9, 4, 4]),
        ("Cleric", [7, 4, 9, 5, 8, 6, 3, 4]),
        ("Druid", [7, 4, 8, 5, 6, 9, 3, 7]),
        ("Fighter", [9, 3, 5, 7, 8, 6, 4, 4]),
        ("Barbarian", [9, 3, 5, 7, 8, 6, 4, 7]),
        ("Ranger", [7, 6, 8, 5, 9, 4, 3, 8]),
        ("Magic-User", [4, 9, 7, 8, 6, 5, 3, 4]),
        ("Illusionist", [3, 8, 7, 9, 5, 6, 4, 4]),
        ("Thief", [6, 5, 3, 9, 7, 4, 8, 7]),
        ("Assassin", [6, 7, 4, 9, 8, 3, 5, 7]),
        ("Monk", [7, 5, 9, 8, 6, 4, 3, 6]),
    ] {
        let request = Request::new().set("class", class);
        let runs = results(&rulebook, &request.clone().expression("rolled"), 1, 5_000);
        for (at, ability) in ABILITIES.into_iter().chain(["com", "per"]).enumerate() {
            let (least, most) = (
                *class_minimums(class).get(at).unwrap_or(&3),
                if (class, ability) == ("Barbarian", "wis") { 16 } else { 18 },
            );
            let odds = rulebook.job(&request.clone().expression(format!("rolled.{ability}"))).unwrap().odds().unwrap();
            for score in 3..=18 {
                let chance: f64 = (0..)
                    .zip(best_three(dice[at]))
                    .filter(|&(total, _)| least.max(total).min(most) == score)
                    .map(|(_, chance)| chance)
                    .sum();
                assert!(
                    odds.is_exact()
                        && (odds.of(score).map_or(0.0, |outcome| outcome.probability()) - chance).abs() < 1e-12,
                    "{class} {ability} {score}"
                );
                assert_fits(
                    class,
                    runs.iter().filter(|run| Made(run).number(ability) == score).count(),
                    runs.len(),
                    chance,
                );
            }
        }
    }
}

#[test]
fn npcs_are_legal() {
    let rulebook = load("adnd/npc");
    survey(&rulebook, Request::new(), *RUNS, &[], |made| {
        check_race(made);
        made.must(made.text("kind") == "Special" || within(made.scores("rolled"), [6; 6], [15; 6]));
        made.must(!made.list("weapons").is_empty() && (1..100).contains(&made.number("morale")));
    });
    let wizards = Request::new().set("class", "Magic-User").set("level", "12");
    survey(&rulebook, wizards, *RUNS / 50, &[], |made| made.must(made.number("abilities.int") >= 16));
    survey(&rulebook, Request::new().set("kind", "Special"), *RUNS / 10, &[], |made| {
        check_race(made);
        let only_for_npcs =
            |class| matches!((made.text("race"), class), ("Dwarf" | "Elf" | "Gnome", "Cleric") | ("Halfling", "Druid"));
        made.texts("classes").filter(|&class| !only_for_npcs(class)).for_each(|class| _ = level_limit(made, class));
    });
}

#[test]
fn parties_are_legal_and_can_work_together() {
    let ranges = survey(&load("adnd/party"), Request::new(), *RUNS / 6, &["level_range"], |party| {
        let members = party.list("members").iter().map(Made);
        members.clone().for_each(check_adventurer);
        let has = |side| members.clone().any(|member| member.text("alignment").ends_with(side));
        party.must(members.len() == 6 && !(has("Good") && has("Evil")) && party.list("miscellaneous_items").len() <= 4);
        party.must(members.clone().map(|member| member.text("name")).collect::<BTreeSet<_>>().len() == 6);
        let lowest: i64 = party.text("level_range").split('-').next().unwrap().parse().unwrap();
        party.must(members.clone().any(|member| {
            let level = |class| member.at("levels").get(class).and_then(Value::as_i64);
            level("Cleric") >= Some(lowest - 1) || level("Druid") >= Some(2.max(lowest - 1))
        }));
        let all_good = members.clone().all(|member| member.text("alignment").ends_with("Good"));
        party.must(all_good || members.clone().all(|member| member.text("class") != "Paladin"));
        for member in members {
            let bracers = member.texts("magic_items").any(|item| item.starts_with("Bracers"));
            member.must(!bracers || member.text("armor") == "None");
            member
                .must(member.texts("weapons").all(|weapon| member.texts("proficiencies").any(|known| known == weapon)));
            member.must(member.number("level") == 1 || member.carries("Rope"));
        }
    });
    let ranges: BTreeSet<&str> = ranges[0].keys().map(String::as_str).collect();
    assert_eq!(ranges, ["1-2", "1-3", "2-4", "5-7", "5-8", "7-9", "8-10", "8-11", "9-12"].into());
}

#[test]
fn basic_characters_are_legal() {
    let seen = survey(&load("basic/character"), Request::new(), *RUNS, &["class"], |made| {
        let (class, scores, rolled) = (made.text("class"), made.scores("abilities"), made.scores("rolled"));
        let die = match class {
            "Magic-User" | "Thief" => 4,
            "Fighter" | "Dwarf" => 8,
            _ => 6,
        };
        made.must(
            made.number("hp") == die + [-3, -2, -2, -1, -1, -1, 0, 0, 0, 0, 1, 1, 1, 2, 2, 3][scores[4] as usize - 3],
        );
        let moved = |sign: i64| (0..6).map(|at| (sign * (scores[at] - rolled[at])).max(0)).sum::<i64>();
        made.must(moved(-1) == 2 * moved(1) && scores[4..] == rolled[4..] && scores[3] >= rolled[3]);
        made.must(within(scores, rolled.map(|score| score.min(9)), [18; 6]));
        made.must((0..=made.number("starting_gold")).contains(&made.number("gold")) && made.number("movement") >= 30);
        made.must(!made.list("weapons").is_empty() && (!made.carries(" Bow") || made.carries("Arrows")));
        made.must(match class {
            "Magic-User" => {
                made.text("armor") == "None" && made.texts("weapons").all(|weapon| weapon.ends_with("Dagger"))
            }
            "Thief" => !made.carries("Mail") && !made.carries("Shield"),
            "Cleric" => made.texts("weapons").all(|weapon| ["Mace", "Club", "Sling", "War Hammer"].contains(&weapon)),
            "Dwarf" | "Halfling" => !made.carries("Long Bow") && !made.carries("Two-Handed"),
            _ => true,
        });
    });
    assert_eq!(seen[0].len(), 7);
}

#[test]
fn basic_characters_are_legal_at_every_level() {
    let rulebook = load("basic/character");
    for asked in 1..=14_i64 {
        survey(&rulebook, Request::new().set("level", asked.to_string()), *RUNS / 14, &[], |made| {
            let class = made.text("class");
            let (last, die, fixed) = match class {
                "Cleric" => (14, 6, 1),
                "Fighter" => (14, 8, 2),
                "Magic-User" => (14, 4, 1),
                "Thief" => (14, 4, 2),
                "Dwarf" => (12, 8, 3),
                "Elf" => (10, 6, 2),
                _ => (8, 6, 0),
            };
            let level = asked.min(last);
            let (dice, con) = (level.min(9), made.number("modifiers.con"));
            let from_dice = made.number("hp") - (level - dice) * fixed;
            made.must(made.number("level") == level);
            made.must((dice * (1 + con).max(1)..=dice * (die + con)).contains(&from_dice));
            let slots = match class {
                "Cleric" => [0, 1, 2, 3, 4, 6, 8, 11, 13, 16, 18, 21, 23, 25][level as usize - 1],
                "Magic-User" | "Elf" => [1, 2, 3, 4, 5, 6, 8, 10, 12, 14, 16, 19, 21, 22][level as usize - 1],
                _ => 0,
            };
            made.must(made.list("prepared").len() == slots);
            if matches!(class, "Magic-User" | "Elf") {
                let book: BTreeSet<&str> = made.texts("spell_book").collect();
                made.must(book.len() == slots + 1 && made.texts("prepared").all(|spell| book.contains(spell)));
            }
            made.must(!made.carries("Torches") || made.carries("Tinder Box"));
        });
    }
}

#[test]
fn adnd_casters_fill_each_slot_with_a_spell_that_they_know() {
    let rulebook = load("adnd/character");
    for level in 1..=30_i64 {
        survey(&rulebook, Request::new().set("level", level.to_string()), *RUNS * 3 / 1_000, &[], |made| {
            let Value::Record(lists) = made.at("spells_per_day") else { panic!("{}", made.0) };
            let mut prepared = made.texts("prepared");
            for (list, _) in lists.iter() {
                let list = list.to_string();
                for (index, slots) in Made(made.at("spells_per_day")).list(&list).iter().enumerate() {
                    let row = format!("{list} {}", index + 1);
                    for _ in 0..slots.as_i64().unwrap() {
                        let spell = prepared.next().unwrap();
                        made.must(Made(made.at("spells_known")).texts(&row).any(|known| known == spell));
                        let needs_no_book = list == "Cleric" || list == "Druid";
                        made.must(needs_no_book || made.texts("spell_book").any(|written| written == spell));
                    }
                }
            }
            made.must(prepared.next().is_none());
        });
    }
}

#[test]
fn oriental_characters_are_legal() {
    let minimums = |class: &str| match class {
        "Barbarian" => [15, 3, 3, 14, 15, 3],
        "Bushi" => [9, 3, 3, 8, 8, 3],
        "Kensai" => [12, 3, 12, 14, 3, 3],
        "Monk" => [15, 3, 15, 15, 11, 3],
        "Ninja" => [3, 15, 3, 14, 3, 14],
        "Samurai" => [13, 14, 13, 3, 13, 3],
        "Shukenja" => [9, 3, 12, 3, 9, 3],
        "Sohei" => [13, 3, 10, 3, 10, 3],
        "Wu Jen" => [3, 13, 3, 3, 3, 3],
        "Yakuza" => [11, 15, 3, 15, 3, 16],
        _ => panic!("{class}"),
    };
    let check = |made: Made| {
        let class = made.text("class");
        let most = [18, 18, if class == "Barbarian" { 16 } else { 18 }, 18, 18, 18];
        made.must(class.split('-').all(|class| within(made.scores("abilities"), minimums(class), most)));
        made.must(made.number("hp") >= made.number("level") && made.number("movement") >= 6);
        made.must((0.0..=made.amount("funds_in_tael")).contains(&made.amount("purse")));
        made.must(made.texts("proficiencies").any(|known| known == made.text("weapon")));
        made.must(made.text("armor") == "None" || !matches!(class, "Kensai" | "Monk" | "Wu Jen" | "Ninja-Wu Jen"));
        made.must(class == "Monk" || (0..=100).contains(&made.number("honor")));
        let casts =
            class.ends_with("Wu Jen") || class == "Shukenja" || (class.ends_with("Sohei") && made.number("level") >= 6);
        made.must(casts != made.list("prepared").is_empty());
        made.must(
            !class.ends_with("Wu Jen")
                || made.texts("prepared").all(|spell| made.texts("spell_book").any(|known| known == spell)),
        );
    };
    let rulebook = load("oriental/character");
    for level in ["2", "3", "4", "5", "6", "7", "8", "9", "10"] {
        survey(&rulebook, Request::new().set("level", level), *RUNS / 10, &[], check);
    }
    let seen = survey(&rulebook, Request::new(), *RUNS / 10, &["class"], check);
    assert_eq!(seen[0].len(), 13);
}

#[test]
fn fayetteville_characters_get_their_modifiers() {
    survey(&load("fayetteville/character"), Request::new(), *RUNS, &[], |made| {
        let racial = match made.text("race") {
            "Hobbit" => -12,
            "Stone Giant" => 55,
            _ => 0,
        };
        made.must(
            made.number("abilities.size")
                == made.number("rolled.size") + racial - if made.text("sex") == "Female" { 3 } else { 0 },
        );
    });
}

#[test]
fn a_house_rule_on_the_character_reaches_a_party() {
    let rulebook = Rulebook::load_with(&rollbook::Disk, "adnd/party", ["house-rules/half-ogre"]).unwrap();
    let parties = results(&rulebook, &Request::new(), 1, 300);
    assert!(
        parties
            .iter()
            .flat_map(|party| Made(party).list("members"))
            .any(|member| Made(member).text("race") == "Half-Ogre")
    );
}
