//! Timing two things side by side.

use std::time::{Duration, Instant};

/// Does the work this many times.
pub type Work<'a> = Box<dyn FnMut(u64) + 'a>;

const SAMPLE: Duration = Duration::from_millis(20);
const SAMPLES: usize = 25;

pub fn each<'a, T>(mut work: impl FnMut() -> T + 'a) -> Work<'a> {
    Box::new(move |count| (0..count).for_each(|_| drop(std::hint::black_box(work()))))
}

fn time(work: &mut Work, count: u64) -> Duration {
    let start = Instant::now();
    work(count);
    start.elapsed()
}

/// Seconds for one go of each: the best of several samples, taken in turn so that a busy moment hits all alike.
pub fn best(works: &mut [Work]) -> Vec<f64> {
    let enough = |work: &mut Work| (0..).map(|power| 1 << power).find(|&count| time(work, count) > SAMPLE).unwrap_or(1);
    let counts: Vec<u64> = works.iter_mut().map(enough).collect();
    let mut best = vec![f64::MAX; works.len()];
    for _ in 0..SAMPLES {
        for ((work, &count), best) in works.iter_mut().zip(&counts).zip(&mut best) {
            *best = best.min(time(work, count).as_secs_f64() / count as f64);
        }
    }
    best
}

pub fn written(seconds: f64) -> String {
    match seconds {
        ..1e-6 => format!("{:.1} ns", seconds * 1e9),
        ..1e-3 => format!("{:.2} us", seconds * 1e6),
        _ => format!("{:.2} ms", seconds * 1e3),
    }
}

/// Prints one row. `target` is the least that the peer's time over Rollbook's should be.
pub fn report(name: &str, own: f64, peer: &str, theirs: f64, target: f64) {
    let (ratio, met) = (theirs / own, if theirs / own >= target { "met" } else { "MISSED" });
    let (ratio, target) = if target < 1.0 {
        (format!("{:.2}x its time", 1.0 / ratio), format!("at most {:.0}x", 1.0 / target))
    } else {
        (format!("{ratio:.2}x as fast"), format!("{target}x"))
    };
    println!("{name:36} {:>10}   {peer:8} {:>10}   {ratio:>15}   {target}: {met}", written(own), written(theirs));
}
