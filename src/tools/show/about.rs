//! What a step is, where its value comes from and what can be done to it, for a program that offers those things.

use serde::Serialize;

use super::View;
use crate::api::Rulebook;
use crate::base::diagnostic::Error;
use crate::base::problem::Fallible;
use crate::program::{Body, Forecast, Origin, Program, Shown};

/// One step of a procedure.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct About {
    /// What a setting calls it, such as `members.2.class`.
    pub name: String,
    /// Its caption.
    pub label: String,
    /// Its keys, as [`Rulebook::show`] has them.
    pub rule: String,
    /// The names and captions of the steps that it reads, shows or is changed by, latest first.
    pub reads: Vec<(String, String)>,
    /// Whether it is left out of all output.
    pub is_private: bool,
    /// Whether a player can be asked for it.
    pub is_choice: bool,
    /// Whether it rolls, or has steps of its own.
    pub rolls: bool,
    /// Whether it takes a setting.
    pub may_set: bool,
    /// Whether it is a number or a list, which an update can add to.
    pub may_add: bool,
    /// The texts that it is known to give.
    pub texts: Vec<String>,
    /// The caption under which the rules invite additions to it.
    pub gains: Option<String>,
}

/// The steps of a procedure or block, and what their names start with.
type Level<'p> = (String, &'p [u32]);

impl Rulebook {
    /// The step with a name such as `hp` or `members.2.class`.
    pub fn about(&self, name: &str) -> Result<About, Error> {
        let (within, own) = name.rsplit_once('.').unwrap_or(("", name));
        let about = levels(&self.program, within).and_then(|levels| {
            let step = self.program.find_among(levels[levels.len() - 1].1, own)?;
            Ok(self.describe(&mut Forecast::new(&self.program), &levels, step))
        });
        about.map_err(|problem| Error::new([problem], &self.program.sources))
    }

    /// Each step within a name such as `members.2`, or of the procedure itself if that is empty.
    pub fn steps(&self, within: &str) -> Result<Vec<About>, Error> {
        let levels = levels(&self.program, within).map_err(|problem| Error::new([problem], &self.program.sources))?;
        let mut forecast = Forecast::new(&self.program);
        let written =
            levels[levels.len() - 1].1.iter().filter(|&&step| self.program.step(step).origin == Origin::Written);
        Ok(written.map(|&step| self.describe(&mut forecast, &levels, step)).collect())
    }

    fn describe(&self, forecast: &mut Forecast, levels: &[Level], index: u32) -> About {
        let (program, step) = (&*self.program, self.program.step(index));
        let shown = if let Shown::As(cell) = step.shown { program.reads(&[cell]) } else { Vec::new() };
        let read = step.inputs.steps.iter().copied().chain(shown.into_iter().map(|(read, _)| read));
        let first =
            |read| if let Body::Total(total) = program.step(read).body { total.first } else { program.written(read) };
        let mut reads =
            Vec::from_iter(read.map(first).chain(step.versions.iter().map(|&later| program.written(later))));
        reads.sort_by_key(|&read| std::cmp::Reverse((program.step(read).place, read)));
        reads.dedup();
        let name = |step: u32| {
            let (within, _) = levels.iter().rfind(|(_, steps)| steps.contains(&step))?;
            Some(format!("{within}{}", program.step(step).name))
        };
        let mut procedures = self.rules.procedures.iter().zip(&program.procedures);
        let rule = procedures
            .find(|(_, compiled)| compiled.steps.contains(&index))
            .map(|(procedure, _)| View { procedure, sources: &program.sources }.steps(|known| known.text == step.name));
        let (shape, has_steps) = (forecast.step(program.version(index, None)), program.inner_steps(step).is_some());
        About {
            name: name(index).unwrap_or_default(),
            label: program.label(index),
            rule: rule.unwrap_or_default(),
            reads: reads
                .iter()
                .filter(|&&read| read != index)
                .filter_map(|&read| Some((name(read)?, program.label(read))))
                .collect(),
            is_private: step.shown == Shown::Private,
            is_choice: step.is_choice(),
            rolls: step.inputs.rolls || has_steps,
            may_set: !has_steps && program.check_settable(index).is_ok(),
            may_add: !has_steps && (shape.number || shape.can_be_list()),
            texts: shape.known_texts().map(str::to_owned).collect(),
            gains: step.gains.clone(),
        }
    }
}

/// The main procedure, and then each call or block that a name goes through.
fn levels<'p>(program: &'p Program, within: &str) -> Fallible<Vec<Level<'p>>> {
    let (mut levels, mut has_rounds) = (vec![(String::new(), &program.procedures[0].order[..])], false);
    for part in within.split('.').filter(|part| !part.is_empty()) {
        let last = levels.len() - 1;
        let (start, found) = (format!("{}{part}.", levels[last].0), program.find_among(levels[last].1, part));
        if std::mem::take(&mut has_rounds) && found.is_err() {
            levels[last].0 = start;
        } else {
            let step = program.step(found?);
            has_rounds = step.has_rounds();
            levels.push((start, program.inner_steps(step).unwrap_or_default()));
        }
    }
    Ok(levels)
}
