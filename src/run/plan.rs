//! Which steps a run takes, which of them are fixed, and what starting over involves.

use std::sync::OnceLock;

use fixedbitset::FixedBitSet;

use super::Setting;
use crate::base::limits;
use crate::program::{Body, Inputs, NodeId, Program, Step};

#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub procedure: usize,
    /// In the order run.
    pub steps: Vec<Planned>,
    /// What is wanted of the run, if not the record of its steps.
    pub question: Option<NodeId>,
    /// Steps that are rolled once more after the run is complete.
    pub rerolls: Vec<u32>,
    pub patience: Patience,
    dependencies: OnceLock<Box<Dependencies>>,
}

/// How long a run goes on starting over.
#[derive(Clone, Copy, Debug, Default)]
pub enum Patience {
    #[default]
    Ordinary,
    /// For a condition of the request, which is often aimed at a rare result.
    Searching,
    /// For a called procedure whose caller can start over too, and may be what is in the way.
    Shared,
}

#[derive(Clone, Debug)]
pub struct Planned {
    pub step: u32,
    pub setting: Option<Setting>,
    /// The value is known before the run.
    pub settled: bool,
    /// The step has to be able to give what is set, so all that it reads has a say.
    is_checked: bool,
    /// For a block, if only some of it matters.
    pub needed: Option<Box<Needed>>,
    restart: OnceLock<Box<Restart>>,
}

/// What has a bearing on the question, of a block.
#[derive(Clone, Debug)]
pub struct Needed {
    pub steps: Vec<u32>,
    pub rounds: usize,
    /// The steps that are read from the rounds' records. Paths that differ in no other merge.
    pub outputs: Vec<u32>,
    /// The numbers of the rounds that are read, if that is known.
    pub rounds_read: Option<Vec<usize>>,
    /// The last steps of the totals that have to be carried.
    pub carried: Vec<u32>,
}

/// What happens when a test fails, by positions in the plan.
#[derive(Clone, Debug)]
pub struct Restart {
    /// The steps that get new dice.
    pub rolled: FixedBitSet,
    /// Those and all that follow from them, with the test itself.
    pub cleared: Vec<usize>,
}

impl Planned {
    pub fn new(program: &Program, step: u32, setting: Option<Setting>) -> Self {
        let settled = setting.as_ref().is_some_and(|setting| setting.settles(program.step(step)));
        let own = program.step(step);
        let is_checked = setting.as_ref().is_some_and(|setting| setting.is_checked(own, own.has_rounds()));
        Self { step, setting, settled, is_checked, needed: None, restart: OnceLock::new() }
    }

    pub fn inputs<'p>(&self, program: &'p Program) -> &'p Inputs {
        static NONE: Inputs = Inputs { steps: Vec::new(), rolls: false };
        match (&self.setting, self.settled) {
            (Some(Setting::Given(_)), _) => &NONE,
            (_, true) if self.is_checked => &program.step(self.step).inputs_when_checked,
            (_, true) => &program.step(self.step).inputs_when_set,
            (_, false) => &program.step(self.step).inputs,
        }
    }

    /// Whether the step can send the run back.
    pub fn is_test(&self, program: &Program) -> bool {
        let step = program.step(self.step);
        match self.setting {
            Some(Setting::Given(_)) => false,
            Some(_) if self.is_checked || step.is_choice() || step.when.is_some() || step.until.is_some() => true,
            Some(_) if program.inner_steps(step).is_some() => true,
            _ => can_refuse(program, step),
        }
    }
}

pub fn can_refuse(program: &Program, step: &Step) -> bool {
    let inner = if let Body::Block(block) = &step.body { &block.order[..] } else { &[] };
    step.require.is_some() || step.start_over || inner.iter().any(|&inner| can_refuse(program, program.step(inner)))
}

impl Plan {
    /// All of a procedure, with nothing set.
    pub fn whole(program: &Program, procedure: usize) -> Self {
        let order = program.procedures[procedure].order.iter();
        Self::new(procedure, order.map(|&step| Planned::new(program, step, None)).collect())
    }

    pub fn new(procedure: usize, steps: Vec<Planned>) -> Self {
        Self { procedure, steps, ..Self::default() }
    }

    /// For an expression on its own.
    #[inline]
    pub fn asking(question: NodeId) -> Self {
        Self { question: Some(question), ..Self::default() }
    }

    /// A plan for the same question with other steps.
    pub fn with_steps(&self, steps: Vec<Planned>) -> Self {
        let steps = steps.into_iter().map(|planned| Planned { restart: OnceLock::new(), ..planned }).collect();
        Self { steps, dependencies: OnceLock::new(), rerolls: self.rerolls.clone(), ..*self }
    }

    /// Only the steps that bear on those that are `wanted` or `kept`: what they read, and the tests that share a roll
    /// with that.
    pub fn narrowed(&self, program: &Program, wanted: &[u32], kept: impl Fn(&Planned) -> bool) -> Self {
        let dependencies = self.dependencies(program);
        let read: Vec<usize> = wanted.iter().filter_map(|&step| self.position(step)).collect();
        let kept: Vec<usize> = (0..self.steps.len()).filter(|&at| kept(&self.steps[at])).collect();
        let mut sources = FixedBitSet::with_capacity(self.steps.len());
        read.iter()
            .filter(|&&at| !dependencies.settled[at])
            .chain(&kept)
            .for_each(|&at| sources.union_with(&dependencies.sources[at]));
        let tests = dependencies.link_tests(&mut sources, self.steps.len());
        self.only(program, wanted, |planned| kept.iter().chain(&tests).any(|&at| self.steps[at].step == planned.step))
    }

    /// Only the steps that are `wanted` or `kept`, and what they read. Only those that are kept have their settings tested.
    pub fn only(&self, program: &Program, wanted: &[u32], kept: impl Fn(&Planned) -> bool) -> Self {
        let dependencies = self.dependencies(program);
        let read = wanted.iter().filter_map(|&step| self.position(step));
        let tested: Vec<usize> = (0..self.steps.len()).filter(|&at| kept(&self.steps[at])).collect();
        // A settled step that is only read stands as given: whether it is legal has no bearing here.
        let mut needed = FixedBitSet::with_capacity(self.steps.len());
        needed.extend(read.chain(tested.iter().copied()));
        let mut steps = Vec::new();
        for (at, planned) in self.steps.iter().enumerate().rev() {
            match &planned.setting {
                _ if !needed[at] => {}
                Some(Setting::Whole(value)) if planned.settled && !tested.contains(&at) => {
                    steps.push(Planned::new(program, planned.step, Some(Setting::Given(value.clone()))))
                }
                _ => {
                    needed.extend(dependencies.reads[at].iter().copied());
                    steps.push(planned.clone());
                }
            }
        }
        steps.reverse();
        self.with_steps(steps)
    }

    pub fn restart_work(&self) -> u64 {
        match self.patience {
            Patience::Ordinary => limits::RESTART_WORK,
            Patience::Searching => limits::SEARCH_WORK,
            Patience::Shared => limits::RESTART_WORK / 12,
        }
    }

    pub fn position(&self, step: u32) -> Option<usize> {
        self.steps.iter().position(|planned| planned.step == step)
    }

    pub fn dependencies(&self, program: &Program) -> &Dependencies {
        self.dependencies.get_or_init(|| Box::new(Dependencies::new(program, self)))
    }

    /// Rolling only the failed test's own sources again would skew the odds if an earlier test had passed on one of
    /// them and on another that is kept. So tests that share a source start over together.
    pub fn restart(&self, program: &Program, test: usize) -> &Restart {
        self.steps[test].restart.get_or_init(|| {
            let dependencies = self.dependencies(program);
            let mut rolled = dependencies.sources[test].clone();
            dependencies.link_tests(&mut rolled, test);
            let cleared =
                (0..=test).filter(|&at| at == test || !dependencies.sources[at].is_disjoint(&rolled)).collect();
            Box::new(Restart { rolled, cleared })
        })
    }
}

/// How the steps of a plan depend on one another, by their positions in it.
#[derive(Clone, Debug)]
pub struct Dependencies {
    /// For each step, the steps that it reads.
    pub reads: Vec<Vec<usize>>,
    /// For each step, the steps whose dice decide its value, or for a settled step whether it is legal.
    pub sources: Vec<FixedBitSet>,
    pub tests: Vec<usize>,
    pub settled: FixedBitSet,
}

impl Dependencies {
    fn new(program: &Program, plan: &Plan) -> Self {
        let mut positions = vec![None; program.steps.len()];
        let (mut reads, mut sources) = (Vec::new(), Vec::<FixedBitSet>::new());
        let mut settled = FixedBitSet::with_capacity(plan.steps.len());
        for (at, planned) in plan.steps.iter().enumerate() {
            let inputs = planned.inputs(program);
            let read: Vec<usize> = inputs.steps.iter().filter_map(|&step| positions[step as usize]).collect();
            let mut own = FixedBitSet::with_capacity(plan.steps.len());
            own.set(at, inputs.rolls);
            read.iter().filter(|&&read| !settled[read]).for_each(|&read| own.union_with(&sources[read]));
            settled.set(at, planned.settled);
            positions[planned.step as usize] = Some(at);
            reads.push(read);
            sources.push(own);
        }
        let tests = (0..plan.steps.len()).filter(|&at| plan.steps[at].is_test(program)).collect();
        Self { reads, sources, tests, settled }
    }

    /// Adds the sources of every test before `end` that shares one with `sources`, however indirectly.
    /// Gives those tests.
    pub fn link_tests(&self, sources: &mut FixedBitSet, end: usize) -> Vec<usize> {
        let (mut linked, mut apart): (Vec<usize>, Vec<usize>) =
            (Vec::new(), self.tests.iter().copied().filter(|&test| test < end).collect());
        while let Some(at) = apart.iter().rposition(|&test| !self.sources[test].is_disjoint(sources)) {
            sources.union_with(&self.sources[apart[at]]);
            linked.push(apart.remove(at));
        }
        linked.sort_unstable();
        linked
    }

    /// The steps that these sources decide.
    pub fn following<'a>(&'a self, sources: &'a FixedBitSet) -> impl Iterator<Item = usize> + 'a {
        (0..self.sources.len()).filter(|&at| !self.sources[at].is_disjoint(sources))
    }
}
