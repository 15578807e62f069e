//! A run with someone at the table: real dice, a player's answers, or the working shown.

use super::chance::{Event, Offer, Scope};
use super::{Answer, Chance, Chances, Machine, Player, Question, RolledDie, Stream, Working};
use crate::common::problem::{Fallible, Kind, Problem};
use crate::common::text;
use crate::common::value::Value;
use crate::dice::roll::Faces;
use crate::dice::{Dice, Die};
use crate::program::{Body, Datum, NodeId, Operation, Program, Shown};

/// Units of work charged for one entry of the working, which costs far more than the operation that it records.
const ENTRY_WORK: u64 = 100;

#[derive(Default)]
pub struct Guided<'a> {
    /// The faces supplied, and how many have been used.
    pub script: Option<(Vec<i64>, usize)>,
    pub player: Option<&'a mut dyn Player>,
    /// The answers so far. Going back runs the procedure afresh with all but the last.
    pub answers: Vec<Answer>,
    pub asked: usize,
    pub going_back: bool,
    /// What the player decided where it was not the procedure's own pick, by the path that `--set` takes.
    pub decisions: Vec<(String, Value)>,
    /// The scopes that are open, within the run as a whole.
    open: Vec<(Scope, Working)>,
    pub working: Working,
    overruled: bool,
    news: Vec<(u32, Value)>,
    restarts: Option<(u32, u64)>,
}

impl Guided<'_> {
    /// Makes ready to run from the start.
    pub fn rewind(&mut self) {
        *self = Self {
            script: self.script.take(),
            player: self.player.take(),
            answers: std::mem::take(&mut self.answers),
            ..Self::default()
        };
    }

    fn current(&mut self) -> &mut Working {
        self.open.last_mut().map_or(&mut self.working, |(_, working)| working)
    }

    pub fn check_all_used(&self) -> Fallible<()> {
        match &self.script {
            Some((faces, used)) if *used < faces.len() => {
                let spare: Vec<String> = faces[*used..].iter().map(i64::to_string).collect();
                Err(Problem::new(format!("too many dice: {} given, and {used} used", faces.len()))
                    .help(format!("leave out the last: {}", text::list(&spare))))
            }
            _ => Ok(()),
        }
    }

    /// Says so when the given dice ran out only because the rules had refused them.
    pub fn explain(&self, program: &Program, problem: Problem) -> Problem {
        match (&self.script, self.restarts) {
            (Some((faces, used)), Some((step, _))) if *used == faces.len() && problem.kind() == Kind::Error => problem
                .of_kind(Kind::Refused)
                .label(program.step(step).span, "this refused the earlier dice, so the run started over"),
            _ => problem,
        }
    }
}

/// Faces from the script or the stream, with a record of each die.
struct Hand<'t> {
    script: &'t mut Option<(Vec<i64>, usize)>,
    stream: &'t mut Stream,
    dice: Vec<RolledDie>,
}

impl Faces for Hand<'_> {
    fn face(&mut self, die: &Die) -> Fallible<i64> {
        let Some((faces, used)) = self.script else { return self.stream.face(die) };
        let Some(&face) = faces.get(*used) else {
            let problem = Problem::new(format!("too few dice: {} given, and another is needed here", faces.len()));
            return Err(problem.help(format!("add a face of {}", die.faces())));
        };
        *used += 1;
        if !die.faces().contains(face) {
            return Err(Problem::new(format!(
                "this die cannot show {face}, which is number {used} of the faces given"
            ))
            .help(format!("it has {}", die.faces())));
        }
        Ok(face)
    }

    fn watches(&self) -> bool {
        true
    }

    fn rolled(&mut self, _: usize, face: i64) {
        self.dice.push(RolledDie { faces: vec![face], ..RolledDie::default() });
    }

    fn rerolled(&mut self, place: usize, face: i64) {
        let die = &mut self.dice[place];
        die.rerolled.append(&mut die.faces);
        die.faces.push(face);
    }

    fn exploded(&mut self, place: usize, face: i64) {
        self.dice[place].faces.push(face);
    }

    fn dropped(&mut self, place: usize) {
        self.dice[place].dropped = true;
    }
}

impl Machine<'_, Guided<'_>> {
    fn written(&self, node: NodeId) -> String {
        let words: Vec<&str> = self.program.sources.text(self.program.span(node)).split_whitespace().take(40).collect();
        text::shorten(&words.join(" ")).into_owned()
    }

    fn record(&mut self, working: Working) {
        self.work += ENTRY_WORK * working.dice.len().max(1) as u64 / 4;
        self.chance.current().add(working);
    }

    /// The open steps and rounds, as `--set` names them.
    fn path(&self) -> String {
        let named = self.chance.open.iter().filter(|(scope, _)| !matches!(scope, Scope::Node(_)));
        named.map(|(_, working)| working.what.as_str()).collect::<Vec<_>>().join(".")
    }

    fn question(&mut self, offer: &Offer) -> Question {
        let (program, step) = (self.program, self.program.step(offer.step));
        let procedure_of = |step: u32| {
            program
                .procedures
                .iter()
                .find(|procedure| procedure.steps.contains(&step))
                .unwrap_or(&program.procedures[0])
        };
        let label = |index: u32| {
            program.step(index).label.clone().unwrap_or_else(|| procedure_of(index).caption(&program.step(index).name))
        };
        let rounds = self
            .chance
            .open
            .iter()
            .filter(|(scope, _)| matches!(scope, Scope::Round(_)))
            .map(|(_, working)| working.what.clone());
        let subject = offer.subject.map(|key| self.heap.export(key).to_string());
        let about: Vec<String> = rounds.chain(subject).map(|key| procedure_of(offer.step).caption(&key)).collect();
        let prompt = step.prompt.clone().unwrap_or_else(|| label(offer.step));
        let news = std::mem::take(&mut self.chance.news).into_iter().filter_map(|(step, value)| {
            // A `show` may read steps that are still to come, and a step kept off the sheet may still matter now.
            let shown = self.entry(procedure_of(step), step).ok().flatten();
            let is_news = shown.is_some() || program.step(step).inputs.rolls;
            is_news.then(|| {
                shown.unwrap_or_else(|| super::Entry {
                    step: program.step(step).name.clone(),
                    label: label(step),
                    value: procedure_of(step).captioned(&value),
                    sheets: Vec::new(),
                })
            })
        });
        Question {
            news: news.collect(),
            step: step.name.clone(),
            prompt: if about.is_empty() { prompt } else { format!("{prompt} ({})", about.join(", ")) },
            options: offer.options.iter().map(|&(option, cost)| (self.heap.export(option), cost)).collect(),
            default: offer.default,
            may_stop: offer.may_stop,
            open: offer.open,
            may_go_back: !self.chance.answers.is_empty(),
            purse: offer.purse,
            picked: offer.picked.iter().map(|&pick| self.heap.export(pick)).collect(),
        }
    }

    fn consult(&mut self, offer: &Offer) -> Fallible<Answer> {
        let question = self.question(offer);
        let guided = &mut self.chance;
        if guided.asked == guided.answers.len() {
            let Some(player) = &mut guided.player else { return Err(Problem::interrupted()) };
            match std::iter::repeat_with(|| player.answer(&question)).find(|answer| question.allows(answer)) {
                Some(Answer::Back) => {
                    guided.going_back = guided.answers.pop().is_some();
                    return Err(Problem::interrupted());
                }
                Some(Answer::Quit) | None => return Err(Problem::interrupted()),
                Some(answer) => guided.answers.push(answer),
            }
        }
        guided.asked += 1;
        Ok(guided.answers[guided.asked - 1].clone())
    }
}

impl Chance for Guided<'_> {
    const WATCHES: bool = true;

    fn dice(machine: &mut Machine<Self>, dice: &Dice, node: NodeId) -> Fallible<i64> {
        let mut hand = Hand { script: &mut machine.chance.script, stream: &mut machine.stream, dice: Vec::new() };
        let total = dice.roll(&mut hand).map_err(|problem| problem.or_at(machine.program.span(node)))?;
        let dice = hand.dice;
        machine.record(Working { what: machine.written(node), dice, value: Some(total.into()), ..Working::default() });
        Ok(total)
    }

    fn row(machine: &mut Machine<Self>, chances: Chances) -> Fallible<usize> {
        let row = if machine.chance.script.is_some() {
            let die = Die::Faces(
                (1..=chances.len() as i64).filter(|&number| chances.weight(number as usize - 1) > 0).collect(),
            );
            Hand { script: &mut machine.chance.script, stream: &mut machine.stream, dice: Vec::new() }.face(&die)?
                as usize
                - 1
        } else {
            chances.pick(&mut machine.stream)
        };
        let dice = vec![RolledDie { faces: vec![row as i64 + 1], ..RolledDie::default() }];
        machine.record(Working { what: format!("one of {}", chances.len()), dice, ..Working::default() });
        Ok(row)
    }

    fn asks(&self) -> bool {
        self.player.is_some()
    }

    fn ask(machine: &mut Machine<Self>, offer: &Offer) -> Fallible<Answer> {
        let own = offer.default.map_or(Answer::Done, Answer::Option);
        let answer = if offer.options.len() == 1 && !offer.may_stop && !offer.open {
            own.clone()
        } else {
            machine.consult(offer)?
        };
        machine.chance.overruled |= answer != own;
        Ok(answer)
    }

    fn open(machine: &mut Machine<Self>, scope: Scope) {
        let (program, place) = (machine.program, |span| Some(machine.program.sources.place(span)));
        let (what, place) = match scope {
            Scope::Step(index) => {
                let step = program.step(index);
                // The rule is where the value is made, which a house rule may have moved to another file.
                let rule = match &step.body {
                    Body::Value(node) => Some(*node),
                    Body::Choice(choice) => Some(choice.options),
                    _ => step.require,
                };
                (
                    if step.name.is_empty() { "where".to_owned() } else { step.name.clone() },
                    place(rule.map_or(step.span, |node| program.span(node))),
                )
            }
            Scope::Round(key) => (machine.heap.export(key).to_string(), None),
            Scope::Node(node) => match program.operation(node) {
                Operation::Call(function, _) => {
                    (machine.written(node), place(program.span(program.functions[*function as usize].body)))
                }
                _ => (machine.written(node), None),
            },
        };
        machine.work += ENTRY_WORK / 4;
        machine.chance.open.push((scope, Working { what, place, ..Working::default() }));
    }

    fn note(machine: &mut Machine<Self>, event: Event) {
        let program = machine.program;
        let remark = |what: String, detail: Option<String>| Working { what, detail, ..Working::default() };
        match event {
            Event::Row { table, row, keys } => {
                let (table, span) = (program.table(table), program.table(table).rows[row as usize].span);
                let keys: Vec<String> = keys.iter().map(|&key| machine.heap.export(key).to_string()).collect();
                let detail = match program.sources.text(span).trim_matches('"') {
                    _ if table.otherwise == Some(row) => format!("{}: otherwise", keys.join(", ")),
                    _ if !table.patterns.is_empty() => format!("{}: row {}", keys.join(", "), row + 1),
                    written if table.roll.is_some() || (table.rollable.is_none() && !text::same(written, &keys[0])) => {
                        format!("{}: row {written}", keys[0])
                    }
                    _ => format!("row {}", keys[0]),
                };
                let working = machine.chance.current();
                working.detail = Some(
                    working
                        .detail
                        .take()
                        .map_or(detail.clone(), |earlier| format!("{}; {detail}", text::shorten(&earlier))),
                );
                working.place = Some(program.sources.place(span));
            }
            Event::Again(test) => machine.record(remark(
                "rolled again".to_owned(),
                test.map(|test| format!("failed {}", machine.written(test))),
            )),
            Event::StartOver(step) => {
                let count = machine.chance.restarts.map_or(1, |(_, count)| count + 1);
                machine.chance.restarts = Some((step, count));
                machine.chance.current().parts.retain(|part| part.what != "started over");
                let by = Some(&*program.step(step).name).filter(|name| !name.is_empty()).unwrap_or("where");
                machine.record(remark(
                    "started over".to_owned(),
                    Some(format!("{}, last for `{by}`", text::count(count as usize, "time"))),
                ));
            }
            Event::Chosen(option, how) => machine.record(Working {
                value: Some(machine.heap.export(option)),
                ..remark("chose".to_owned(), Some(how.to_owned()))
            }),
            Event::Set => machine.chance.current().detail = Some("set".to_owned()),
            Event::Decided(value) => {
                let path = machine.path();
                machine.chance.decisions.retain(|(earlier, _)| *earlier != path);
                if std::mem::take(&mut machine.chance.overruled) {
                    machine.chance.decisions.push((path, machine.heap.export(value)));
                }
            }
        }
    }

    fn close(machine: &mut Machine<Self>, value: Datum) {
        let Some((scope, mut working)) = machine.chance.open.pop() else { return };
        machine.work += machine.heap.size(value);
        working.value = Some(machine.heap.export(value));
        if let Scope::Step(index) = scope {
            // A step that is run again replaces its earlier working.
            machine.chance.current().parts.retain(|part| part.what != working.what);
            machine.chance.news.retain(|(step, _)| *step != index);
            if machine.chance.asks()
                && machine.program.step(index).shown != Shown::Private
                && !matches!(value, Datum::Null | Datum::Unset)
            {
                machine.chance.news.push((index, machine.heap.export(value)));
            }
            machine.chance.current().parts.push(working);
        } else {
            machine.record(working);
        }
    }
}
