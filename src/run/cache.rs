//! Remembering, from one item to the next, what takes no chance to work out.
//!
//! Most of a procedure follows from a few things, such as a race and a class, that come up again and again. Each
//! expression without dice, and each step, is watched; if it is costly, its results are stored by its inputs for as
//! long as that saves more work than it makes. A result that is recalled is still charged its full work, so nothing
//! that a run gives depends on what has been remembered.

use fixedbitset::FixedBitSet;
use hashbrown::HashTable;
use smallvec::SmallVec;

use super::{Client, Machine};
use crate::program::{Body, NodeId, Operation, Program};
use crate::value::{Arena, Datum, Kept, mix};

/// Items made before anything is remembered, so that a short run pays nothing.
const WARM_UP: u64 = 16;
/// What may be stored, in arena items. Each takes about 20 bytes with its share of the index.
const ROOM: usize = 250_000;
const MOST_INPUTS: usize = 12;
/// The largest input or result, in items.
const LARGEST: u64 = 400;
/// Bits that tell which inputs have been seen, for each item of room.
const SIGHTINGS: usize = 8;
/// In units of work: looking a result up, the extra for one that is far away in memory, and storing one.
const LOOKUP: i64 = 2;
const FAR: i64 = 8;
const STORING: i64 = 10;
/// The runs of a site that are timed before it is judged.
const TRIALS: u32 = 6;

/// Marks of a node or step. Any other is the index of its site, plus `FIRST_SITE`.
const IGNORED: u32 = 0;
const UNSEEN: u32 = 1;
const FIRST_SITE: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Input {
    Local(u32),
    Step(Source),
    /// One field of a step, which is far likelier to come up again than the whole.
    Field(Source, Datum),
}

/// A step, and whether it is a total that is read as far on as the run has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Source(u32, bool);

impl Source {
    fn of(operation: &Operation) -> Option<Self> {
        match *operation {
            Operation::Step(step) => Some(Self(step, false)),
            Operation::Total(step) => Some(Self(step, true)),
            _ => None,
        }
    }
}

/// Something whose results may be remembered.
#[derive(Clone, Copy)]
pub enum Cached {
    Node(NodeId),
    Step(u32),
    /// The weights of a step's options, with the list of options where `option` would be.
    Weights(u32),
}

impl Program {
    #[inline]
    fn place(&self, cached: Cached) -> usize {
        match cached {
            Cached::Node(node) => node as usize,
            Cached::Step(step) => self.nodes.len() + 2 * step as usize,
            Cached::Weights(step) => self.nodes.len() + 2 * step as usize + 1,
        }
    }

    fn cached_at(&self, place: usize) -> Cached {
        match place.checked_sub(self.nodes.len()) {
            None => Cached::Node(place as NodeId),
            Some(past) if past % 2 == 0 => Cached::Step(past as u32 / 2),
            Some(past) => Cached::Weights(past as u32 / 2),
        }
    }
}

#[derive(Default)]
struct Site {
    /// Its index in `marks`.
    place: usize,
    trials: u32,
    /// The most work that a run of it has really taken.
    cost: i64,
    /// None until it has proved costly.
    inputs: Option<Box<[Input]>>,
    /// Work saved, less work added.
    gain: i64,
    stored: HashTable<Stored>,
}

impl Site {
    /// The work of looking a result up. A large table is mostly outside the processor's cache.
    fn lookup(&self) -> i64 {
        LOOKUP
            + self.inputs.as_ref().map_or(0, |inputs| inputs.len() as i64)
            + if self.stored.len() > 128 { FAR } else { 0 }
    }
}

/// Looking a result up is mostly waiting for memory, so the usual one lies whole in its table.
struct Stored {
    digest: u32,
    /// The work for it, which the limits keep within 32 bits.
    charged: u32,
    result: Datum,
    inputs: SmallVec<[Datum; 2]>,
}

fn spread(digest: u32) -> u64 {
    u64::from(digest) << 32 | u64::from(digest)
}

#[derive(Default)]
pub struct Cache {
    /// By [`Program::place`]. Empty until the warm-up is over.
    marks: Vec<u32>,
    sites: Vec<Site>,
    /// Results of this item, which can be used once their contents have been moved below the floor.
    waiting: Vec<(u32, Stored)>,
    kept: Kept,
    /// Inputs are stored only when seen twice, since most that are seen once never come again.
    sighted: FixedBitSet,
    items: u64,
    /// Nothing needs doing before this item.
    rest_until: u64,
    used: usize,
    /// What may be stored. With none, the cache is off.
    room: usize,
    /// Work that has been charged for recalled results, and so not really done.
    recalled: u64,
}

impl Cache {
    /// How much a site may lose before it is dropped. It grows with the run, as the chance to recoup does.
    fn allowance(&self) -> i64 {
        500 + self.items as i64 / 2
    }

    /// Counts an item, and moves the results of the last one below the arena's floor.
    #[inline]
    pub fn next_item(&mut self, program: &Program, arena: &mut Arena) {
        self.items += 1;
        if self.items >= self.rest_until.max(WARM_UP) && self.room > 0 {
            self.tend(program, arena);
        }
    }

    fn tend(&mut self, program: &Program, arena: &mut Arena) {
        self.used += self.kept.size();
        arena.release_keeping(arena.floor, &mut self.kept);
        arena.floor = arena.mark();
        for (site, stored) in self.waiting.drain(..) {
            self.sites[site as usize]
                .stored
                .insert_unique(spread(stored.digest), stored, |stored| spread(stored.digest));
        }
        if self.items.is_power_of_two() {
            self.review(program);
        }
        self.rest_until = (self.items + 1).next_power_of_two();
    }

    /// Starts watching, or gives the sites that were dropped another chance.
    fn review(&mut self, program: &Program) {
        if self.marks.is_empty() {
            let nodes = program.nodes.iter().map(|node| if node.rolls { IGNORED } else { UNSEEN });
            self.marks = nodes
                .chain(program.steps.iter().flat_map(|step| {
                    [
                        if step.is_plain || step.block.is_some() || matches!(step.body, Body::Total(_) | Body::Block(_))
                        {
                            IGNORED
                        } else {
                            UNSEEN
                        },
                        UNSEEN,
                    ]
                }))
                .collect();
        }
        for (mark, site) in (FIRST_SITE..).zip(&self.sites).filter(|(_, site)| site.inputs.is_some()) {
            self.marks[site.place] = mark;
        }
    }
}

impl<C: Client> Machine<'_, C> {
    /// Turns the cache on, for one of so many machines at work together. An observer would miss what is recalled.
    pub fn with_cache(mut self, machines: usize) -> Self {
        self.cache.room = ROOM.div_ceil(machines.max(1).div_ceil(2));
        self
    }

    pub fn recalled(&self) -> u64 {
        self.cache.recalled
    }

    #[inline]
    pub(super) fn cached<E>(
        &mut self,
        what: Cached,
        work: impl FnOnce(&mut Self) -> Result<Datum, E>,
    ) -> Result<Datum, E> {
        let place = self.program.place(what);
        if self.cache.marks.get(place).is_some_and(|&mark| mark != IGNORED) {
            self.recall(place, work)
        } else {
            work(self)
        }
    }

    /// The result of `work`, which is what the node or step at `place` does.
    #[inline(never)]
    fn recall<E>(&mut self, place: usize, work: impl FnOnce(&mut Self) -> Result<Datum, E>) -> Result<Datum, E> {
        let index = self.cache.marks[place].wrapping_sub(FIRST_SITE);
        let Some(inputs) = self.cache.sites.get(index as usize).and_then(|site| site.inputs.as_deref()) else {
            return self.try_out(place, work);
        };
        let (mut key, mut hash) = ([Datum::Null; MOST_INPUTS], u64::from(index) << 48);
        for (datum, &input) in key.iter_mut().zip(inputs) {
            let value = match input {
                Input::Local(local) => Some(self.local(local)),
                Input::Step(Source(step, moves)) | Input::Field(Source(step, moves), _) => {
                    self.values[if moves { self.program.version(step, self.context.place) } else { step } as usize]
                }
            };
            *datum = match (value, input) {
                // The work has to be done, to find out whether it really reads a step that has not run.
                (None, _) => return work(self),
                (Some(whole @ Datum::Record(fields)), Input::Field(_, name)) => {
                    self.arena.field(fields, name).unwrap_or(whole)
                }
                (Some(value), _) => value,
            };
            hash = mix(hash, self.arena.digest(*datum));
        }
        let (key, hash, allowance) = (&key[..inputs.len()], mix(hash, 0), self.cache.allowance());
        let site = &mut self.cache.sites[index as usize];
        let same = |stored: &Stored| {
            stored.digest == hash as u32
                && key.iter().zip(&stored.inputs).all(|(&now, &then)| self.arena.identical(now, then))
        };
        let found = site.stored.find(spread(hash as u32), same);
        let Some(&Stored { result, charged, .. }) = found else { return self.learn(index, key, hash, work) };
        let lookup = site.lookup();
        site.gain += site.cost - lookup;
        if site.gain < -allowance {
            self.cache.marks[place] = IGNORED;
        }
        self.work.spent += u64::from(charged);
        self.cache.recalled += (i64::from(charged) - lookup).max(0) as u64;
        Ok(result)
    }

    /// The result, the work charged for it, and the work that it really took.
    #[inline]
    fn timed<E>(&mut self, work: impl FnOnce(&mut Self) -> Result<Datum, E>) -> Result<(Datum, u64, i64), E> {
        let before = (self.work.spent, self.cache.recalled);
        let result = work(self)?;
        let charged = self.work.spent - before.0;
        Ok((result, charged, (charged - (self.cache.recalled - before.1)) as i64))
    }

    #[inline(never)]
    fn try_out<E>(&mut self, place: usize, work: impl FnOnce(&mut Self) -> Result<Datum, E>) -> Result<Datum, E> {
        if self.cache.marks[place] == UNSEEN {
            self.cache.marks[place] = self.cache.sites.len() as u32 + FIRST_SITE;
            self.cache.sites.push(Site { place, ..Site::default() });
        }
        let index = (self.cache.marks[place] - FIRST_SITE) as usize;
        let (result, _, cost) = self.timed(work)?;
        let site = &mut self.cache.sites[index];
        (site.trials, site.cost) = (site.trials + 1, site.cost.max(cost));
        if site.trials == TRIALS {
            let worthwhile = |inputs: &[Input]| {
                inputs.len() <= MOST_INPUTS && site.cost > 2 * LOOKUP + inputs.len() as i64 || inputs.is_empty()
            };
            site.inputs =
                (site.cost > 1).then(|| inputs_of(self.program, place)).flatten().filter(|inputs| worthwhile(inputs));
            if site.inputs.is_none() {
                self.cache.marks[place] = IGNORED;
            }
        }
        Ok(result)
    }

    #[inline(never)]
    fn learn<E>(
        &mut self,
        index: u32,
        key: &[Datum],
        hash: u64,
        work: impl FnOnce(&mut Self) -> Result<Datum, E>,
    ) -> Result<Datum, E> {
        let stream = self.stream.clone();
        let (result, charged, cost) = self.timed(work)?;
        let (cache, arena) = (&mut self.cache, &self.arena);
        let size: u64 = key.iter().map(|&input| arena.size(input)).sum();
        let has_room = cache.used + cache.kept.size() < cache.room && size + arena.size(result) <= LARGEST;
        let (allowance, site) = (cache.allowance(), &mut cache.sites[index as usize]);
        let mut loss = site.lookup() + FAR + size.min(LARGEST) as i64 / 2;
        cache.sighted.grow(SIGHTINGS * cache.room);
        let is_waiting = || cache.waiting.iter().rev().take(32).any(|(_, waiting)| waiting.digest == hash as u32);
        let (is_certain, sighting) = (stream == self.stream, (hash >> 32) as usize % cache.sighted.len());
        if has_room && is_certain && cache.sighted.put(sighting) && !is_waiting() {
            let mut keep = |&datum: &Datum| arena.keep(datum, arena.floor, &mut cache.kept);
            let (result, inputs) = (keep(&result), key.iter().map(keep).collect());
            cache.waiting.push((index, Stored { digest: hash as u32, charged: charged as u32, result, inputs }));
            (cache.used, cache.rest_until) = (cache.used + key.len() + 4, 0);
            loss += STORING;
        }
        // Its parts may since have been remembered, which makes it cheaper than it was.
        (site.gain, site.cost) = ((site.gain - loss).min(allowance), (3 * site.cost + cost + 2) / 4);
        if site.gain < -allowance {
            cache.marks[site.place] = IGNORED;
        }
        Ok(result)
    }
}

/// Everything from outside that a node or step reads. None if that takes too long to find out.
fn inputs_of(program: &Program, place: usize) -> Option<Box<[Input]>> {
    let (mut pending, locals): (Vec<NodeId>, Vec<u32>) = match program.cached_at(place) {
        Cached::Node(node) => (vec![node], program.free_locals(node)),
        Cached::Step(step) => {
            (program.step(step).expressions().into_iter().map(|(node, _)| node).collect(), Vec::new())
        }
        Cached::Weights(step) => {
            let Body::Choice(choice) = &program.step(step).body else { return None };
            let others = program.free_locals(choice.weight?).into_iter().filter(|&local| local > 0);
            (vec![choice.weight?], [0].into_iter().chain(others).collect())
        }
    };
    let mut inputs: SmallVec<[Input; MOST_INPUTS]> = locals.into_iter().map(Input::Local).collect();
    let mut units = rustc_hash::FxHashSet::default();
    for _ in 0..20_000 {
        let Some(node) = pending.pop() else {
            let whole = inputs.clone();
            inputs.retain(|input| !matches!(input, Input::Field(step, _) if whole.contains(&Input::Step(*step))));
            return Some(inputs.into_boxed_slice());
        };
        let input = match (program.operation(node), field_read(program, node)) {
            (_, Some(field)) => field,
            (operation @ (Operation::Step(_) | Operation::Total(_)), _) => Input::Step(Source::of(operation)?),
            (operation, _) => {
                operation.for_each_child(|child, _| pending.push(child));
                operation
                    .units()
                    .filter(|&unit| units.insert(unit))
                    .for_each(|unit| pending.extend(program.roots(unit)));
                continue;
            }
        };
        if inputs.len() > 4 * MOST_INPUTS {
            break;
        }
        if !inputs.contains(&input) {
            inputs.push(input);
        }
    }
    None
}

fn field_read(program: &Program, node: NodeId) -> Option<Input> {
    let Operation::Index(target, key) = *program.operation(node) else { return None };
    match (program.operation(target), program.constant(key)?) {
        (target, name @ Datum::Symbol(_)) => Some(Input::Field(Source::of(target)?, name)),
        _ => None,
    }
}
