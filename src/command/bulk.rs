//! Printing many results: on every core, in order, and in little memory.

use std::cell::LazyCell;
use std::io::{self, IsTerminal, Write};
use std::num::NonZero;
use std::ops::Range;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::Result;
use rollbook::{Error, Job, Printer, Runner};

use super::progress::Progress;

/// Output is passed on in pieces of about this size.
const PIECE_BYTES: usize = 64 << 10;
/// A run shorter than this is over before threads would pay for themselves.
const ALONE: Duration = Duration::from_millis(20);
/// Each takes a megabyte or more, and a run is to stay under 50.
const MOST_THREADS: usize = 12;
/// A run of this many may well be shared among threads.
const MANY: u64 = 1_000;

/// Some results in order, the number of the next one, and the fault that cut them short.
type Piece = (Vec<u8>, u64, Option<Error>);

/// Results to be printed.
pub struct Bulk<'b> {
    pub job: &'b Job,
    pub printer: &'b Printer,
    pub seed: u64,
    pub count: u64,
    pub threads: Option<NonZero<usize>>,
}

/// For before the rules are loaded.
pub fn prepare(count: Option<u64>, threads: Option<NonZero<usize>>) {
    if count >= Some(MANY) && threads != NonZero::new(1) {
        do_without_huge_pages();
    }
}

/// The allocator's huge pages make starting quicker, but cost each thread 6 MB that it does not use.
fn do_without_huge_pages() {
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(true);
}

impl Bulk<'_> {
    /// Prints `buffer` and then the results. What is left in `buffer` is still to be printed.
    pub fn print(&self, buffer: &mut Vec<u8>) -> Result<()> {
        // Results that are scrolling by are their own sign of progress, and would tear the bar.
        let mut progress = (!io::stdout().is_terminal()).then(|| Progress::of_results(self.count));
        let started = Instant::now();
        // Counting the cores takes a while, and a short run never needs to.
        let cores = || std::thread::available_parallelism().ok();
        let threads = LazyCell::new(|| self.threads.or_else(cores).map_or(1, NonZero::get).min(MOST_THREADS));
        let (mut runner, mut done, mut bytes) = (self.job.runner(self.seed), 0, 0);
        while done < self.count && (done == 0 || started.elapsed() < ALONE || *threads == 1) {
            let mut items = done..self.count.min(done + (done + 1).min(20_000));
            let fault = self.fill(&mut runner, &mut items, buffer).err();
            // The results before a fault are printed, however the work was shared out.
            if buffer.len() >= PIECE_BYTES || (fault.is_some() && items.start > 1) {
                io::stdout().write_all(buffer)?;
                bytes += buffer.drain(..).len();
            }
            fault.map_or(Ok(()), Err)?;
            done = items.start;
            progress.iter_mut().for_each(|progress| progress.reach(done));
        }
        if done == self.count {
            return Ok(());
        }
        drop(runner);
        // A batch is what fills one piece, unless that would take longer than the run has so far.
        let batch = (done * PIECE_BYTES as u64 / (bytes + buffer.len()).max(1) as u64).clamp(1, done);
        io::stdout().write_all(&std::mem::take(buffer))?;
        let batches = (done..self.count).step_by(batch as usize);
        self.share(batches.map(|first| first..first.saturating_add(batch).min(self.count)), *threads, progress)
    }

    /// Prints items until the range is done or the buffer is full.
    fn fill(&self, runner: &mut Runner, items: &mut Range<u64>, buffer: &mut Vec<u8>) -> Result<(), Error> {
        while buffer.len() < PIECE_BYTES
            && let Some(item) = items.next()
        {
            let (value, sheet) =
                if self.printer.wants_sheet() { runner.run_with_sheet(item)? } else { (runner.run(item)?, None) };
            self.printer.item(buffer, item, value, sheet.as_ref())?;
        }
        Ok(())
    }

    /// Deals batches to the threads in turn, and reads them back in the same turn.
    fn share(
        &self,
        batches: impl Iterator<Item = Range<u64>> + Clone + Send,
        threads: usize,
        mut progress: Option<Progress>,
    ) -> Result<()> {
        do_without_huge_pages();
        std::thread::scope(|scope| {
            let worker = |thread: usize| {
                let ((sender, receiver), own) = (mpsc::sync_channel(2), batches.clone().skip(thread).step_by(threads));
                scope.spawn(move || self.work(self.job.runner(self.seed).one_of(threads), own, &sender));
                receiver
            };
            let receivers: Vec<_> = (0..threads).map(worker).collect();
            for (batch, receiver) in batches.zip(receivers.iter().cycle()) {
                for (buffer, next, fault) in receiver {
                    io::stdout().write_all(&buffer)?;
                    fault.map_or(Ok(()), Err)?;
                    progress.iter_mut().for_each(|progress| progress.reach(next));
                    if next == batch.end {
                        break;
                    }
                }
            }
            Ok(())
        })
    }

    /// One thread's part. It ends early if nobody is reading any more.
    fn work(&self, mut runner: Runner, batches: impl Iterator<Item = Range<u64>>, sender: &mpsc::SyncSender<Piece>) {
        for mut batch in batches {
            while !batch.is_empty() {
                let mut buffer = Vec::with_capacity(PIECE_BYTES + PIECE_BYTES / 8);
                let fault = self.fill(&mut runner, &mut batch, &mut buffer).err();
                if sender.send((buffer, batch.start, fault)).is_err() {
                    return;
                }
            }
        }
    }
}
