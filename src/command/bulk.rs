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
const PIECE_BYTES: usize = 128 << 10;
/// A run shorter than this is over before threads would pay for themselves.
const ALONE: Duration = Duration::from_millis(5);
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
    let (started, mut runner, mut done) = (Instant::now(), job.runner(seed), 0);
    while done < count && started.elapsed() < ALONE && buffer.len() < PIECE_BYTES {
        let mut items = done..count.min(2 * done + 1);
        if let Err(error) = fill(&mut runner, printer, &mut items, buffer) {
            // The results before a fault are printed, however the work was shared out.
            io::stdout().write_all(if items.start > 1 { buffer } else { &[] })?;
            return Err(error.into());
        }
        done = items.start;
    }
    if done == count {
        return Ok(());
    }
    io::stdout().write_all(&std::mem::take(buffer))?;
    let threads = threads.or(std::thread::available_parallelism().ok()).map_or(1, NonZero::get).min(MOST_THREADS);
    // What has been done so far took about the time and space that one batch should.
    share(job, printer, seed, done..count, done.max(1), threads)
}

/// Deals batches to the threads in turn, and reads them back in the same turn.
fn share(job: &Job, printer: &Printer, seed: u64, items: Range<u64>, batch: u64, threads: usize) -> Result<()> {
    let batches =
        || items.clone().step_by(batch as usize).map(|first| first..first.saturating_add(batch).min(items.end));
    std::thread::scope(|scope| {
        let worker = |thread: usize| {
            let (sender, receiver) = mpsc::sync_channel::<Piece>(3);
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
        let mut progress = Progress { started: Instant::now(), count: items.end, bar: None };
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
