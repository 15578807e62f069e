//! What a change of rules does: to the rules themselves, to the odds of each field, and to results with the same seed.

mod counting;
pub(super) mod edits;
mod field;
mod reach;
mod report;
mod runs;
mod shifts;

pub use counting::Effort;
use edits::Edit;
use runs::Runs;
use shifts::Findings;

use crate::api::{Job, Request, Rulebook};
use crate::base::diagnostic::Error;
use crate::program::spelling;
use crate::tools::outline::outline;

/// Something of the old rules, then the same of the new.
type Both<T> = [T; 2];

/// The differences between two sets of rules, from [`Rulebook::diff`].
#[derive(Debug, Default)]
pub struct Diff {
    edits: Vec<Edit>,
    findings: Findings,
    /// Absent if no field that both sets of rules have can be affected.
    runs: Option<Runs>,
}

impl Rulebook {
    /// Compares these rules with `new` ones, under the settings and conditions of a request for the whole procedure.
    /// The seed picks the runs, so the same call always gives the same answer.
    pub fn diff(&self, new: &Rulebook, request: &Request, seed: u64) -> Result<Diff, Error> {
        self.diff_with_progress(new, request, seed, Effort::Bounded, |_| {})
    }

    /// The same with a choice of effort, telling `progress` how much is done, from 0 to 1.
    pub fn diff_with_progress(
        &self,
        new: &Rulebook,
        request: &Request,
        seed: u64,
        effort: Effort,
        mut progress: impl FnMut(f64),
    ) -> Result<Diff, Error> {
        let rulebooks = [self, new];
        let outlines = rulebooks.map(outline);
        let mut diff = Diff { edits: edits::between(&outlines[0], &outlines[1]), ..Diff::default() };
        diff.findings.lone = reach::lone(rulebooks.map(|rulebook| &*rulebook.program));
        if rulebooks.iter().any(|rulebook| rulebook.program.steps.is_empty()) && *request == Request::new() {
            return Ok(diff);
        }
        let jobs: Both<Job> = [Job::new(self, request)?, Job::new(new, request)?];
        // A text that either set of rules knows is no slip.
        let [in_old, mut misspelt] = [0, 1]
            .map(|side| spelling::in_questions(&rulebooks[side].program, &jobs[side].program, &rulebooks[side].rules));
        misspelt.retain(|problem| in_old.iter().any(|other| other.0.message == problem.0.message));
        if !misspelt.is_empty() {
            return Err(Error::new(misspelt, &jobs[1].program.sources));
        }
        jobs.iter().try_for_each(Job::try_settings)?;
        let (steps, first) = reach::affected(&jobs, &outlines, &diff.edits);
        if !steps.is_empty() {
            let (runs, fields) = Runs::make(&jobs, &steps, seed, &mut |done| progress(done / 2.0))?;
            let counting = counting::Counting::new(rulebooks, jobs, effort);
            diff.findings.gather(&steps, &first, &fields, runs.count, counting, &mut |done| progress(0.5 + done / 2.0));
            diff.runs = Some(runs);
        }
        Ok(diff)
    }
}

impl Diff {
    /// Whether the two sets of rules are the same, however differently they were typed.
    pub fn is_empty(&self) -> bool {
        self.edits.is_empty()
    }

    /// Whether [`Effort::Full`] might give exact odds for a field that was only sampled.
    pub fn could_count_more(&self) -> bool {
        self.findings.is_cut_short
    }

    /// The fields whose odds moved, such as `abilities.str`, largest change first.
    pub fn moved(&self) -> impl Iterator<Item = &str> {
        self.findings.moved.iter().map(|field| field.name.as_str())
    }
}
