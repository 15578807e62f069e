//! Printing many results: on every core, in order, and in little memory.

use std::io::{self, Write};
use std::num::NonZero;
use std::ops::Range;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use rollbook::{Error, Job, Printer, Runner};

/// Output is passed on in pieces of about this size.
const PIECE_BYTES: usize = 256 << 10;
/// A run shorter than this is over before threads would pay for themselves.
const ALONE: Duration = Duration::from_millis(20);
const BEFORE_PROGRESS_BAR: Duration = Duration::from_millis(700);
const MOST_THREADS: usize = 32;

/// Some results in order, the number of the next one, and the fault that cut them short.
type Piece = (Vec<u8>, u64, Option<Error>);

/// Prints items until the range is done or the buffer is full.
fn fill(runner: &mut Runner, printer: &Printer, items: &mut Range<u64>, buffer: &mut Vec<u8>) -> Result<(), Error> {
    while buffer.len() < PIECE_BYTES
        && let Some(item) = items.next()
    {
        let (value, sheet) =
            if printer.wants_sheet() { runner.run_with_sheet(item)? } else { (runner.run(item)?, None) };
        printer.item(buffer, item, value, sheet.as_ref())?;
    }
    Ok(())
}

/// Prints `buffer` and then the results. What is left in `buffer` is still to be printed.
pub fn print(
    job: &Job,
    printer: &Printer,
    seed: u64,
    count: u64,
    threads: Option<NonZero<usize>>,
    buffer: &mut Vec<u8>,
) -> Result<()> {
    let (started, mut runner, mut items) = (Instant::now(), job.runner(seed), 0..count);
    let (mut progress, mut bytes) = (Progress { started, count, bar: None }, 0);
    let threads =
        || threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZero::get).min(MOST_THREADS);
    let mut alone = false;
    while !items.is_empty() {
        if !alone && started.elapsed() > ALONE {
            let (threads, done) = (threads(), items.start.max(1));
            alone = threads == 1;
            if !alone {
                bytes += buffer.len();
                io::stdout().write_all(&std::mem::take(buffer))?;
                // A batch is what fills one piece, unless that would take longer than the run has so far.
                let batch = (done * PIECE_BYTES as u64 / bytes.max(1) as u64).clamp(1, done);
                return share(job, printer, seed, items, batch, threads, progress);
            }
        }
        let mut some = items.start..count.min(items.start + (items.start + 1).min(20_000));
        let fault = fill(&mut runner, printer, &mut some, buffer).err();
        // The results before a fault are printed, however the work was shared out.
        if buffer.len() >= PIECE_BYTES || (fault.is_some() && some.start > 1) {
            io::stdout().write_all(buffer)?;
            bytes += buffer.drain(..).len();
        }
        fault.map_or(Ok(()), Err)?;
        items.start = some.start;
        progress.reach(items.start);
    }
    Ok(())
}

/// Deals batches to the threads in turn, and reads them back in the same turn.
fn share(
    job: &Job,
    printer: &Printer,
    seed: u64,
    items: Range<u64>,
    batch: u64,
    threads: usize,
    mut progress: Progress,
) -> Result<()> {
    let batches =
        || items.clone().step_by(batch as usize).map(|first| first..first.saturating_add(batch).min(items.end));
    std::thread::scope(|scope| {
        let worker = |thread: usize| {
            let (sender, receiver) = mpsc::sync_channel::<Piece>(2);
            scope.spawn(move || {
                let mut runner = job.runner(seed);
                for mut batch in batches().skip(thread).step_by(threads) {
                    while !batch.is_empty() {
                        let mut buffer = Vec::with_capacity(PIECE_BYTES + PIECE_BYTES / 8);
                        let fault = fill(&mut runner, printer, &mut batch, &mut buffer).err();
                        if sender.send((buffer, batch.start, fault)).is_err() {
                            return;
                        }
                    }
                }
            });
            receiver
        };
        let receivers: Vec<_> = (0..threads).map(worker).collect();
        for (batch, receiver) in batches().zip(receivers.iter().cycle()) {
            for (buffer, next, fault) in receiver {
                io::stdout().write_all(&buffer)?;
                fault.map_or(Ok(()), Err)?;
                progress.reach(next);
                if next == batch.end {
                    break;
                }
            }
        }
        Ok(())
    })
}

struct Progress {
    started: Instant,
    count: u64,
    bar: Option<ProgressBar>,
}

impl Progress {
    fn reach(&mut self, done: u64) {
        // Results that are scrolling by are their own sign of progress, and would tear the bar.
        if self.bar.is_none()
            && self.started.elapsed() > BEFORE_PROGRESS_BAR
            && !io::IsTerminal::is_terminal(&io::stdout())
        {
            let style = ProgressStyle::with_template("{wide_bar} {human_pos} of {human_len}, {eta} left")
                .unwrap_or_else(|_| ProgressStyle::default_bar());
            self.bar = Some(ProgressBar::new(self.count).with_style(style));
        }
        self.bar.iter().for_each(|bar| bar.set_position(done));
    }
}
