//! Rollbook beside its peers: one thread, no working kept. Start it with `tests/benchmark/run`.

mod commands;
mod features;
mod timing;

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use rand::SeedableRng;
use rollbook::{Job, Request, Rulebook};
use timing::{Work, best, each, report};
use tyche::dice::Roller;

const LUA: &str = if cfg!(feature = "luajit") { "LuaJIT" } else { "Lua 5.4" };
const COVERS: &str = "covers(pool(6, 4d6kh3), [17, 13, 12, 9, 9, 6])";

fn wanted(name: &str) -> bool {
    std::env::args().nth(1).is_none_or(|part| name.contains(&part))
}

/// Compares Rollbook with the fastest of some peers.
fn compare<'a>(name: &str, target: f64, own: Work<'a>, peers: Vec<(&str, Work<'a>)>) {
    if wanted(name) {
        let (names, peers): (Vec<&str>, Vec<Work>) = peers.into_iter().unzip();
        let times = best(&mut [own].into_iter().chain(peers).collect::<Vec<_>>());
        let (peer, time) = fastest(names.into_iter().zip(times[1..].iter().copied()));
        report(name, times[0], peer, time, target);
    }
}

fn fastest<'a>(times: impl IntoIterator<Item = (&'a str, f64)>) -> (&'a str, f64) {
    times.into_iter().min_by(|left, right| left.1.total_cmp(&right.1)).expect("there is a peer")
}

/// Every item is a new one.
fn items(job: &Job) -> Work<'_> {
    let (mut runner, mut item) = (job.runner(1), 0);
    each(move || {
        item += 1;
        std::hint::black_box(runner.run(item).unwrap());
    })
}

fn lua(function: &str) -> Result<Work<'static>> {
    let state = mlua::Lua::new();
    let function: mlua::Function = state.load(include_str!("../peer.lua")).eval::<mlua::Table>()?.get(function)?;
    Ok(Box::new(move |count| {
        let _alive = &state;
        function.call::<()>(count).unwrap()
    }))
}

fn process(variable: &str, arguments: &[&str]) -> Result<Command> {
    let mut command = Command::new(std::env::var(variable).with_context(|| format!("set {variable}"))?);
    command.args(arguments).stdout(Stdio::null());
    Ok(command)
}

fn launches(mut command: Command) -> Work<'static> {
    each(move || assert!(command.status().unwrap().success()))
}

fn dice() -> Result<()> {
    for (own, theirs) in [("3d6", "3D6"), ("4d6kh3", "4D6 drop lowest"), ("9d6kh3", "9D6 drop lowest 6")] {
        let (dice, mut roller) = (own.parse::<tyche::Dice>()?, tyche::dice::roller::FastRand::with_seed(1));
        let tyche = each(move || roller.roll(&dice, true).unwrap().total().unwrap());
        let (mut evaluator, mut random) = (evaluator(theirs), rand::rngs::SmallRng::seed_from_u64(1));
        let xdy = each(move || evaluator.evaluate([], &mut random).unwrap().result);
        compare(&format!("roll {own}"), 2.0, items(&Job::expression(own)?), vec![("tyche", tyche), ("xdy", xdy)]);
    }
    let (text, mut roller, mut seed) = (std::hint::black_box("4d6kh3"), tyche::dice::roller::FastRand::with_seed(1), 0);
    let tyche = each(|| text.parse::<tyche::Expr>().unwrap().eval(&mut roller).unwrap().calc().unwrap());
    let own = each(|| {
        seed += 1;
        Job::expression(text).unwrap().runner(seed).run(0).unwrap().as_i64()
    });
    compare("parse and roll 4d6kh3", 2.0, own, vec![("tyche", tyche)]);
    Ok(())
}

fn evaluator(source: &str) -> xdy::Evaluator {
    xdy::Evaluator::new(xdy::compile(source).expect("xdy reads this"))
}

fn procedures() -> Result<()> {
    let race = Rulebook::load("fayetteville/character")?.job(&Request::new().expression("@race"))?;
    if cfg!(feature = "luajit") {
        compare("race table, Lua rows of ranges", 2.0, items(&race), vec![(LUA, lua("races")?)]);
        compare("race table, Lua slot for each roll", 2.0, items(&race), vec![(LUA, lua("race_slots")?)]);
    }
    let reference = Rulebook::load("tests/benchmark/reference.toml")?.job(&Request::new())?;
    let target = if cfg!(feature = "luajit") { 1.0 } else { 2.0 };
    compare("reference job", target, items(&reference), vec![(LUA, lua("characters")?)]);
    Ok(())
}

fn processes() -> Result<()> {
    const COUNT: u32 = 50_000;
    for (procedure, most) in [("basic/character", 4.0), ("adnd/character", 10.0)] {
        let (name, count) = (format!("{procedure} to JSON Lines"), COUNT.to_string());
        if wanted(&name) {
            let arguments = ["run", procedure, "--seed", "1", "-n", &count, "--format", "jsonl", "--threads", "1"];
            let times = best(&mut [launches(process("ROLLBOOK", &arguments)?), lua("characters")?]);
            report(&name, times[0] / f64::from(COUNT), LUA, times[1], 1.0 / most);
        }
    }
    let sheet = launches(process("ROLLBOOK", &["run", "tables/campaign/character.toml"])?);
    compare(
        "campaign sheet, whole process",
        1.5,
        sheet,
        vec![("CPython", launches(process("PYTHON", &["-c", "pass"])?))],
    );
    commands::time_update()
}

/// The best time of a statement, in seconds. `setup` runs afresh before each, so that no answer is cached.
fn python(setup: &str, statement: &str) -> Result<f64> {
    let arguments = ["-W", "ignore", "-m", "timeit", "-n", "1", "-r", "40", "-u", "sec", "-s", setup, statement];
    let output = process("PYTHON", &arguments)?.stdout(Stdio::piped()).output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let report = String::from_utf8(output.stdout)?;
    Ok(report.split_once(": ").and_then(|(_, rest)| rest.split(' ').next()).context("timeit's report")?.parse()?)
}

fn odds() -> Result<()> {
    let faces: Vec<String> = (0..216).map(|roll| (3 + roll % 6 + roll / 6 % 6 + roll / 36).to_string()).collect();
    let best_six = format!("12D[{}] drop lowest 6", faces.join(","));
    for (own, theirs) in [
        ("4d6kh3", "4D6 drop lowest"),
        ("9d6kh3", "9D6 drop lowest 6"),
        ("100d6", "100D6"),
        ("50d10kh10", "50D10 drop lowest 40"),
        ("sum(highest(pool(12, 3d6), 6))", &best_six),
    ] {
        let (job, evaluator) = (Job::expression(own)?, evaluator(theirs));
        let xdy = || evaluator.plan_distribution([]).unwrap().build(xdy::Budget::UNLIMITED, &xdy::Unobserved).unwrap();
        ensure!(job.odds()?.is_exact() && job.odds()?.outcomes().len() == xdy().len(), "the two disagree on {own}");
        compare(&format!("odds {own}"), 2.0, each(|| job.odds().unwrap()), vec![("xdy", each(xdy))]);
    }
    if wanted("odds covers") {
        let job = Job::expression(COVERS)?;
        let icepool = "icepool.d6.highest(4, 3).pool(6).sort_pair('>=', [17, 13, 12, 9, 9, 6]).size() == 6";
        let dyce = "(6 @ dyce.P((4 @ dyce.P(6)).at(slice(1, None)))).survey(\
            accumulate=lambda met, score, count: met + count if met >= 0 and score >= (17, 13, 12, 9, 9, 6)[met] else -1, \
            initial=0, order=dyce.p.survey_outcome_order_descending, settle=lambda met: met == 6)";
        let (peer, time) =
            fastest([("icepool", python("import icepool", icepool)?), ("dyce", python("import dyce", dyce)?)]);
        report("odds covers", best(&mut [each(|| job.odds().unwrap())])[0], peer, time, 2.0);
    }
    Ok(())
}

fn main() -> Result<()> {
    if cfg!(feature = "luajit") {
        return procedures();
    }
    dice()?;
    procedures()?;
    processes()?;
    odds()?;
    commands::time_all()?;
    features::time_all()
}
