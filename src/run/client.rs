//! What the interpreter leaves to its client: where dice come from, who decides, who watches, and whether one path is
//! followed or all of them. Each default is that of a plain seeded run.

use super::{Chances, Machine, Part, Plan, Standing, Stepped, Stop};
use crate::base::limits;
use crate::base::number::Number;
use crate::base::problem::{Fact, Fallible, Kind, Problem};
use crate::language::dice::Dice;
use crate::program::NodeId;
use crate::value::{Datum, Value};

pub trait Client: Chance + Decisions + Observer + Course {}

impl<C: Chance + Decisions + Observer + Course> Client for C {}

/// Where dice come from.
pub trait Chance: Sized {
    #[inline]
    fn dice(machine: &mut Machine<Self>, dice: &Dice, _node: NodeId) -> Fallible<i64> {
        dice.roll(&mut machine.stream)
    }

    /// Picks a row or an item, as a referee would with a die.
    #[inline]
    fn row(machine: &mut Machine<Self>, chances: Chances) -> Fallible<usize> {
        Self::option(machine, chances)
    }

    /// Picks an option on the player's behalf.
    #[inline]
    fn option(machine: &mut Machine<Self>, chances: Chances) -> Fallible<usize> {
        Ok(chances.pick(&mut machine.stream))
    }
}

/// Who decides.
pub trait Decisions: Sized {
    /// If not, no offer is even prepared.
    fn asks(&self) -> bool {
        false
    }

    fn ask(_machine: &mut Machine<Self>, offer: &Offer) -> Fallible<Decision> {
        Ok(offer.own_pick())
    }

    /// Whether the run is to be saved, or goes on from a saved one. If not, the next three do not matter.
    fn keeps(&self) -> bool {
        false
    }

    /// What was rolled or chosen here before. `is_set` says that there is a setting for it.
    fn saved(_machine: &mut Machine<Self>, _part: Part, _is_set: bool) -> Fallible<Option<Value>> {
        Ok(None)
    }

    /// What the tests on the open step can do.
    fn standing(_machine: &Machine<Self>) -> Standing {
        Standing::New
    }

    /// Whether all so far has been saved or set, so that starting over would change nothing.
    fn is_stuck(&self) -> bool {
        false
    }
}

/// A decision that is put to the player.
#[derive(Default)]
pub struct Offer<'a> {
    pub step: u32,
    /// The key that a score is being picked for.
    pub subject: Option<Datum>,
    /// The roll that may be kept, if that is the question.
    pub rolled: Option<Datum>,
    /// The legal options, each with its cost.
    pub options: &'a [(Datum, Option<Number>)],
    /// What the procedure would take; none if it would stop.
    pub default: Option<usize>,
    /// Every option will have been taken in the end, so there is nothing to decide.
    pub is_forced: bool,
    pub may_stop: bool,
    pub open: bool,
    pub purse: Option<Number>,
    pub picked: &'a [Datum],
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Decision {
    Option(usize),
    Words(String),
    Done,
    /// Real dice have shown these, or no more of them are to be asked for.
    Faces(Vec<i64>),
    RollTheRest,
}

impl Offer<'_> {
    pub fn own_pick(&self) -> Decision {
        self.default.map_or(Decision::Done, Decision::Option)
    }

    /// How many decisions there are, leaving own words aside.
    pub fn ways(&self) -> usize {
        self.options.len() + usize::from(self.may_stop)
    }

    pub fn way(&self, at: usize) -> Decision {
        if at < self.options.len() { Decision::Option(at) } else { Decision::Done }
    }
}

/// Who watches. Nothing is reported while options are being weighed or a sheet is being worded.
pub trait Observer: Sized {
    fn open(_machine: &mut Machine<Self>, _scope: Scope) {}

    fn note(_machine: &mut Machine<Self>, _event: Event) {}

    /// With no value if the scope was refused or failed.
    fn close(_machine: &mut Machine<Self>, _value: Option<Datum>) {}

    /// The procedure that a step called has finished, or a round of its block, and those steps still have their values.
    fn returned(_machine: &mut Machine<Self>, _step: u32) -> Fallible<()> {
        Ok(())
    }
}

/// Something that holds further working.
#[derive(Clone, Copy, Debug)]
pub enum Scope {
    Step(u32),
    /// One round of a step, by its key or number.
    Round(Datum),
    /// A table or a function.
    Node(NodeId),
}

#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    Row {
        table: u32,
        row: u32,
        keys: &'a [Datum],
    },
    /// The dice just rolled came from a text, where they were written so.
    Term(&'a str),
    /// A table's die is to be rolled again.
    RowAgain,
    /// A step begins on its value, perhaps not for the first time.
    Attempt(u32),
    /// That attempt failed the test at this node.
    Failed(NodeId),
    /// This step refused, and the run starts over.
    StartOver(u32),
    /// Some steps have lost their values.
    Cleared,
    Chosen(Datum, Manner),
    /// A step or round that has a choice for its body came to this.
    Decided(Datum),
    /// A loop goes on to its next round with this value.
    Carried(Datum),
    /// A total is changed by this amount, and is then at this.
    Changed {
        amount: Datum,
        total: Datum,
    },
    Set,
    /// This has been made afresh, in a run that keeps what it makes.
    Made {
        part: Part<'a>,
        value: Datum,
        is_set: bool,
    },
    /// The rules would refuse what is saved, and it stays.
    Waived(&'a Problem),
    Calling(&'a Plan),
}

/// How a choice was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manner {
    Set,
    Preferred,
    Best,
    Random,
    Arranged,
    Player,
    Saved,
}

/// Whether one path is followed or all of them. Following all works by running the closures many times, so they must
/// keep no state between calls.
pub trait Course: Sized {
    const EVERY_PATH: bool = false;

    /// Works out a node, when every path is followed.
    fn node(machine: &mut Machine<Self>, node: NodeId) -> Fallible<Datum>
    where
        Self: Client,
    {
        machine.compute(node)
    }

    /// Picks one of some options by their weights, if there are any. They are listed only if they have to be.
    fn one_of<'p>(
        machine: &mut Machine<'p, Self>,
        list: impl FnOnce(&mut Machine<'p, Self>) -> Fallible<Vec<(Datum, u64)>>,
    ) -> Stepped<Option<Datum>>
    where
        Self: Client,
    {
        let (options, weights): (Vec<Datum>, Vec<u64>) = list(machine)?.into_iter().unzip();
        let chances = Chances::Weights(&weights, weights.iter().sum());
        Ok(if options.is_empty() { None } else { Some(options[Self::option(machine, chances)?]) })
    }

    /// Tries until an attempt gives a value. `None` if none ever does.
    #[inline]
    fn until<'p>(
        machine: &mut Machine<'p, Self>,
        attempt: impl Fn(&mut Machine<'p, Self>) -> Stepped<Option<Datum>>,
    ) -> Stepped<Option<Datum>> {
        let mark = machine.arena.mark();
        for _ in 0..limits::ATTEMPTS {
            if let Some(value) = attempt(machine)? {
                return Ok(Some(value));
            }
            machine.arena.release(mark);
            if machine.work.spend(1).is_err() {
                break;
            }
        }
        Ok(None)
    }

    /// Carries a value through numbered rounds until one gives `None`.
    #[inline]
    fn rounds<'p>(
        machine: &mut Machine<'p, Self>,
        mut state: Datum,
        round: impl Fn(&mut Machine<'p, Self>, Datum, usize) -> Stepped<Option<Datum>>,
    ) -> Stepped {
        for number in 0..=limits::ROUNDS {
            match round(machine, state, number)? {
                None => return Ok(state),
                Some(next) => state = next,
            }
        }
        Err(Stop::Fault(endless_loop()))
    }

    /// Runs the steps of a called procedure until none refuses, and gives their record.
    fn procedure(machine: &mut Machine<Self>, plan: &Plan) -> Fallible<Datum>
    where
        Self: Client,
    {
        machine.run_steps(plan)?;
        machine.outputs(plan)
    }

    /// Reads a step that has not run.
    fn missing(_machine: &mut Machine<Self>, step: u32) -> Problem {
        Problem::signal(Fact::NotRun(step))
    }

    /// Reads one field of a step that has not run, if that can be had without the rest.
    fn field(_machine: &mut Machine<Self>, _step: u32, _key: Datum) -> Fallible<Option<Datum>> {
        Ok(None)
    }
}

pub fn endless_loop() -> Problem {
    let problem = Problem::new(format!("this loop has not ended after {} rounds", limits::ROUNDS));
    problem.of_kind(Kind::TooMuchWork).help("make sure that each round brings it closer to failing `while`")
}

/// Dice from the seed, and choices left to the procedure.
pub struct Seeded;

impl Chance for Seeded {}
impl Decisions for Seeded {}
impl Observer for Seeded {}
impl Course for Seeded {}
