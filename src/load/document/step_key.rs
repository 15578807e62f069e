//! The keys of a step. Each is one entry here, which the decoder, house rules, the compiler, the schema, `show` and
//! snapshots all read. To add one, write its entry and give it an effect in `program/compile/step.rs`.

use std::fmt;

use super::keys::{Holds, Key, key};

/// How a key stands to the others of its step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Relation {
    /// The step must have one of these too.
    Needs(&'static [StepKey]),
    /// It needs one of these bodies, and goes when a house rule displaces that body.
    Serves(&'static [StepKey]),
    /// A step cannot have both, so a house rule that gives one takes away the other.
    Clashes(StepKey),
}

macro_rules! step_keys {
    ($($(#[$about:meta])* $group:ident {
        $($variant:ident = $name:literal, $holds:ident, $meaning:literal $(, $relation:expr)*;)*
    })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum StepKey { $($($variant,)*)* }

        $($(#[$about])* pub const $group: &[Key] = &[$(key($name, Holds::$holds, $meaning)),*];)*

        const ENTRIES: &[(StepKey, &str, &[Relation])] = &[$($(($variant, $name, &[$($relation),*]),)*)*];
    };
}

use Relation::*;
use StepKey::*;

step_keys! {
    /// What a step says, in the order in which `rollbook show` prints it.
    STEP {
        When = "when", Expression, "If false, the step is null and is left off the sheet.";
        Otherwise = "otherwise", Expression, "The value, in place of null, if `when` is false.", Needs(&[When]);
        Start = "start", Expression, "The first value of a loop.", Needs(&[For, While]), Needs(&[Next]);
        Each = "each", Binding, "\"a in list\": does the step for each item and gives a record.",
            Needs(&[Value, Choose, Arrange, Call, Steps, Add, Put]), Clashes(For), Clashes(Start);
        For = "for", Binding, "\"a in list\": does the step for each item and gives a list, or makes a round of a loop.",
            Needs(&[Value, Choose, Arrange, Call, Start, Steps, Add, Put]);
        While = "while", Expression, "A loop or a block goes on as long as this holds.", Needs(&[Start, Steps]);
        Value = "value", Expression, "The step's value.";
        Choose = "choose", Expression, "The options of a choice.";
        Allow = "allow", Expression, "Whether `option` is legal.", Serves(&[Choose]);
        Count = "count", Expression, "Choose exactly this many.", Serves(&[Choose]), Clashes(UpTo);
        UpTo = "up_to", Expression, "Choose this many or fewer.", Serves(&[Choose]);
        Repeats = "repeats", Flag, "Lets an option be taken more than once.", Needs(&[Count, UpTo]), Serves(&[Choose]);
        Open = "open", Flag, "Lets the player give words of their own. The options are then only suggestions.",
            Serves(&[Choose]);
        Budget = "budget", Expression, "What there is to spend.", Needs(&[Cost]), Serves(&[Choose]);
        Pay = "pay", Text, "The earlier step that is the budget, and that the cost is taken from.",
            Needs(&[Cost]), Serves(&[Choose]);
        Cost = "cost", Expression, "The price of `option`.", Needs(&[Budget, Pay]), Serves(&[Choose]);
        Money = "money", Cell, "How a player is told an `amount`: a cost, or what is left.", Needs(&[Cost]), Serves(&[Choose]);
        Detail = "detail", Cell, "What a player is told beside each `option`.", Serves(&[Choose]);
        Arrange = "arrange", Expression, "A list of numbers to deal into a record, or a record to swap within.",
            Needs(&[Into, Swaps]);
        Into = "into", Expression, "The keys of the arranged record.", Serves(&[Arrange]);
        Swaps = "swaps", Expression, "How many pairs of the record may be swapped.", Serves(&[Arrange]), Clashes(Into);
        Minimums = "minimums", Expression, "The least that each key of the arranged record may have.", Serves(&[Arrange]);
        Default = "default", Expression, "The option taken when nobody is asked, if it is legal.",
            Serves(&[Choose]), Clashes(Prefer);
        Prefer = "prefer", Expression, "Wishes, taken in order when nobody is asked.", Serves(&[Choose, Arrange]);
        Best = "best", Expression, "When nobody is asked, take the `option` for which this is highest.", Serves(&[Choose]);
        Weight = "weight", Expression, "The chance of `option` when nobody is asked.", Serves(&[Choose]);
        StartOver = "start_over", Flag, "Starts the run over if there is no legal option.", Serves(&[Choose, Arrange]);
        Prompt = "prompt", Text, "The question to ask the player.";
        Ask = "ask", Expression, "If false, the player is not asked and the procedure decides.", Serves(&[Choose]);
        Call = "call", Text, "A procedure to run: a path or a bundled name.";
        Set = "set", Settings, "Steps of the called procedure to fix, each to an expression.", Serves(&[Call]);
        Steps = "steps", Structure, "The steps of a block.",
            Clashes(Start), Clashes(Otherwise), Clashes(Require), Clashes(Until), Clashes(RerollUnless);
        Next = "next", Expression, "The value of a loop after each round.", Needs(&[Start]);
        Until = "until", Expression, "Rolls this step again until true.", Needs(GIVES_A_VALUE);
        RerollUnless = "reroll_unless", Expression,
            "If false, the player may roll this step again. Left alone, the procedure does.", Needs(GIVES_A_VALUE);
        Require = "require", Expression, "If false, the run starts over.";
        Settable = "settable", Text, "The numbers that the step may be set to in place of its roll, such as \"3-18\".", Serves(&[Value]);
        Put = "put", Expression, "Earlier steps, each with a value that replaces its own.";
        Add = "add", Expression, "Earlier steps, each with what to add to it.";
        Because = "because", Text, "What to tell the user if this step can never be satisfied.";
        Label = "label", Text, "The step's caption on the sheet.";
        Section = "section", Text, "The heading that it goes under.";
        Show = "show", Shown, "false keeps the step off the sheet. Text is a cell to print in place of the value.";
        Layout = "layout", Text,
            "\"row\" keeps a record on one line, \"boxes\" gives each item a box to tick, and \"roster\" lists called results at the top.";
        Gains = "gains", Text, "A caption under which the page offers to add to this step, as play goes on.";
        Private = "private", Flag, "Marks a working value that appears in no output.";
    }
    /// Where a step goes, in a new step or a changed one.
    PLACED_STEP {
        After = "after", Text, "The step that this one follows.";
        Before = "before", Text, "The step that this one goes before.";
    }
    NEW_STEP {
        Name = "name", Text, "The name that this step sets.";
    }
    CHANGED_STEP {
        Drop = "drop", Texts, "Keys to take away from the step.";
        Replace = "replace", Flag, "Takes away all the step's keys first.";
        Remove = "remove", Flag, "Takes the step out of the procedure.";
    }
}

const GIVES_A_VALUE: &[StepKey] = &[Value, Choose, Arrange, Call, Start, Add, Put];

impl StepKey {
    /// The things that a step can do, of which it does one.
    pub const BODIES: &[StepKey] = &[Value, Choose, Arrange, Call, Steps];

    /// The keys that have no part in any value. `private` has: it takes a field from the record of a call.
    pub const COSMETIC: &[StepKey] = &[Ask, Money, Detail, Label, Section, Show, Layout, Gains, Prompt, Because];

    /// Whether a step with this key may still be run by working out its `value` and no more.
    pub fn leaves_plain(self) -> bool {
        !self.is_rule() || Self::COSMETIC.contains(&self) || [Value, Settable, Private, Add, Put].contains(&self)
    }

    pub fn named(name: &str) -> Option<StepKey> {
        ENTRIES.iter().find(|entry| entry.1 == name).map(|entry| entry.0)
    }

    pub fn name(self) -> &'static str {
        ENTRIES[self as usize].1
    }

    /// The keys of [`STEP`], in order.
    pub fn rules() -> impl Iterator<Item = StepKey> {
        ENTRIES[..STEP.len()].iter().map(|entry| entry.0)
    }

    /// Whether it is one of [`StepKey::rules`], and not an instruction to place or change the step.
    pub fn is_rule(self) -> bool {
        (self as usize) < STEP.len()
    }

    fn relations(self) -> &'static [Relation] {
        ENTRIES[self as usize].2
    }

    /// Sets of keys. The step must have one from each.
    pub fn needs(self) -> impl Iterator<Item = &'static [StepKey]> {
        self.relations().iter().filter_map(|relation| match relation {
            Needs(keys) | Serves(keys) => Some(*keys),
            Clashes(_) => None,
        })
    }

    pub fn serves(self, body: StepKey) -> bool {
        self.relations().iter().any(|relation| matches!(relation, Serves(bodies) if bodies.contains(&body)))
    }

    pub fn clashes_with(self, other: StepKey) -> bool {
        let are_two_bodies = self != other && Self::BODIES.contains(&self) && Self::BODIES.contains(&other);
        are_two_bodies || self.relations().contains(&Clashes(other)) || other.relations().contains(&Clashes(self))
    }
}

impl fmt::Display for StepKey {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
    }
}
