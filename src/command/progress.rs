//! A progress bar on the terminal, once some work has taken long enough to need one.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

const DELAY: Duration = Duration::from_millis(700);
const STEPS: u64 = 1_000;

pub struct Progress {
    started: Instant,
    count: u64,
    template: &'static str,
    bar: Option<ProgressBar>,
}

impl Progress {
    pub fn of_results(count: u64) -> Self {
        Self {
            started: Instant::now(),
            count,
            template: "{wide_bar} {human_pos} of {human_len}, {eta} left",
            bar: None,
        }
    }

    /// For work that tells how much of it is done, from 0 to 1.
    pub fn of_shares() -> impl FnMut(f64) {
        let mut progress = Self { template: "{wide_bar} {percent}%, {eta} left", ..Self::of_results(STEPS) };
        move |done| progress.reach((done * STEPS as f64) as u64)
    }

    pub fn reach(&mut self, done: u64) {
        if self.bar.is_none() && self.started.elapsed() > DELAY {
            let style = ProgressStyle::with_template(self.template).unwrap_or_else(|_| ProgressStyle::default_bar());
            self.bar = Some(ProgressBar::new(self.count).with_style(style));
        }
        self.bar.iter().for_each(|bar| bar.set_position(done));
    }
}
