//! What each kind of expression means.

use smallvec::SmallVec;

use super::cache::Cached;
use super::{Chances, Client, Event, Machine, Scope};
use crate::base::problem::{Fallible, Problem};
use crate::language::Operator;
use crate::language::dice::{Dice, Die};
use crate::language::printed::Roll;
use crate::program::builtins::{Calculating, Combine, any_unknown, are_of_one_roll, empty, too_few};
use crate::program::{Clause, Comprehension, ComputedDice, NodeId, Operation};
use crate::value::{Arena, Datum, Fields, Slice};

impl<'p, C: Client> Machine<'p, C> {
    /// Half of all nodes are leaves, which are worth reading without a call.
    #[inline(always)]
    pub fn evaluate(&mut self, id: NodeId) -> Fallible<Datum> {
        match self.program.node(id).operation {
            Operation::Constant(datum) => Ok(datum),
            Operation::Local(local) => Ok(self.local(local)),
            Operation::Step(step) if self.values[step as usize].is_some() => Ok(self.value(step)),
            _ => self.evaluate_branch(id),
        }
    }

    #[inline(never)]
    fn evaluate_branch(&mut self, id: NodeId) -> Fallible<Datum> {
        if C::EVERY_PATH {
            return C::node(self, id);
        }
        self.cached(Cached::Node(id), |machine| machine.compute(id))
    }

    pub fn compute(&mut self, id: NodeId) -> Fallible<Datum> {
        let node = self.program.node(id);
        self.work.spent += 1;
        self.operate(id, &node.operation).map_err(|problem| problem.or_at(node.span))
    }

    #[inline(always)]
    fn operate(&mut self, id: NodeId, operation: &'p Operation) -> Fallible<Datum> {
        match *operation {
            Operation::Constant(datum) => Ok(datum),
            Operation::Local(local) => Ok(self.local(local)),
            Operation::Step(step) => self.read_step(step),
            Operation::Total(step) => self.read_step(self.program.version(step, self.context.place)),
            Operation::Broken => unreachable!("a program with a mistake is never run"),
            Operation::Dice(ref dice) => self.roll(dice, id).map(Datum::Whole),
            Operation::ComputedDice(ref dice) => self.computed_dice(dice, id),
            Operation::Roll(text) => self.roll_text(text, id),
            Operation::List(ref items) => self.list(items).map(Datum::List),
            Operation::Record(keys, ref values) => Ok(Datum::Record(Fields::new(keys, self.list(values)?))),
            Operation::ComputedRecord(ref parts) => self.computed_record(parts),
            Operation::Template(ref parts) => {
                self.with_all(parts, |machine, parts| machine.calculator().text(parts, None))
            }
            Operation::Comprehension(ref comprehension) => self.comprehension(comprehension),
            Operation::Index(target, key) => self.index(target, key),
            Operation::Get(target, key, fallback) => {
                let (target, key) = (self.evaluate(target)?, self.evaluate(key)?);
                let found = if target == Datum::Null { None } else { self.find_part(target, key)? };
                found.map_or_else(|| self.evaluate(fallback), Ok)
            }
            Operation::Read(ref read) => self.watched(Scope::Node(id), |machine| machine.read(read, None)),
            Operation::Has(table, key) => self.has_row(table, key),
            Operation::Cells(table) => self.cells(table),
            Operation::Draw(table, count) => self.draw_rows(table, count, id),
            Operation::DrawItems(list, count) => self.draw_items(list, count),
            Operation::Pick(list) => self.pick(list),
            Operation::Call(function, ref arguments) => self.call(function, arguments, id),
            Operation::Builtin(builtin, ref arguments) => {
                self.with_all(arguments, |machine, arguments| match C::EVERY_PATH && any_unknown(arguments) {
                    true => machine.calculator().apply_unknown(builtin, arguments),
                    false => builtin.apply(machine.calculator(), arguments),
                })
            }
            Operation::Repeat { count, item, sorted } => self.repeat(count, item, sorted),
            Operation::Maximum(inner) => self.maximum(inner),
            Operation::Negate(operand) => {
                let operand = self.evaluate(operand)?;
                self.calculator().combine(Combine::Multiply, operand, Datum::Whole(-1))
            }
            Operation::Not(operand) => Ok((!self.holds(operand)?).into()),
            Operation::Binary(Operator::And, left, right) => Ok((self.holds(left)? && self.holds(right)?).into()),
            Operation::Binary(Operator::Or, left, right) => Ok((self.holds(left)? || self.holds(right)?).into()),
            Operation::Binary(operator, left, right) => {
                let (left, right) = (self.evaluate(left)?, self.evaluate(right)?);
                match C::EVERY_PATH && any_unknown(&[left, right]) {
                    true => self.calculator().binary_unknown(operator, left, right),
                    false => self.calculator().binary(operator, left, right),
                }
            }
            Operation::If(condition, then, otherwise) => {
                let branch = if self.holds(condition)? { then } else { otherwise };
                self.evaluate(branch)
            }
            Operation::Let(value, body) => {
                let value = self.evaluate(value)?;
                self.with_locals(&[value], |machine| machine.evaluate(body))
            }
        }
    }

    /// Works out some nodes in order, and hands over their values.
    #[inline(never)]
    pub(super) fn with_all<T>(
        &mut self,
        nodes: &[NodeId],
        work: impl FnOnce(&mut Self, &[Datum]) -> Fallible<T>,
    ) -> Fallible<T> {
        let mut values = SmallVec::<[Datum; 8]>::new();
        for &node in nodes {
            values.push(self.evaluate(node)?);
        }
        work(self, &values)
    }

    #[inline]
    fn index(&mut self, target: NodeId, key: NodeId) -> Fallible<Datum> {
        if C::EVERY_PATH
            && let Some(step) = self.program.step_read(target, self.context.place)
            && self.values[step as usize].is_none()
        {
            let key = self.evaluate(key)?;
            if let Some(field) = if key.is_text() { self.field_of(step, key)? } else { C::field(self, step, key)? } {
                return Ok(field);
            }
            let whole = self.read_step(step)?;
            return self.part(whole, key);
        }
        let (target, key) = (self.evaluate(target)?, self.evaluate(key)?);
        self.part(target, key)
    }

    #[inline(never)]
    fn repeat(&mut self, count: NodeId, item: NodeId, sorted: bool) -> Fallible<Datum> {
        let (count, mut items) = (self.evaluate_as(count, Arena::need_count)?, SmallVec::<[Datum; 16]>::new());
        self.arena.check_length(count)?;
        for _ in 0..count {
            self.work.spend(1)?;
            items.push(self.evaluate(item)?);
        }
        if sorted {
            self.calculator().sort(&mut items, true)?;
        }
        self.arena.list(&items).map(Datum::List)
    }

    fn pick(&mut self, list: NodeId) -> Fallible<Datum> {
        let list = Some(self.evaluate_as(list, Arena::need_values)?)
            .filter(|list| !list.is_empty())
            .ok_or_else(|| empty("pick"))?;
        self.pick_row(Chances::Even(list.len())).map(|at| self.arena.item(list, at))
    }

    #[inline(never)]
    fn draw_items(&mut self, list: NodeId, count: NodeId) -> Fallible<Datum> {
        let (list, count) = (self.evaluate_as(list, Arena::need_values)?, self.evaluate_as(count, Arena::need_count)?);
        if count > list.len() {
            return Err(too_few(count, list.len()));
        }
        let place = |at: usize| Datum::Whole(at as i64);
        let mut drawn = match self.context.at_highest {
            true => (0..list.len()).rev().take(count).map(place).collect(),
            false => {
                self.different(count, |machine| C::row(machine, Chances::Even(list.len())).map(place), |_, at| at)?
            }
        };
        for at in &mut drawn {
            *at = self.arena.item(list, self.arena.need_count(*at)?);
        }
        self.arena.list(&drawn).map(Datum::List)
    }

    #[inline]
    pub fn local(&self, local: u32) -> Datum {
        self.locals[self.locals.len() - 1 - local as usize]
    }

    #[inline(always)]
    pub(super) fn roll(&mut self, dice: &Dice, node: NodeId) -> Fallible<i64> {
        if self.context.at_highest {
            return dice.highest();
        }
        self.work.spend(dice.work())?;
        C::dice(self, dice, node)
    }

    /// A number is its own roll, since a column of dice often has a plain 1 in it.
    #[inline(never)]
    fn roll_text(&mut self, text: NodeId, node: NodeId) -> Fallible<Datum> {
        let text = self.evaluate(text)?;
        if text.is_number() {
            return Ok(text);
        }
        let text = self.arena.need_text(text)?;
        self.work.spend(16 + 4 * text.len() as u64)?;
        let roll = Roll::parse(text)?;
        self.watched(Scope::Node(node), |machine| machine.roll_parts(&roll, node))
    }

    fn roll_parts(&mut self, roll: &Roll, node: NodeId) -> Fallible<Datum> {
        match roll {
            Roll::Number(number) => self.arena.number(*number),
            Roll::Dice(dice, written) => {
                let total = self.roll(dice, node)?;
                if !self.context.at_highest {
                    self.note(Event::Term(written));
                }
                Ok(Datum::Whole(total))
            }
            Roll::Arithmetic(operator, parts) => {
                let (left, right) = (self.roll_parts(&parts[0], node)?, self.roll_parts(&parts[1], node)?);
                self.calculator().binary(*operator, left, right)
            }
        }
    }

    #[inline(never)]
    fn computed_dice(&mut self, term: &ComputedDice, node: NodeId) -> Fallible<Datum> {
        let dice = self.dice_of(term)?;
        self.roll(&dice, node).map(Datum::Whole)
    }

    fn dice_of(&mut self, term: &ComputedDice) -> Fallible<Dice> {
        let count = self.evaluate_as(term.count, Arena::need_whole)?;
        let die = term.die.clone().or_else(|sides| self.evaluate_as(sides, Arena::need_whole).map(Die::Sides))?;
        let modifiers = term
            .modifiers
            .iter()
            .map(|modifier| modifier.try_map(|&amount| self.evaluate_as(amount, Arena::need_whole)));
        Dice::new(count, die, modifiers.collect::<Fallible<SmallVec<[_; 2]>>>()?)
    }

    fn list(&mut self, items: &[NodeId]) -> Fallible<Slice> {
        self.with_all(items, |machine, items| machine.arena.list(items))
    }

    fn computed_record(&mut self, parts: &[NodeId]) -> Fallible<Datum> {
        self.with_all(parts, |machine, parts| {
            let start = machine.arena.pending.len();
            machine.arena.pending.extend_from_slice(parts);
            machine.collect_pairs(start)
        })
    }

    /// Makes a record of the keys and values that alternate on the pending items.
    fn collect_pairs(&mut self, start: usize) -> Fallible<Datum> {
        type Items = SmallVec<[Datum; 16]>;
        let (keys, values): (Items, Items) =
            self.arena.pending[start..].chunks_exact(2).map(|pair| (pair[0], pair[1])).unzip();
        self.arena.pending.truncate(start);
        self.arena.record_of(&keys, &values)
    }

    #[inline(never)]
    fn comprehension(&mut self, comprehension: &Comprehension) -> Fallible<Datum> {
        let [Clause::For(list), ..] = comprehension.clauses[..] else { return Ok(Datum::Null) };
        let list = self.items(list)?;
        self.comprehension_over(comprehension, list)
    }

    /// A comprehension whose first `for` walks this list.
    #[inline]
    pub fn comprehension_over(&mut self, comprehension: &Comprehension, list: Slice) -> Fallible<Datum> {
        let start = self.arena.pending.len();
        let settled = self.clauses(comprehension, list, &comprehension.clauses[1..], start)?;
        match (comprehension.settled_by, comprehension.key) {
            (Some(answer), _) => Ok((answer == settled).into()),
            (None, None) => self.arena.collect(start).map(Datum::List),
            _ if comprehension.keyed_by_list => {
                Ok(Datum::Record(Fields::new(self.arena.keys(list)?, self.arena.collect(start)?)))
            }
            (None, Some(_)) => self.collect_pairs(start),
        }
    }

    /// Runs a `for` and the clauses after it. True if an item settled the answer.
    fn clauses(&mut self, comprehension: &Comprehension, list: Slice, rest: &[Clause], start: usize) -> Fallible<bool> {
        self.work.spend(list.len() as u64)?;
        self.arena.check_length(self.arena.pending.len() - start)?;
        let slot = self.locals.len();
        self.locals.push(Datum::Null);
        let mut settled = false;
        'items: for index in 0..list.len() {
            self.locals[slot] = self.arena.item(list, index);
            self.work.spend(0)?;
            let mut rest = rest;
            while let [Clause::If(condition), after @ ..] = rest {
                if !self.holds(*condition)? {
                    continue 'items;
                }
                rest = after;
            }
            if let [Clause::For(inner), rest @ ..] = rest {
                let inner = self.items(*inner)?;
                settled = self.clauses(comprehension, inner, rest, start)?;
            } else if let Some(answer) = comprehension.settled_by {
                settled = self.holds(comprehension.item)? == answer;
            } else {
                if let (Some(key), false) = (comprehension.key, comprehension.keyed_by_list) {
                    let key = self.evaluate(key)?;
                    self.arena.pending.push(key);
                }
                let item = self.evaluate(comprehension.item)?;
                self.arena.pending.push(item);
            }
            if settled {
                break;
            }
        }
        self.locals.truncate(slot);
        Ok(settled)
    }

    #[inline(never)]
    fn maximum(&mut self, inner: NodeId) -> Fallible<Datum> {
        let before = std::mem::replace(&mut self.context.at_highest, true);
        let value = self.evaluate(inner);
        self.context.at_highest = before;
        value
    }

    #[inline(never)]
    fn call(&mut self, function: u32, arguments: &[NodeId], node: NodeId) -> Fallible<Datum> {
        let (function, outside) = (&self.program.functions[function as usize], self.locals.len());
        let value = self.watched(Scope::Node(node), |machine| {
            for &argument in arguments {
                let argument = machine.evaluate(argument)?;
                machine.locals.push(argument);
            }
            let body = |machine: &mut Self| machine.nested(&function.name, |machine| machine.evaluate(function.body));
            if C::EVERY_PATH && !machine.program.node(node).rolls && are_of_one_roll(&machine.locals[outside..]) {
                let arguments = machine.locals.split_off(outside);
                return machine.side_by_side(&arguments, |machine, known| {
                    machine.guarded(|machine| machine.with_locals(known, body))
                });
            }
            body(machine)
        });
        self.finally(value, |machine| machine.locals.truncate(outside))
    }

    /// A field of a record or an item of a list.
    #[inline]
    pub(super) fn part(&mut self, target: Datum, key: Datum) -> Fallible<Datum> {
        if let (Datum::Record(fields), Datum::Symbol(_)) = (target, key) {
            return self.field(fields, key).ok_or_else(|| self.arena.no_such_part(target, key));
        }
        self.find_part(target, key)?.ok_or_else(|| self.arena.no_such_part(target, key))
    }

    #[inline]
    fn field(&mut self, fields: Fields, key: Datum) -> Option<Datum> {
        self.work.spent += fields.keys().len() as u64 / 8;
        self.arena.field(fields, key)
    }

    #[inline(never)]
    pub(super) fn find_part(&mut self, target: Datum, key: Datum) -> Fallible<Option<Datum>> {
        match (target, key) {
            (Datum::Record(fields), _) => {
                let key = if let Datum::Symbol(_) = key { key } else { self.arena.key(key)? };
                Ok(self.field(fields, key))
            }
            (Datum::List(list), Datum::Whole(number)) => {
                Ok((1..=list.len() as i64).contains(&number).then(|| self.arena.item(list, number as usize - 1)))
            }
            _ => Err(self.has_no_parts(target, key)),
        }
    }

    #[cold]
    fn has_no_parts(&self, target: Datum, key: Datum) -> Problem {
        match target {
            Datum::List(_) => self
                .arena
                .expected("the number of an item", key)
                .help("a list has no fields: write `xs[1]`, or `[x.field for x in xs]`"),
            _ => self.arena.expected(&format!("a record or list to take {} from", self.arena.describe(key)), target),
        }
    }
}
