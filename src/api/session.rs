//! Runs with someone at the table: real dice, a player's answers, and the working.

use super::Job;
use crate::base::diagnostic::{Diagnostic, Error};
use crate::base::problem::Fallible;
use crate::load::saved::Made;
use crate::play::{Answer, Guided, Interview, Journal, Player, Question, RealDice, Recorder, Setup, Working};
use crate::render::contents::Sheet;
use crate::run::{Machine, Stream};
use crate::value::ValueRef;

/// How often a [`Player`] is asked one question before its answer is taken as it stands.
const MOST_TRIES: usize = 20;

/// Like a [`Runner`](crate::Runner), but slower and able to take dice, ask a player and show its working.
/// Left alone, it gives the same results.
pub struct Session<'j> {
    job: &'j Job,
    seed_key: u64,
    machine: Machine<'j, Guided>,
    /// With the real dice as the last finished result left them.
    pub(super) setup: Setup,
    player: Option<&'j mut dyn Player>,
    interview: Option<Interview>,
}

/// One result of a [`Session`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Report<'s> {
    /// The record of the steps, or the expression's value.
    pub value: ValueRef<'s>,
    /// The sheet, which an expression does not have.
    pub sheet: Option<Sheet>,
    /// Each step with its dice, rows and choices.
    pub working: Vec<Working>,
    /// If a player was asked: the settings to add to the request, to get this result again from the same seed.
    /// `None` if no settings can.
    pub settings: Option<Vec<(String, String)>>,
    /// As [`Question::started_over`], for what happened after the last question.
    pub started_over: Option<String>,
    /// Of a [`Saved`](crate::Saved) result: what no longer suits the rules, and stays all the same.
    pub warnings: Vec<Diagnostic>,
    pub(super) made: Vec<Made>,
}

/// Where some answers lead.
#[derive(Debug)]
pub enum Turn<'s> {
    /// There is more to decide.
    Question(Question),
    /// There is not.
    Finished(Report<'s>),
}

impl Job {
    /// A session for this seed.
    pub fn session(&self, seed: u64) -> Session<'_> {
        let (seed_key, machine) = (Stream::seed_key(seed), Machine::new(&self.program, Guided::default()));
        Session { job: self, seed_key, machine, setup: Setup::default(), player: None, interview: None }
    }
}

impl<'j> Session<'j> {
    /// Takes the dice from these faces, left to right, in place of the seed.
    pub fn dice(self, faces: impl Into<Vec<i64>>) -> Self {
        Self { setup: Setup { real_dice: Some(RealDice::new(faces.into())), ..self.setup }, interview: None, ..self }
    }

    /// Makes a question of each roll, to be answered with real dice.
    pub fn asking_for_dice(self) -> Self {
        Self { setup: Setup { asks_dice: true, ..self.setup }, interview: None, ..self }
    }

    /// Leaves the choices to the procedure, so that only dice are asked for.
    pub fn leaving_choices(self) -> Self {
        Self { setup: Setup { leaves_choices: true, ..self.setup }, interview: None, ..self }
    }

    /// Puts every step that has a value in the working, even a private one that rolled nothing.
    pub fn telling_private_steps(self) -> Self {
        Self { setup: Setup { tells_private_steps: true, ..self.setup }, ..self }
    }

    /// Has [`Session::run`] put each choice to a player.
    pub fn player(self, player: &'j mut dyn Player) -> Self {
        Self { player: Some(player), ..self }
    }

    /// The question that follows these answers, or the finished result. The same answers always lead to the same turn.
    ///
    /// ```
    /// use rollbook::{Answer, Memory, Request, Rulebook, Turn};
    ///
    /// let files = Memory::default().with("toss.toml", "steps = [{ name = 'call', choose = ['Heads', 'Tails'] }]");
    /// let job = Rulebook::load_with(&files, "toss.toml", [""; 0])?.job(&Request::new())?;
    /// let mut session = job.session(7);
    /// assert!(matches!(session.turn(0, &[])?, Turn::Question(question) if question.prompt == "Call"));
    /// let Turn::Finished(report) = session.turn(0, &[Answer::Option(1)])? else { panic!() };
    /// assert_eq!(report.value.to_string(), "call: Tails");
    /// # Ok::<(), rollbook::Error>(())
    /// ```
    pub fn turn(&mut self, item: u64, answers: &[Answer]) -> Result<Turn<'_>, Error> {
        match self.question(item, answers)? {
            Some(question) => Ok(Turn::Question(question)),
            None => self.report(item, true).map(Turn::Finished),
        }
    }

    /// The result with this number, counted from 0. If the player quits, the error's kind is
    /// [`Kind::Interrupted`](crate::Kind::Interrupted).
    pub fn run(&mut self, item: u64) -> Result<Report<'_>, Error> {
        let mut answers = Vec::new();
        self.interview = None;
        while self.player.is_some()
            && let Some(question) = self.question(item, &answers)?
            && let Some(player) = &mut self.player
        {
            let mut tries = (1..=MOST_TRIES).map(|number| (number, player.answer(&question)));
            answers.extend(
                tries
                    .find(|(number, answer)| question.allows(answer) || *number == MOST_TRIES)
                    .map(|(_, answer)| answer),
            );
        }
        self.report(item, self.player.is_some())
    }

    /// An error if some of the faces given to [`Session::dice`] have not been used.
    pub fn finish(&self) -> Result<(), Error> {
        self.setup.real_dice.iter().try_for_each(RealDice::check_all_used).map_err(|problem| self.job.error(problem))
    }

    fn interview(&mut self, item: u64) -> (&mut Interview, &mut Machine<'j, Guided>) {
        let item_key = Stream::derive(self.seed_key, item);
        self.interview.take_if(|interview| interview.item_key() != item_key);
        (self.interview.get_or_insert_with(|| Interview::new(item_key, self.setup.clone())), &mut self.machine)
    }

    fn question(&mut self, item: u64, answers: &[Answer]) -> Result<Option<Question>, Error> {
        let (job, (interview, machine)) = (self.job, self.interview(item));
        interview.next(machine, &job.plan, answers).map_err(|problem| job.error(problem))
    }

    fn report(&mut self, item: u64, has_player: bool) -> Result<Report<'_>, Error> {
        let recorder = Recorder::on(self.setup.tells_private_steps);
        let (job, (interview, machine)) = (self.job, self.interview(item));
        let item_key = interview.item_key();
        let mut run = |recorder| -> Fallible<_> {
            machine.client = interview.client(has_player, recorder);
            Ok((Guided::run(machine, &job.plan, item_key, true)?, machine.client.recorder.second_pass()))
        };
        let made = run(recorder).and_then(|(made, again)| again.map_or(Ok(made), |again| Ok(run(again)?.0)));
        let client = &mut self.machine.client;
        let keeper = client.pass.as_mut().and_then(|pass| pass.keeper.take());
        let mut problems = keeper.as_ref().map(|keeper| keeper.problems(made.is_ok())).unwrap_or_default();
        let (Some((datum, mut sheet)), false) = (problems.keep(made), problems.has_errors()) else {
            return Err(Error::new(problems.0, &job.program.sources));
        };
        self.setup.real_dice = client.real_dice.take();
        sheet
            .iter_mut()
            .for_each(|sheet| sheet.sections.extend(keeper.as_ref().and_then(|keeper| keeper.keeping.log.clone())));
        let journal = client.pass.as_ref().map(|pass| &pass.journal);
        Ok(Report {
            value: self.machine.arena.borrow(datum),
            sheet,
            working: client.recorder.finish(&job.program),
            settings: match journal {
                Some(journal) => keeper.is_none().then(|| job.settings_for(journal, item_key)).flatten(),
                None => Some(Vec::new()),
            },
            warnings: problems.0.into_iter().map(|problem| Diagnostic::new(problem, &job.program.sources)).collect(),
            made: journal.map(Journal::made).unwrap_or_default(),
            started_over: Interview::started_over(&job.program, client),
        })
    }
}
