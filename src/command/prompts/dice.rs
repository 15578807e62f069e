//! The option for real dice, and seating a player.

use clap::Args;
use rollbook::tooling::faces;
use rollbook::{Player, Session};

#[derive(Args)]
pub struct AtTheTable {
    /// Use these faces of real dice, left to right, or `ask` to be asked for each roll
    #[arg(long, value_name = "4,2,6", value_parser = real_dice, allow_hyphen_values = true)]
    dice: Option<RealDice>,
}

#[derive(Clone)]
enum RealDice {
    Faces(Vec<i64>),
    Ask,
}

fn real_dice(written: &str) -> Result<RealDice, String> {
    if written.eq_ignore_ascii_case("ask") { Ok(RealDice::Ask) } else { faces(written).map(RealDice::Faces) }
}

impl AtTheTable {
    pub fn has_dice(&self) -> bool {
        self.dice.is_some()
    }

    /// Someone to ask, if choices or dice are to be asked for.
    pub fn player(&self, chooses: bool) -> Option<Box<dyn Player>> {
        (chooses || matches!(self.dice, Some(RealDice::Ask))).then(super::player)
    }

    pub fn seat<'j>(
        &self,
        session: Session<'j>,
        player: &'j mut Option<Box<dyn Player>>,
        chooses: bool,
    ) -> Session<'j> {
        let session = match &self.dice {
            Some(RealDice::Faces(faces)) => session.dice(faces.clone()),
            Some(RealDice::Ask) => session.asking_for_dice(),
            None => session,
        };
        let session = if chooses { session } else { session.leaving_choices() };
        player.iter_mut().fold(session, |session, player| session.player(&mut **player))
    }
}
