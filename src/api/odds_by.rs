//! Asking one question with a step set to each of its values in turn.

use indexmap::IndexSet;

use super::{Job, Request, Rulebook};
use crate::base::diagnostic::Error;
use crate::base::limits;
use crate::base::number::Number;
use crate::base::problem::{Kind, Problem};
use crate::base::text;
use crate::odds::OddsBy;
use crate::program::{Body, HowMany, Rounds};
use crate::value::Value;

impl Rulebook {
    /// The odds of a request's expression with a step set to each of `values`, as [`Request::set`] takes them.
    ///
    /// With none, they are the options of a choice or the values that any other step can have, and those that the rules
    /// refuse are left out. `progress` is told how much is done, from 0 to 1.
    pub fn odds_by(
        &self,
        request: &Request,
        step: &str,
        values: &[&str],
        mut progress: impl FnMut(f64),
    ) -> Result<OddsBy, Error> {
        let wrong_call = |message: String, help: &str| {
            Error::new([Problem::new(message).of_kind(Kind::WrongCall).help(help)], &self.program.sources)
        };
        if request.settings.iter().any(|(name, _)| text::same(name, step)) {
            return Err(wrong_call(
                format!("`{step}` is set, so its values cannot be compared"),
                "leave the setting out",
            ));
        }
        let typed = |&text: &&str| (Number::parse(text).map_or(text.into(), Value::Number), text.to_owned());
        let mut settings: Vec<(Value, String)> = values.iter().map(typed).collect();
        if values.is_empty() {
            settings.extend(self.values_of(request, step)?.into_iter().map(|value| (value.clone(), value.written())));
        }
        if !(1..=limits::COLUMNS).contains(&settings.len()) {
            let message = format!("`{step}` has {} to compare", text::count(settings.len(), "value"));
            return Err(wrong_call(
                message,
                &format!("name from 1 to {} of them, as in `{step}=a,b,c`", limits::COLUMNS),
            ));
        }
        let (mut odds, count) =
            (OddsBy { step: step.to_owned(), columns: Vec::new(), refused: Vec::new() }, settings.len());
        for (at, (value, setting)) in settings.into_iter().enumerate() {
            let mut tell = |done: f64| progress((at as f64 + done) / count as f64);
            let is_last_hope = at + 1 == count && odds.columns.is_empty();
            match self.job(&request.clone().set(step, setting)).and_then(|job| job.odds_with_progress(&mut tell)) {
                Ok(column) => odds.columns.push((value, column)),
                Err(error) if error.kind() == Kind::Refused && values.is_empty() && !is_last_hope => {
                    odds.refused.push(value)
                }
                Err(error) => return Err(error),
            }
            tell(1.0);
        }
        Ok(odds)
    }

    fn values_of(&self, request: &Request, name: &str) -> Result<IndexSet<Value>, Error> {
        let (first, parts) = name.split_once('.').map_or((name, None), |(first, parts)| (first, Some(parts)));
        let index = self.program.find_step(0, first).map_err(|problem| Error::new([problem], &self.program.sources))?;
        let step = self.program.step(index);
        let part = |part: &str| if part.parse::<u32>().is_ok() { format!("[{part}]") } else { format!("['{part}']") };
        let parts: String = parts.iter().flat_map(|parts| parts.split('.')).map(part).collect();
        let mut job = Job::new(self, &request.clone().expression(format!("{}{parts}", step.name)))?;
        // A choice can be set to options that it would never take if left alone.
        let options = match (&step.body, step.rounds) {
            (Body::Choice(choice), Rounds::Once) if matches!(choice.how_many, HowMany::One) && parts.is_empty() => {
                Some(choice.options)
            }
            _ => None,
        };
        job.plan.question = options.or(job.plan.question);
        let mut values = IndexSet::new();
        for outcome in job.odds()?.outcomes() {
            match outcome.value() {
                Value::List(items) if options.is_some() => values.extend(items.iter().cloned()),
                Value::Record(fields) if options.is_some() => {
                    values.extend(fields.iter().map(|(key, _)| Value::Text(key.clone())))
                }
                Value::Null => {}
                value => _ = values.insert(value.clone()),
            }
        }
        Ok(values)
    }
}
