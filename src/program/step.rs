//! A step whose keys are known to make sense together.
//!
//! Local names come into scope in this order: the items of blocks, a loop's own name, the item of `each` or `for`, then for the keys
//! that judge an option the picks so far and `option`, or for `next` the `result`. The keys that test the whole step
//! see only its own name.

use super::NodeId;
use crate::base::number_set::NumberSet;
use crate::base::source::Span;
use crate::value::{Datum, Slice};

#[derive(Clone, Debug, Default)]
pub struct Step {
    pub name: String,
    pub span: Span,
    pub origin: Origin,
    /// Its rank in the order in which steps run.
    pub place: u32,
    /// The innermost block that repeats it.
    pub block: Option<u32>,
    /// If it is a total, the steps that hold its later values, in order.
    pub versions: Vec<u32>,
    /// Tells this step's dice from every other's.
    pub stream: u64,
    pub when: Option<NodeId>,
    pub otherwise: Option<NodeId>,
    pub rounds: Rounds,
    pub body: Body,
    pub until: Option<NodeId>,
    pub reroll_unless: Option<NodeId>,
    pub require: Option<NodeId>,
    /// It is a `value` with no `when`, rounds or tests.
    pub is_plain: bool,
    pub start_over: bool,
    /// The numbers that a setting may hold, and where that is said.
    pub settable: Option<(NumberSet, Span)>,
    pub because: Option<String>,
    /// A cell, which can read the item of a round.
    pub prompt: Option<NodeId>,
    pub label: Option<String>,
    pub section: Option<String>,
    pub gains: Option<String>,
    pub shown: Shown,
    pub layout: Option<Layout>,
    /// What it depends on when left alone.
    pub inputs: Inputs,
    /// What the tests on it depend on when its value is fixed.
    pub inputs_when_set: Inputs,
    /// The same when it has to be able to give that value.
    pub inputs_when_checked: Inputs,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    #[default]
    Written,
    /// It only requires a condition of the request.
    Condition,
    /// It does part of the work of this written step, such as its `add`.
    Lowered(u32),
}

#[derive(Clone, Debug, Default)]
pub struct Inputs {
    /// In ascending order, through tables and functions too.
    pub steps: Vec<u32>,
    pub rolls: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shown {
    #[default]
    Plain,
    As(NodeId),
    DataOnly,
    Private,
}

#[derive(Clone, Copy, Debug, Default)]
pub enum Rounds {
    #[default]
    Once,
    Each(NodeId),
    For(NodeId),
    Loop(Loop),
}

#[derive(Clone, Copy, Debug)]
pub struct Loop {
    pub start: NodeId,
    pub items: Option<NodeId>,
    pub condition: Option<NodeId>,
    pub next: NodeId,
}

#[derive(Clone, Debug, Default)]
pub enum Body {
    /// A bare requirement, or a loop that needs only `next`.
    #[default]
    Nothing,
    Value(NodeId),
    Choice(Box<Choice>),
    Arrangement(Arrangement),
    Call(Call),
    Total(Total),
    Block(Box<Block>),
}

/// A later value of a step that others change.
#[derive(Clone, Copy, Debug)]
pub struct Total {
    /// The step as it was written, and its name as the key of a record.
    pub first: u32,
    pub key: Datum,
    pub previous: u32,
    /// With the step whose value says what changes. None at the start of a block's round.
    pub change: Option<(Change, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Add,
    Put,
    /// Takes on what a block has left.
    Carry,
}

#[derive(Clone, Copy, Debug)]
pub struct Carried {
    /// The step that is given what the last round left, and the total's last step in a round.
    pub first: u32,
    pub last: u32,
    /// A record of numbers that is only added to is carried as the sum of what the block has added. The odds of one
    /// field then need no other.
    pub is_sum: bool,
}

/// Steps that are done in rounds. Its value is a record: the rounds under the block's own name, then each total as
/// they left it. [`Total`]s take that apart again.
#[derive(Clone, Debug, Default)]
pub struct Block {
    pub items: Option<NodeId>,
    /// The rounds make a record and not a list.
    pub is_keyed: bool,
    /// The steps of a round, and the one among them that says whether it is played.
    pub order: Vec<u32>,
    pub condition: Option<u32>,
    /// What makes up a round's record.
    pub outputs: Vec<u32>,
    pub output_keys: Slice,
    /// The totals from outside that it changes.
    pub carried: Vec<Carried>,
    pub keys: Slice,
    /// A place after all its steps.
    pub end: u32,
}

#[derive(Clone, Debug)]
pub struct Choice {
    pub options: NodeId,
    pub how_many: HowMany,
    pub repeats: bool,
    pub open: bool,
    pub allow: Option<NodeId>,
    /// The budget, then the cost of an option.
    pub purse: Option<(NodeId, NodeId)>,
    /// A list; `default` is a list of one.
    pub wishes: Option<NodeId>,
    pub best: Option<NodeId>,
    pub weight: Option<NodeId>,
    /// Whether the judging keys read the picks so far, which then have to be made into a list.
    pub reads_picks: bool,
    /// Cells for a player, which read an `amount` and an `option`.
    pub money: Option<NodeId>,
    pub detail: Option<NodeId>,
    /// Whether a player is asked. Like those cells, it has no part in what the step depends on.
    pub ask: Option<NodeId>,
}

#[derive(Clone, Copy, Debug)]
pub enum HowMany {
    One,
    Exactly(NodeId),
    UpTo(NodeId),
}

#[derive(Clone, Copy, Debug)]
pub struct Arrangement {
    pub numbers: NodeId,
    /// The keys to deal into, or how many pairs of a record may be swapped.
    pub into: Option<NodeId>,
    pub swaps: Option<NodeId>,
    pub minimums: Option<NodeId>,
    pub prefer: Option<NodeId>,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub procedure: usize,
    /// Steps of the called procedure, each with what it is set to.
    pub settings: Vec<(u32, NodeId)>,
}

/// What an expression does for its step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Duty {
    /// Makes the value, so is not needed when the value is set.
    Makes,
    /// Says which values are legal.
    Rules,
}

impl Step {
    pub fn is_choice(&self) -> bool {
        matches!(self.body, Body::Choice(_) | Body::Arrangement(_))
    }

    /// Whether it is always the same when left alone, and so is there to be set to anything.
    pub fn is_parameter(&self) -> bool {
        !self.is_choice() && !self.inputs.rolls && self.inputs.steps.is_empty()
    }

    /// Whether the step is done in rounds that can each be set.
    pub fn has_rounds(&self) -> bool {
        match self.rounds {
            Rounds::Once => matches!(self.body, Body::Block(_)),
            Rounds::Loop(_) => !matches!(self.body, Body::Nothing | Body::Value(_)),
            Rounds::Each(_) | Rounds::For(_) => true,
        }
    }

    /// Every expression that a run of the step can work out.
    pub fn expressions(&self) -> Vec<(NodeId, Duty)> {
        let mut rules = vec![self.when, self.until, self.require];
        let mut makes = vec![self.otherwise, self.reroll_unless];
        match self.rounds {
            Rounds::Once => {}
            Rounds::Each(items) | Rounds::For(items) => rules.push(Some(items)),
            Rounds::Loop(parts) => makes.extend([Some(parts.start), parts.items, parts.condition, Some(parts.next)]),
        }
        match &self.body {
            Body::Nothing | Body::Total(_) => {}
            Body::Block(block) => rules.push(block.items),
            Body::Value(value) => makes.push(Some(*value)),
            Body::Choice(choice) => {
                let count = if let HowMany::Exactly(count) | HowMany::UpTo(count) = choice.how_many {
                    Some(count)
                } else {
                    None
                };
                rules.extend([
                    Some(choice.options),
                    count,
                    choice.allow,
                    choice.purse.map(|purse| purse.0),
                    choice.purse.map(|purse| purse.1),
                ]);
                makes.extend([choice.wishes, choice.best, choice.weight]);
            }
            Body::Arrangement(arrangement) => {
                rules.extend([Some(arrangement.numbers), arrangement.into, arrangement.swaps, arrangement.minimums]);
                makes.push(arrangement.prefer);
            }
            Body::Call(call) => makes.extend(call.settings.iter().map(|&(_, value)| Some(value))),
        }
        let tagged = |nodes: Vec<Option<NodeId>>, duty| nodes.into_iter().flatten().map(move |node| (node, duty));
        tagged(rules, Duty::Rules).chain(tagged(makes, Duty::Makes)).collect()
    }
}

/// What a called procedure, or the main one, is made of.
#[derive(Clone, Debug, Default)]
pub struct Procedure {
    pub title: Option<String>,
    /// As they were written, and as they run. Those within a block that repeats are left to the block.
    pub steps: std::ops::Range<u32>,
    pub order: Vec<u32>,
    pub first_table: u32,
    pub first_function: u32,
    /// The steps that are not private, and their names as the keys of a record.
    pub outputs: Vec<u32>,
    pub output_keys: Slice,
    pub heading: Option<NodeId>,
    pub stat_block: Option<NodeId>,
    pub summary: Option<NodeId>,
    pub blanks: Vec<String>,
    pub sections: Vec<String>,
    pub compact: bool,
    /// By folded name.
    pub labels: rustc_hash::FxHashMap<String, String>,
}

impl Procedure {
    pub fn sheet_cells(&self) -> impl Iterator<Item = NodeId> + use<> {
        [self.heading, self.stat_block, self.summary].into_iter().flatten()
    }
}

/// A way to lay a step out that its value alone would not lead to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    Row,
    Boxes,
    Roster,
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub name: String,
    pub span: Span,
    pub wanted: bool,
    pub body: NodeId,
}
