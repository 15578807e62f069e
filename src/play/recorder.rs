//! Building the working of a run: all that was rolled, chosen or house-ruled, and little else.
//!
//! None of this is charged as work, so that asking for the working cannot change when a run gives up.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{RolledDie, Working};
use crate::base::source::Span;
use crate::base::text;
use crate::program::{Body, Change, NodeId, Operation, Program, Shown, Step, Total};
use crate::run::{Event, Manner, Scope};
use crate::value::{Arena, Datum, Value};

/// Entries and dice in the working of one result.
const ROOM: usize = 100_000;
/// A step that looks up more rows than this is working through a list, and they would bury its dice.
const FEW_LOOKUPS: usize = 4;
const LONGEST_CALL: usize = 40;
const LEFT_OUT: &str = "(more working left out)";
const STARTED_OVER: &str = "started over";

/// The default records nothing.
#[derive(Default)]
pub struct Recorder {
    /// The run as a whole, then each open scope that is being recorded.
    frames: Vec<Frame>,
    /// Open scopes that are not being recorded.
    skipped: usize,
    room: usize,
    tells_private_steps: bool,
    /// How many steps of the main procedure have run, and that count at the latest run of each.
    runs: u64,
    latest: FxHashMap<u32, u64>,
    /// On a second pass: the run of each step that was not thrown out.
    wanted: Option<FxHashMap<u32, u64>>,
    restarts: Option<(u32, usize)>,
    /// The lines for the house rules on each step that has run.
    house_rules: FxHashMap<u32, Vec<Working>>,
}

/// A table, its row, and the keys that led there.
type Hit = (u32, u32, SmallVec<[Datum; 2]>);

#[derive(Default)]
struct Frame {
    scope: Option<Scope>,
    working: Working,
    /// These are put into words only if they are kept.
    rows: SmallVec<[Hit; 1]>,
    lookups: Vec<Working>,
    restarts: usize,
}

/// What the recorder reads the run from.
#[derive(Clone, Copy)]
pub struct Scene<'m> {
    pub program: &'m Program,
    pub arena: &'m Arena,
}

impl Recorder {
    pub fn on(tells_private_steps: bool) -> Self {
        Self { frames: vec![Frame::default()], room: ROOM, tells_private_steps, ..Self::default() }
    }

    /// If attempts that were thrown out used up the room, a recorder for the same run again that passes over them.
    pub fn second_pass(&mut self) -> Option<Self> {
        let wanted = Some(std::mem::take(&mut self.latest));
        (self.room == 0 && self.restarts.is_some()).then(|| Self { wanted, ..Self::on(self.tells_private_steps) })
    }

    pub fn finish(&mut self, program: &Program) -> Vec<Working> {
        let Frame { mut working, lookups, .. } =
            std::mem::take(&mut self.frames).into_iter().next().unwrap_or_default();
        working.add_lookups(lookups);
        working.gather_totals(program);
        let restarts = self.restarts.map(|(step, count)| started_over(program.step(step), count));
        restarts.into_iter().chain(working.parts).collect()
    }

    /// Whether there is any use in keeping the history of a roll.
    pub fn is_listening(&self) -> bool {
        self.skipped == 0 && self.room > 0
    }

    /// Where the next entry goes, if there is room for it.
    fn entry(&mut self, size: usize) -> Option<&mut Working> {
        let working = &mut self.frames.last_mut().filter(|_| self.skipped == 0 && self.room > 0)?.working;
        self.room = self.room.saturating_sub(size);
        if self.room == 0 {
            working.parts.push(Working::remark(LEFT_OUT, None));
        }
        Some(working).filter(|_| self.room > 0)
    }

    pub fn roll(&mut self, what: impl FnOnce() -> String, dice: Vec<RolledDie>, total: i64) {
        if let Some(working) = self.entry(1 + dice.len()) {
            working.parts.push(Working { what: what(), dice, value: Some(total.into()), ..Working::default() });
        }
    }

    pub fn open(&mut self, scope: Scope) {
        let is_kept = match scope {
            Scope::Step(step) if self.skipped == 0 && self.frames.len() == 1 => {
                self.runs += 1;
                self.latest.insert(step, self.runs);
                let unless_restarted = self.room > 0 || self.restarts.is_none();
                self.wanted.as_ref().map_or(unless_restarted, |wanted| wanted.get(&step) == Some(&self.runs))
            }
            _ => self.is_listening(),
        };
        if is_kept { self.frames.push(Frame { scope: Some(scope), ..Frame::default() }) } else { self.skipped += 1 }
    }

    pub fn note(&mut self, scene: Scene, event: Event) {
        let depth = self.frames.len();
        let Some(frame) = self.frames.last_mut().filter(|_| self.skipped == 0) else { return };
        match event {
            Event::Row { table, row, keys } => frame.rows.push((table, row, keys.into())),
            Event::Term(written) if self.room > 0 => {
                frame.working.parts.last_mut().into_iter().for_each(|roll| roll.what = written.to_owned());
            }
            Event::Set => frame.working.detail = Some("set".to_owned()),
            Event::StartOver(step) if depth == 1 => {
                self.restarts = Some((step, self.restarts.map_or(1, |(_, count)| count + 1)));
            }
            Event::StartOver(step) => {
                frame.restarts += 1;
                frame.working.parts.retain(|part| part.what != STARTED_OVER);
                frame.working.parts.insert(0, started_over(scene.program.step(step), frame.restarts));
            }
            Event::Changed { amount, .. } => {
                let Some(Scope::Step(step)) = frame.scope else { return };
                let Body::Total(Total { change: Some((change, _)), .. }) = scene.program.step(step).body else {
                    return;
                };
                let by = scene.program.step(scene.program.written(step));
                let how = match change {
                    Change::Add => "added by",
                    Change::Put => "put by",
                    Change::Carry => "after",
                };
                let place = Some(scene.program.sources.place(by.span));
                let line = Working {
                    what: format!("{how} {}", by.name),
                    value: Some(scene.brief(amount)),
                    place,
                    ..Working::default()
                };
                if let Some(working) = self.entry(1) {
                    working.parts.push(line);
                }
            }
            Event::RowAgain => self.entry(1).into_iter().for_each(|working| working.throw_out(None)),
            Event::Failed(test) => {
                self.entry(1)
                    .into_iter()
                    .for_each(|working| working.throw_out(Some(format!("failed {}", scene.written(test)))));
            }
            Event::Chosen(option, manner) => {
                let how = match manner {
                    Manner::Set => "set",
                    Manner::Preferred => "preferred",
                    Manner::Best => "the best",
                    Manner::Random => "at random",
                    Manner::Arranged => "arranged",
                    Manner::Player => "the player's choice",
                    Manner::Saved => "saved",
                };
                self.entry(1).into_iter().for_each(|working| working.add_choice(scene.arena.export(option), how));
            }
            _ => {}
        }
    }

    pub fn close(&mut self, scene: Scene, datum: Option<Datum>) {
        if self.skipped > 0 {
            self.skipped -= 1;
            return;
        }
        let Some(mut frame) = self.frames.pop() else { return };
        let is_bare = frame.working.parts.is_empty() && frame.working.detail.is_none();
        let step =
            [frame.scope, self.frames.last().and_then(|outer| outer.scope)].into_iter().find_map(|scope| match scope {
                Some(Scope::Step(step)) => Some(scene.program.step(step)),
                _ => None,
            });
        // The steps of a called procedure speak for themselves.
        let own = datum.filter(|_| step.is_none_or(|step| scene.program.inner_steps(step).is_none()));
        match frame.scope {
            Some(Scope::Step(step)) => {
                frame.working.value = own.map(|own| scene.brief(own));
                self.close_step(scene, step, frame);
            }
            Some(Scope::Round(key)) if !is_bare => {
                let what = format!("{}{}", if key.is_text() { "" } else { "round " }, scene.arena.export(key));
                if let Some(working) = self.entry(1) {
                    working.parts.push(Working { what, value: own.map(|own| scene.brief(own)), ..frame.working });
                }
            }
            Some(Scope::Node(node)) => self.close_node(scene, node, frame, datum.unwrap_or(Datum::Null)),
            _ => {}
        }
    }

    fn close_node(&mut self, scene: Scene, node: NodeId, frame: Frame, value: Datum) {
        let is_house_rule = scene.house_rule(node, &frame).is_some();
        let line = |frame| Working { value: Some(scene.brief(value)), ..scene.describe(node, frame) };
        if !is_house_rule && frame.working.parts.is_empty() {
            // Whole rows and fallbacks are how rules fetch their data, and a named row holds no surprise.
            let tells = |(table, row, keys): &Hit| {
                keys.iter().any(|key| key.is_number()) && scene.program.table(*table).otherwise != Some(*row)
            };
            let is_single = !matches!(value, Datum::List(_) | Datum::Record(_));
            let is_asked_for = self.frames.len() == 1 && !frame.rows.is_empty();
            if is_asked_for || (is_single && frame.rows.iter().any(tells)) {
                self.look_up(|| line(frame));
            }
        } else if let Some(outer) = self.entry(1) {
            // A call that is too long to quote explains less than its rolls do alone.
            if !is_house_rule && frame.rows.is_empty() && scene.written(node).len() > LONGEST_CALL {
                frame.working.parts.into_iter().for_each(|part| outer.add(part));
            } else {
                outer.add(line(frame));
            }
        }
    }

    /// Keeps a row that was only read, for as long as its step has few of them.
    fn look_up(&mut self, lookup: impl FnOnce() -> Working) {
        let of_step = self.frames.iter_mut().rfind(|frame| matches!(frame.scope, None | Some(Scope::Step(_))));
        let Some(lookups) = of_step.map(|frame| &mut frame.lookups).filter(|lookups| lookups.len() <= FEW_LOOKUPS)
        else {
            return;
        };
        let lookup = lookup();
        if !lookups.contains(&lookup) {
            lookups.push(lookup);
        }
    }

    fn close_step(&mut self, scene: Scene, index: u32, frame: Frame) {
        let (program, step, mut working) = (scene.program, scene.program.step(index), frame.working);
        // The rule is where the value is made, which a house rule may have moved to another file.
        let rule = match &step.body {
            Body::Value(node) => Some(*node),
            Body::Choice(choice) => Some(choice.options),
            Body::Nothing => step.require,
            _ => None,
        };
        let rule = rule.map_or(step.span, |node| program.span(node));
        (working.what, working.place) = (step.name.clone(), Some(program.sources.place(rule)));
        working.step = Some(index);
        working.house_rule = rule.source != step.span.source;
        let has_run = self.house_rules.contains_key(&index);
        let house_rules = self.house_rules.entry(index).or_insert_with(|| scene.house_rules(step, rule));
        working.parts.splice(..0, house_rules.iter().cloned());
        let is_on_show = (self.tells_private_steps || step.shown != Shown::Private || !step.versions.is_empty())
            && working.value.as_ref().is_some_and(|value| *value != Value::Null);
        let is_kept = is_on_show || working.house_rule || !working.parts.is_empty();
        if !step.is_choice() {
            working.add_lookups(frame.lookups);
        }
        self.room = self.room.saturating_sub(1);
        let Some(outer) = self.frames.last_mut() else { return };
        // A step that is run again replaces its earlier working.
        if has_run {
            outer.working.parts.retain(|part| part.step != working.step);
        }
        outer.working.parts.extend(is_kept.then_some(working));
    }
}

fn started_over(step: &Step, count: usize) -> Working {
    Working::remark(STARTED_OVER, Some(format!("{}, last because of `{}`", text::count(count, "time"), step.name)))
}

impl Working {
    fn add_lookups(&mut self, lookups: Vec<Working>) {
        if lookups.len() <= FEW_LOOKUPS {
            self.parts.extend(lookups);
        }
    }
}

impl Scene<'_> {
    pub fn written(self, node: NodeId) -> String {
        self.quoted(self.program.span(node))
    }

    fn quoted(self, span: Span) -> String {
        let words: Vec<&str> = self.program.sources.text(span).split_whitespace().take(40).collect();
        text::shorten(&words.join(" ")).into_owned()
    }

    /// A value, unless it is so large that a copy for each mention would cost more than the run.
    fn brief(self, value: Datum) -> Value {
        if self.arena.size(value) > 200 { "...".into() } else { self.arena.export(value) }
    }

    fn house_rule(self, node: NodeId, frame: &Frame) -> Option<Span> {
        match self.program.operation(node) {
            Operation::Call(function, _) => self.program.function_house_rule(*function),
            _ => frame.rows.iter().find_map(|&(table, row, _)| self.program.table(table).house_rule(self.program, row)),
        }
    }

    /// A line for each house rule on a step, other than the one at `rule`, which the step itself shows.
    fn house_rules(self, step: &Step, rule: Span) -> Vec<Working> {
        let others = self.program.step_house_rules(step).into_iter().filter(|(_, span)| *span != rule);
        let line = |(changed, span): (Option<String>, Span)| Working {
            what: changed
                .map_or_else(|| format!("changed to use {}", self.quoted(span)), |name| format!("options use {name}")),
            place: Some(self.program.sources.place(span)),
            house_rule: true,
            ..Working::default()
        };
        others.map(line).collect()
    }

    /// A table that was read or a function that was called.
    fn describe(self, node: NodeId, frame: Frame) -> Working {
        let house_rule = self.house_rule(node, &frame);
        let place = house_rule.or_else(|| match self.program.operation(node) {
            Operation::Call(function, _) => Some(self.program.span(self.program.functions[*function as usize].body)),
            _ => frame.rows.last().map(|&(table, row, _)| self.program.table(table).rows[row as usize].span),
        });
        let rows: Vec<String> =
            frame.rows.iter().take(20).map(|(table, row, keys)| self.row(*table, *row, keys)).collect();
        Working {
            what: self.written(node),
            detail: Some(rows.join("; ")).filter(|rows| !rows.is_empty()),
            place: place.map(|place| self.program.sources.place(place)),
            house_rule: house_rule.is_some(),
            ..frame.working
        }
    }

    fn row(self, table: u32, row: u32, keys: &[Datum]) -> String {
        let table = self.program.table(table);
        let keys: Vec<String> = keys.iter().map(|&key| self.brief(key).to_string()).collect();
        let keys = keys.join(", ");
        match self.program.sources.text(table.rows[row as usize].span).trim_matches('"') {
            _ if table.otherwise == Some(row) => format!("no row for {keys}"),
            _ if !table.patterns.is_empty() => format!("row {} for {keys}", row + 1),
            written if (table.roll.is_some() || table.rollable.is_none()) && !text::same(written, &keys) => {
                format!("{keys} in row {}", text::shorten(written))
            }
            _ => format!("row {keys}"),
        }
    }
}
