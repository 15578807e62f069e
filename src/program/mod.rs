//! The checked program: rules whose names are indices, ready to run.

pub mod builtins;
pub mod compile;
mod effects;
mod forecast;
mod node;
mod shape;

pub mod spelling;
mod step;
mod table;

pub use builtins::Builtin;
pub use effects::{Effects, Unit};
pub use forecast::Forecast;
pub use node::{Clause, Comprehension, ComputedDice, Node, NodeId, Operation, Read};
pub use shape::Shape;
pub use step::{
    Arrangement, Block, Body, Call, Carried, Change, Choice, Duty, Function, HowMany, Inputs, Layout, Loop, Origin,
    Procedure, Rounds, Shown, Step, Total,
};
pub use table::{NumberIndex, Pattern, Row, Table};

use crate::base::source::{Sources, Span};
use crate::value::{Arena, Datum};

/// Steps, tables and functions are numbered across all the procedures. The main procedure is the first.
#[derive(Clone, Debug, Default)]
pub struct Program {
    pub sources: Sources,
    /// The constants.
    pub arena: Arena,
    pub nodes: Vec<Node>,
    pub tables: Vec<Table>,
    pub functions: Vec<Function>,
    pub steps: Vec<Step>,
    pub procedures: Vec<Procedure>,
    pub effects: Effects,
}

impl Program {
    pub fn node(&self, node: NodeId) -> &Node {
        &self.nodes[node as usize]
    }

    pub fn operation(&self, node: NodeId) -> &Operation {
        &self.node(node).operation
    }

    pub fn span(&self, node: NodeId) -> Span {
        self.node(node).span
    }

    pub fn constant(&self, node: NodeId) -> Option<Datum> {
        if let Operation::Constant(datum) = self.operation(node) { Some(*datum) } else { None }
    }

    pub fn step(&self, step: u32) -> &Step {
        &self.steps[step as usize]
    }

    pub fn table(&self, table: u32) -> &Table {
        &self.tables[table as usize]
    }

    /// The steps of a procedure; none if there is no such procedure, as for an expression on its own.
    pub fn steps_of(&self, procedure: usize) -> std::ops::Range<u32> {
        self.procedures.get(procedure).map_or(0..0, |procedure| procedure.steps.clone())
    }

    /// The written step that a step is, or is part of.
    pub fn written(&self, step: u32) -> u32 {
        if let Origin::Lowered(written) = self.step(step).origin { written } else { step }
    }

    /// The step that a step is a later version of, or else itself.
    pub fn first_version(&self, step: u32) -> u32 {
        if let Body::Total(total) = self.step(step).body { total.first } else { step }
    }

    /// What holds a step's value as seen from a place, or from the end.
    pub fn version(&self, step: u32, place: Option<u32>) -> u32 {
        let versions = &self.step(step).versions;
        let seen = versions.partition_point(|&version| place.is_none_or(|place| self.step(version).place < place));
        versions[..seen].last().copied().unwrap_or(step)
    }

    /// The step that a node stands for at a place, if it is just that.
    #[inline]
    pub fn step_read(&self, node: NodeId, place: Option<u32>) -> Option<u32> {
        match *self.operation(node) {
            Operation::Step(step) => Some(step),
            Operation::Total(step) => Some(self.version(step, place)),
            _ => None,
        }
    }

    /// The steps that one calls or repeats.
    pub fn inner_steps<'p>(&'p self, step: &'p Step) -> Option<&'p [u32]> {
        match &step.body {
            Body::Call(call) => Some(&self.procedures[call.procedure].order),
            Body::Block(block) => Some(&block.order),
            _ => None,
        }
    }

    pub fn procedure_of(&self, step: u32) -> &Procedure {
        let step = self.written(step);
        self.procedures.iter().find(|procedure| procedure.steps.contains(&step)).unwrap_or(&self.procedures[0])
    }

    /// Visits a node and all below it, but not the tables and functions that they use.
    pub fn walk(&self, root: NodeId, visit: &mut impl FnMut(NodeId)) {
        visit(root);
        self.operation(root).for_each_child(|child, _| self.walk(child, visit));
    }

    /// The local names from outside a node that it reads, in ascending order.
    pub fn free_locals(&self, root: NodeId) -> Vec<u32> {
        fn gather(program: &Program, node: NodeId, named: u32, free: &mut Vec<u32>) {
            match program.operation(node) {
                Operation::Local(local) => free.extend(local.checked_sub(named)),
                operation => operation.for_each_child(|child, more| gather(program, child, named + more, free)),
            }
        }
        let mut free = Vec::new();
        gather(self, root, 0, &mut free);
        free.sort_unstable();
        free.dedup();
        free
    }
}
