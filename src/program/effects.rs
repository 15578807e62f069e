//! What an expression can do besides give a value: roll dice and read steps, through its tables and functions too.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{NodeId, Operation, Program};

/// Something that an expression can set going.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Unit {
    Function(u32),
    /// A table's die.
    Roll(u32),
    /// One column of a table, or whole rows.
    Cells(u32, Option<u32>),
}

/// What each unit does directly.
#[derive(Clone, Debug, Default)]
pub struct Effects(FxHashMap<Unit, Direct>);

#[derive(Clone, Debug, Default)]
struct Direct {
    /// Each step read, with one node that reads it.
    steps: Vec<(u32, NodeId)>,
    uses: Vec<Unit>,
    /// These two are true whether it does so directly or not.
    rolls: bool,
    reads_steps: bool,
}

impl Operation {
    pub fn units(&self) -> impl Iterator<Item = Unit> {
        match self {
            Operation::Call(function, _) => [Some(Unit::Function(*function)), None],
            Operation::Read(read) => {
                [Some(Unit::Cells(read.table, read.position)), read.keys.is_empty().then_some(Unit::Roll(read.table))]
            }
            Operation::Draw(table, _) => [Some(Unit::Cells(*table, None)), Some(Unit::Roll(*table))],
            Operation::Cells(table) => [Some(Unit::Cells(*table, None)), None],
            _ => [None, None],
        }
        .into_iter()
        .flatten()
    }

    fn rolls_itself(&self) -> bool {
        match self {
            Operation::Dice(_)
            | Operation::ComputedDice(_)
            | Operation::Roll(_)
            | Operation::Draw(..)
            | Operation::DrawItems(..)
            | Operation::Pick(_) => true,
            Operation::Read(read) => read.keys.is_empty(),
            _ => false,
        }
    }
}

impl Program {
    /// The expressions that make up a unit.
    pub fn roots(&self, unit: Unit) -> Vec<NodeId> {
        match unit {
            Unit::Function(function) => vec![self.functions[function as usize].body],
            Unit::Roll(table) => self.table(table).roll.into_iter().collect(),
            Unit::Cells(table, column) => {
                let cell = |row: &super::Row| match (self.operation(row.cell), column) {
                    (Operation::Constant(_), _) => None,
                    (Operation::Record(keys, cells), Some(column)) if *keys == self.table(table).columns => {
                        Some(cells[column as usize])
                    }
                    _ => Some(row.cell),
                };
                self.table(table).rows.iter().filter_map(cell).collect()
            }
        }
    }

    fn direct(&self, roots: &[NodeId]) -> Direct {
        let mut direct = Direct::default();
        for &root in roots {
            self.walk(root, &mut |node| match self.operation(node) {
                Operation::Step(step) | Operation::Total(step) => direct.steps.push((*step, node)),
                operation => direct.uses.extend(operation.units()),
            });
        }
        direct.steps.sort_unstable();
        direct.steps.dedup_by_key(|(step, _)| *step);
        direct.uses.sort_unstable();
        direct.uses.dedup();
        direct
    }

    fn can_roll(&self, node: NodeId, child_rolls: impl Fn(NodeId) -> bool) -> bool {
        let operation = self.operation(node);
        let mut rolls = operation.rolls_itself()
            || operation.units().any(|unit| self.effects.0.get(&unit).is_some_and(|direct| direct.rolls));
        if !matches!(operation, Operation::Maximum(_)) {
            operation.for_each_child(|child, _| rolls = rolls || child_rolls(child));
        }
        rolls
    }

    fn can_roll_deeply(&self, node: NodeId) -> bool {
        self.can_roll(node, |child| self.can_roll_deeply(child))
    }

    /// Works out the effects of the nodes from `first` on.
    pub fn find_effects(&mut self, first: usize) {
        let (mut pending, mut users) = (Vec::new(), FxHashMap::<Unit, Vec<Unit>>::default());
        for node in first..self.nodes.len() {
            for unit in self.nodes[node].operation.units() {
                if !self.effects.0.contains_key(&unit) {
                    let direct = self.direct(&self.roots(unit));
                    direct.uses.iter().for_each(|&used| users.entry(used).or_default().push(unit));
                    self.effects.0.insert(unit, direct);
                    pending.push(unit);
                }
            }
        }
        self.find_readers(pending.clone(), &users);
        while let Some(unit) = pending.pop() {
            if !self.effects.0[&unit].rolls && self.roots(unit).into_iter().any(|root| self.can_roll_deeply(root)) {
                self.effects.0.entry(unit).or_default().rolls = true;
                pending.extend(users.remove(&unit).unwrap_or_default());
            }
        }
        for node in first..self.nodes.len() {
            self.nodes[node].rolls = self.can_roll(node as NodeId, |child| self.node(child).rolls);
        }
    }

    fn find_readers(&mut self, mut new: Vec<Unit>, users: &FxHashMap<Unit, Vec<Unit>>) {
        let effects = &mut self.effects.0;
        new.retain(|unit| {
            !effects[unit].steps.is_empty() || effects[unit].uses.iter().any(|used| effects[used].reads_steps)
        });
        while let Some(unit) = new.pop() {
            if !std::mem::replace(&mut effects.entry(unit).or_default().reads_steps, true) {
                new.extend(users.get(&unit).into_iter().flatten());
            }
        }
    }

    /// The units that these can set going, themselves included.
    pub fn reach(&self, units: impl IntoIterator<Item = Unit>) -> FxHashSet<Unit> {
        self.reach_through(units, |_| true)
    }

    fn reach_through(&self, units: impl IntoIterator<Item = Unit>, matters: impl Fn(&Unit) -> bool) -> FxHashSet<Unit> {
        let (mut seen, mut pending) = (FxHashSet::default(), Vec::from_iter(units));
        while let Some(unit) = pending.pop() {
            if matters(&unit) && seen.insert(unit) {
                pending.extend_from_slice(self.uses(unit));
            }
        }
        seen
    }

    pub fn uses(&self, unit: Unit) -> &[Unit] {
        self.effects.0.get(&unit).map_or(&[], |direct| &direct.uses)
    }

    /// Each step that these expressions can read, in ascending order, with one node that reads it.
    pub fn reads(&self, roots: &[NodeId]) -> Vec<(u32, NodeId)> {
        self.reads_at(roots, None)
    }

    pub fn steps_read(&self, roots: &[NodeId]) -> Vec<u32> {
        self.reads(roots).into_iter().map(|(step, _)| step).collect()
    }

    /// [`Program::reads`] from a place among the steps, where totals are not yet at their last.
    pub fn reads_at(&self, roots: &[NodeId], place: Option<u32>) -> Vec<(u32, NodeId)> {
        let Direct { mut steps, uses, .. } = self.direct(roots);
        if !uses.is_empty() {
            let mut further: Vec<(u32, NodeId)> = self
                .reach_through(uses, |unit| self.effects.0[unit].reads_steps)
                .iter()
                .flat_map(|unit| &self.effects.0[unit].steps)
                .copied()
                .collect();
            further.sort_unstable();
            steps.extend(further);
        }
        steps.iter_mut().for_each(|(step, node)| *step = self.step_read(*node, place).unwrap_or(*step));
        steps.sort_by_key(|(step, _)| *step);
        steps.dedup_by_key(|(step, _)| *step);
        steps
    }
}
