//! Choices: asked, fixed, or left to the procedure.

use smallvec::SmallVec;

use crate::base::number::Number;
use crate::base::problem::{Fallible, Kind, Problem};
use crate::base::text;
use crate::program::{Choice, HowMany, NodeId, Step};
use crate::run::cache::Cached;
use crate::run::refusal::{because, refuses, refuses_setting};
use crate::run::{Chances, Client, Decision, Event, Machine, Manner, Offer, Setting, Stepped};
use crate::value::{Arena, Datum, Slice, Value};

type Data = SmallVec<[Datum; 32]>;

/// A choice in progress.
struct Choosing<'p> {
    index: u32,
    step: &'p Step,
    choice: &'p Choice,
    options: Slice,
    /// How many picks there must be, and may be.
    least: usize,
    most: usize,
    purse: Option<Number>,
    picks: Data,
    /// The picks as a list, if a key reads them.
    picked: Datum,
}

/// An option that may be taken, with its cost.
type Legal = (Datum, Option<Number>);

#[derive(Clone, Copy)]
enum Verdict {
    Legal(Option<Number>),
    Taken,
    Forbidden(NodeId),
    TooDear(NodeId),
}

impl Choosing<'_> {
    /// How far a choice has got when its next pick meets this verdict. None is a pick that is not on offer.
    fn reached(&self, verdict: Option<Verdict>) -> u32 {
        let tests_passed = match verdict {
            None => 0,
            Some(Verdict::Taken) => 1,
            Some(Verdict::Forbidden(_)) => 2,
            Some(Verdict::TooDear(_) | Verdict::Legal(_)) => 3,
        };
        1 + 4 * self.picks.len() as u32 + tests_passed
    }
}

impl<'p, C: Client> Machine<'p, C> {
    #[inline(never)]
    pub(in crate::run) fn choose(&mut self, index: u32, choice: &'p Choice, setting: Option<&Setting>) -> Stepped {
        let options = self.items(choice.options)?;
        let (least, most) = match choice.how_many {
            HowMany::One => (1, 1),
            HowMany::Exactly(count) => self.evaluate_as(count, Arena::need_count).map(|count| (count, count))?,
            HowMany::UpTo(count) => (0, self.evaluate_as(count, Arena::need_count)?),
        };
        let purse = choice.purse.map(|(budget, _)| self.evaluate_as(budget, Arena::need_number)).transpose()?;
        let picked = Datum::List(Slice::default());
        let mut choosing = Choosing {
            index,
            step: self.program.step(index),
            choice,
            options,
            least,
            most,
            purse,
            picks: Data::new(),
            picked,
        };
        match setting {
            Some(Setting::Given(saved)) => self.choose_as_saved(&mut choosing, saved)?,
            Some(setting) => self.choose_as_set(&mut choosing, setting)?,
            None => self.choose_freely(&mut choosing)?,
        }
        let value = match choice.how_many {
            HowMany::One => choosing.picks[0],
            _ => Datum::List(self.arena.list(&choosing.picks)?),
        };
        self.note(Event::Decided(value));
        Ok(value)
    }

    #[inline]
    fn judge<T>(
        &mut self,
        choosing: &Choosing,
        option: Datum,
        key: NodeId,
        read: impl FnOnce(&Arena, Datum) -> Fallible<T>,
    ) -> Fallible<T> {
        self.work.spend(1)?;
        self.with_locals(&[choosing.picked, option], |machine| {
            machine.quietly(|machine| machine.evaluate_as(key, read))
        })
    }

    fn verdict(&mut self, choosing: &Choosing, option: Datum) -> Fallible<Verdict> {
        self.work.spend(1 + choosing.picks.len() as u64 / 4)?;
        if !choosing.choice.repeats && choosing.picks.iter().any(|&pick| self.arena.equal(pick, option)) {
            return Ok(Verdict::Taken);
        }
        if let Some(allow) = choosing.choice.allow
            && !self.judge(choosing, option, allow, Arena::need_flag)?
        {
            return Ok(Verdict::Forbidden(allow));
        }
        let Some((_, key)) = choosing.choice.purse else { return Ok(Verdict::Legal(None)) };
        let cost = Some(self.judge(choosing, option, key, Arena::need_number)?);
        Ok(if cost <= choosing.purse { Verdict::Legal(cost) } else { Verdict::TooDear(key) })
    }

    #[inline]
    fn legal(&mut self, choosing: &Choosing, option: Datum) -> Fallible<Option<Legal>> {
        Ok(if let Verdict::Legal(cost) = self.verdict(choosing, option)? { Some((option, cost)) } else { None })
    }

    fn all_legal(&mut self, choosing: &Choosing) -> Fallible<Vec<Legal>> {
        (0..choosing.options.len())
            .filter_map(|at| self.legal(choosing, self.arena.item(choosing.options, at)).transpose())
            .collect()
    }

    /// The option as the list spells it.
    #[inline]
    fn on_offer(&mut self, choosing: &Choosing, wanted: Datum) -> Option<Datum> {
        let at = self.arena.position(choosing.options, wanted);
        self.work.spent += at.unwrap_or(choosing.options.len()) as u64 / 4;
        at.map(|at| self.arena.item(choosing.options, at)).or(Some(wanted).filter(|_| choosing.choice.open))
    }

    fn take(&mut self, choosing: &mut Choosing, (option, cost): Legal, how: Manner) -> Fallible<()> {
        self.note(Event::Chosen(option, how));
        self.arena.check_length(choosing.picks.len())?;
        choosing.picks.push(option);
        if let (Some(purse), Some(cost)) = (choosing.purse, cost) {
            choosing.purse = Some(purse.minus(cost)?);
        }
        if choosing.choice.reads_picks {
            choosing.picked = Datum::List(self.arena.list(&choosing.picks)?);
        }
        Ok(())
    }

    fn choose_freely(&mut self, choosing: &mut Choosing) -> Stepped<()> {
        let wishes = choosing.choice.wishes.map(|wishes| self.items(wishes)).transpose()?.unwrap_or_default();
        // Last first, so that the next wish can be popped.
        let mut wishes: Data = self.arena.items(wishes).iter().rev().copied().collect();
        choosing.picks.iter().for_each(|&pick| self.grant(&mut wishes, pick));
        while choosing.picks.len() < choosing.most {
            let mut pick = self.next_wish(choosing, &mut wishes)?.map(|wish| (wish, Manner::Preferred));
            if pick.is_none() && (choosing.least > 0 || choosing.choice.wishes.is_none()) {
                pick = self
                    .draw_option(choosing)?
                    .map(|drawn| (drawn, if choosing.choice.best.is_some() { Manner::Best } else { Manner::Random }));
            }
            if self.client.asks() {
                pick = self.ask_player(choosing, pick, &mut wishes)?;
            }
            match pick {
                Some((legal, how)) => self.take(choosing, legal, how)?,
                None if choosing.picks.len() >= choosing.least => break,
                None => return self.no_option(choosing),
            }
        }
        Ok(())
    }

    fn grant(&self, wishes: &mut Data, pick: Datum) {
        if let Some(at) = wishes.iter().rposition(|&wish| self.arena.equal(wish, pick)) {
            wishes.remove(at);
        }
    }

    fn next_wish(&mut self, choosing: &Choosing, wishes: &mut Data) -> Fallible<Option<Legal>> {
        while let Some(wish) = wishes.pop() {
            if let Some(option) = self.on_offer(choosing, wish)
                && let Some(legal) = self.legal(choosing, option)?
            {
                return Ok(Some(legal));
            }
        }
        Ok(None)
    }

    /// Draws options until one is legal, which gives the odds of a draw among the legal ones but tests far fewer.
    fn draw_option(&mut self, choosing: &Choosing) -> Fallible<Option<Legal>> {
        let Choice { best, weight, .. } = *choosing.choice;
        // A count would have to follow every order in which the illegal ones could be drawn.
        if C::EVERY_PATH {
            let drawn = C::one_of(self, |machine| machine.contenders(choosing))?;
            return drawn.map_or(Ok(None), |drawn| self.legal(choosing, drawn));
        }
        let mut left = Data::from_slice(self.arena.items(choosing.options));
        self.work.spend(left.len() as u64 / 4)?;
        let Some(best) = best else { return self.draw_among(choosing, &mut left, weight) };
        let mut scores = self.scores(choosing, &mut left, best)?;
        while let Some(top) = scores.iter().max().copied() {
            self.work.spend(left.len() as u64 / 4)?;
            let (mut tied, mut scored) = (Data::new(), scores.iter());
            left.retain(|option| scored.next() != Some(&top) || (tied.push(*option), false).1);
            scores.retain(|score| *score != top);
            if let Some(legal) = self.draw_among(choosing, &mut tied, weight)? {
                return Ok(Some(legal));
            }
        }
        Ok(None)
    }

    /// The legal options that a draw can end on, with their weights.
    fn contenders(&mut self, choosing: &Choosing) -> Fallible<Vec<(Datum, u64)>> {
        let mut options: Data = self.all_legal(choosing)?.iter().map(|legal| legal.0).collect();
        if let Some(best) = choosing.choice.best {
            let scores = self.scores(choosing, &mut options, best)?;
            let (top, mut scores) = (scores.iter().max(), scores.iter());
            options.retain(|_| scores.next() == top);
        }
        let weights =
            choosing.choice.weight.map_or(Ok(SmallVec::new()), |key| self.weights(choosing, &mut options, key))?;
        let is_even = weights.iter().all(|&weight| weight == 0);
        let weighted =
            options.into_iter().enumerate().map(|(at, option)| (option, if is_even { 1 } else { weights[at] }));
        Ok(weighted.filter(|&(_, weight)| weight > 0).collect())
    }

    /// A key's number for each option. An illegal option need not have one, and is dropped if it does not.
    fn scores(&mut self, choosing: &Choosing, options: &mut Data, key: NodeId) -> Fallible<SmallVec<[Number; 24]>> {
        let mut scores = SmallVec::with_capacity(options.len());
        for at in 0..options.len() {
            let option = options[at];
            match self.guarded(|machine| machine.judge(choosing, option, key, Arena::need_number)) {
                Ok(score) => {
                    options[scores.len()] = option;
                    scores.push(score);
                }
                Err(problem) if problem.kind() != Kind::Error || self.legal(choosing, option)?.is_some() => {
                    return Err(problem);
                }
                Err(_) => {}
            }
        }
        options.truncate(scores.len());
        Ok(scores)
    }

    /// The options' weights as whole numbers. Working them all out is the dearest part of a choice, so they are cached
    /// together, unless some option is dropped.
    fn weights(&mut self, choosing: &Choosing, options: &mut Data, key: NodeId) -> Fallible<SmallVec<[u64; 32]>> {
        let weigh = |machine: &mut Self, options: &mut Data| {
            let scores = machine.scores(choosing, options, key)?;
            Number::whole_weights(&scores).map_err(|problem| problem.at(machine.program.span(key)))
        };
        if C::EVERY_PATH || choosing.choice.best.is_some() {
            return weigh(self, options);
        }
        let (outside, mut fresh) = (self.locals.len(), None);
        let listed = self.with_locals(&[choosing.picked, Datum::List(choosing.options)], |machine| {
            machine.cached(Cached::Weights(choosing.index), |machine| {
                machine.locals.truncate(outside);
                let listed: Data =
                    fresh.insert(weigh(machine, options)?).iter().map(|&weight| Datum::Whole(weight as i64)).collect();
                let is_whole = listed.len() == choosing.options.len();
                machine.arena.list(&listed).map(|listed| if is_whole { Datum::List(listed) } else { Datum::Null })
            })
        })?;
        let whole = |weight: &Datum| if let Datum::Whole(weight) = weight { *weight as u64 } else { 0 };
        match (fresh, listed) {
            (Some(fresh), _) => Ok(fresh),
            (_, Datum::List(listed)) => Ok(self.arena.items(listed).iter().map(whole).collect()),
            _ => weigh(self, options),
        }
    }

    fn draw_among(
        &mut self,
        choosing: &Choosing,
        options: &mut Data,
        weight: Option<NodeId>,
    ) -> Fallible<Option<Legal>> {
        let mut weights = weight.map_or(Ok(SmallVec::new()), |key| self.weights(choosing, options, key))?;
        let mut total: u64 = weights.iter().sum();
        while !options.is_empty() {
            self.work.spend(weights.len() as u64 / 4)?;
            let at = C::option(
                self,
                if total > 0 { Chances::Weights(&weights, total) } else { Chances::Even(options.len()) },
            )?;
            if let Some(legal) = self.legal(choosing, options.swap_remove(at))? {
                return Ok(Some(legal));
            }
            if total > 0 {
                total -= weights.swap_remove(at);
            }
        }
        Ok(None)
    }

    fn ask_player(
        &mut self,
        choosing: &Choosing,
        own: Option<(Legal, Manner)>,
        wishes: &mut Data,
    ) -> Fallible<Option<(Legal, Manner)>> {
        let mut options = self.all_legal(choosing)?;
        let default = own.map(|(own, _)| {
            options
                .iter()
                .position(|legal| self.arena.equal(legal.0, own.0))
                .unwrap_or_else(|| (options.len(), options.push(own)).0)
        });
        let (may_stop, open) = (choosing.picks.len() >= choosing.least, choosing.choice.open);
        if options.is_empty() && !open {
            return Ok(None);
        }
        let (choice, needed) = (choosing.choice, choosing.least.saturating_sub(choosing.picks.len()));
        // A pick may open up an option that is not legal yet.
        let takes_all = !choice.repeats
            && options.len() <= needed
            && (!choice.reads_picks || choosing.options.len() <= choosing.least);
        let offer = Offer {
            step: choosing.index,
            is_forced: !open && !may_stop && (options.len() == 1 || takes_all),
            options: &options,
            default,
            may_stop,
            open,
            purse: choosing.purse,
            picked: &choosing.picks,
            ..Offer::default()
        };
        let chosen = loop {
            match C::ask(self, &offer)? {
                Decision::Option(at) if Some(at) == default => return Ok(own),
                Decision::Option(at) => break options[at],
                Decision::Words(words) => {
                    let words = self.arena.text(&words)?;
                    if let Some(legal) = self.legal(choosing, words)? {
                        break legal;
                    }
                }
                _ => return Ok(None),
            }
        };
        // What the procedure wanted is still wanted, and what the player has taken no longer is.
        self.grant(wishes, chosen.0);
        wishes.extend(own.filter(|(_, how)| *how == Manner::Preferred).map(|(own, _)| own.0));
        Ok(Some((chosen, Manner::Player)))
    }

    #[cold]
    fn no_option(&mut self, choosing: &Choosing) -> Stepped<()> {
        let Choosing { step, choice, .. } = choosing;
        let span = self.program.span(choice.allow.filter(|_| !choosing.options.is_empty()).unwrap_or(choice.options));
        let problem = || match choosing.picks.len() {
            0 => Problem::new(format!("step `{}` has no legal option", step.name)).at(span),
            found => Problem::new(format!(
                "step `{}` must choose {}, and has only {}",
                step.name,
                choosing.least,
                text::count(found, "legal option")
            ))
            .at(span),
        };
        if !step.start_over {
            return Err(because(problem(), step)
                .help("add an option, skip the step with `when`, or write `start_over = true` to roll again")
                .into());
        }
        self.refuse(step, choosing.reached(None), |_| Ok(problem()))
    }

    fn choose_as_set(&mut self, choosing: &mut Choosing, setting: &Setting) -> Stepped<()> {
        let step = choosing.step;
        let wanted = match (setting, choosing.choice.how_many) {
            (Setting::Whole(Value::List(values)), HowMany::Exactly(_) | HowMany::UpTo(_)) => values,
            (Setting::Whole(value) | Setting::Given(value), _) => std::slice::from_ref(value),
            (Setting::Parts(_), _) => {
                return Err(refuses_setting(step, "a choice is set as a whole")
                    .of_kind(Kind::WrongCall)
                    .help(format!("write `{}=...`", step.name))
                    .into());
            }
        };
        if !(choosing.least..=choosing.most).contains(&wanted.len()) {
            let (most, count) = (choosing.most, if choosing.least == 0 { "at most " } else { "" });
            return self.refuse(step, 0, |_| {
                Ok(refuses_setting(step, &format!("it takes {count}{most}, not {}", wanted.len())).at(step.span))
            });
        }
        for value in wanted {
            let option = self.arena.import(value)?;
            // Text that only looks like a number, or the reverse, is still the option that was meant.
            let alike = |machine: &Self| {
                machine.arena.items(choosing.options).iter().copied().find(|&known| {
                    known.is_text() != option.is_text()
                        && value.as_number().is_some()
                        && machine.arena.export(known).to_string() == value.to_string()
                })
            };
            let option = self.on_offer(choosing, option).or_else(|| alike(self));
            match option.map(|option| self.verdict(choosing, option)).transpose()?.zip(option) {
                Some((Verdict::Legal(cost), option)) => self.take(choosing, (option, cost), Manner::Set)?,
                verdict => {
                    let verdict = verdict.map(|(verdict, _)| verdict);
                    return self
                        .refuse(step, choosing.reached(verdict), |machine| machine.why_not(choosing, value, verdict));
                }
            }
        }
        Ok(())
    }

    /// Keeps every saved pick, legal or not, and makes any more that are due.
    fn choose_as_saved(&mut self, choosing: &mut Choosing, saved: &Value) -> Stepped<()> {
        let (step, choice, due) = (choosing.step, choosing.choice, choosing.least);
        let mut saved = match (saved, choice.how_many) {
            (Value::List(picks), HowMany::Exactly(_) | HowMany::UpTo(_)) => &picks[..],
            _ => std::slice::from_ref(saved),
        };
        if saved.len() > choosing.most {
            let problem = Problem::new(format!("step `{}` takes only {} now", step.name, choosing.most));
            self.note(Event::Waived(&problem.at(step.span)));
        }
        while choosing.picks.len() < due || !saved.is_empty() {
            if let [value, rest @ ..] = saved {
                let option = self.arena.import(value)?;
                let offered = self.on_offer(choosing, option);
                let verdict = offered.map(|option| self.verdict(choosing, option)).transpose()?;
                let cost = if let Some(Verdict::Legal(cost)) = verdict { Some(cost) } else { None };
                // Where each place has options of its own, a new place may have come in before this pick's.
                let waits = choice.repeats && choice.reads_picks && choosing.picks.len() + saved.len() < due;
                if cost.is_some() || !waits {
                    if cost.is_none() {
                        let problem = self.why_not(choosing, value, verdict)?;
                        self.note(Event::Waived(&problem));
                    }
                    self.take(choosing, (offered.unwrap_or(option), cost.flatten()), Manner::Saved)?;
                    saved = rest;
                    continue;
                }
            }
            choosing.most = if saved.is_empty() { due } else { choosing.picks.len() + 1 };
            self.choose_freely(choosing)?;
        }
        Ok(())
    }

    #[cold]
    fn why_not(&mut self, choosing: &Choosing, value: &Value, verdict: Option<Verdict>) -> Fallible<Problem> {
        let (node, reason) = match verdict {
            Some(Verdict::Forbidden(allow)) => (allow, "this rule forbids it"),
            Some(Verdict::TooDear(cost)) => (cost, "it costs more than is left"),
            Some(_) => (choosing.choice.options, "it cannot be taken twice"),
            None => (choosing.choice.options, "it is not among these options"),
        };
        let name = value.to_string();
        let mut problem = refuses(choosing.step, value).label(self.program.span(node), reason);
        let known = |&(step, _): &(u32, NodeId)| {
            self.values[step as usize]
                .filter(|value| value.is_text())
                .map(|value| format!("{} is {}", self.program.step(step).name, self.arena.export(value)))
        };
        let known: Vec<String> = self.program.reads_at(&[node], self.context.place).iter().filter_map(known).collect();
        let legal: Vec<String> =
            self.all_legal(choosing)?.iter().map(|legal| self.arena.export(legal.0).to_string()).collect();
        if !legal.is_empty() {
            let given = if known.is_empty() { String::new() } else { format!(", where {},", known.join(" and ")) };
            problem = problem.note(format!("one try{given} allowed: {}", text::list(&legal)));
        }
        let nearest = text::nearest(&name, &legal.iter().map(String::as_str).collect::<Vec<_>>())
            .filter(|_| verdict.is_none() && value.as_str().is_some());
        Ok(nearest.into_iter().fold(problem, |problem, nearest| problem.help(format!("did you mean `{nearest}`?"))))
    }
}
