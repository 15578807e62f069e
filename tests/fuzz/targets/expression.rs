//! Any text as an expression: no panic, and one meaning whichever way it is run.
#![no_main]

use rollbook::Job;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let job = match Job::expression(text) {
        Ok(job) => job,
        Err(error) => return assert!(!error.to_string().is_empty()),
    };
    let Ok(rolled) = job.runner(1).run(0).map(|value| value.to_value()).map_err(|error| error.to_string()) else {
        return;
    };
    if let Ok(report) = job.session(1).run(0) {
        assert_eq!(report.value.to_value(), rolled);
    }
    // Odds can take seconds, so only a share of the inputs are asked for them.
    if text.len().is_multiple_of(8)
        && let Ok(odds) = job.odds()
    {
        assert!(
            !odds.is_exact() || odds.remainder() > 0.0 || odds.outcomes().any(|outcome| *outcome.value() == rolled)
        );
    }
});
