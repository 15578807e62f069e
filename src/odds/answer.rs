//! The odds of a question, as the library gives them.

use dashu_int::{IBig, UBig};
use dashu_ratio::{RBig, Relaxed};
use serde::{Serialize, Serializer};

use super::distribution::Distribution;
use crate::value::Value;

/// The chance of each value that a question can have.
///
/// It serializes as `rollbook odds --format json` prints it.
#[derive(Clone, Debug)]
pub struct Odds {
    distribution: Distribution<Value>,
    remainder: f64,
    samples: Option<u64>,
}

/// The odds of one question under each of several values of a step, from [`Rulebook::odds_by`](crate::Rulebook::odds_by).
///
/// It serializes as `rollbook odds --by STEP --format json` prints it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct OddsBy {
    /// The step's name.
    #[serde(rename = "by")]
    pub step: String,
    /// Each value, with the odds when the step is set to it.
    #[serde(serialize_with = "serialize_columns")]
    pub columns: Vec<(Value, Odds)>,
    /// The values that the rules refuse.
    pub refused: Vec<Value>,
}

/// One value with its chance.
#[derive(Clone, Copy, Debug)]
pub struct Outcome<'o> {
    odds: &'o Odds,
    value: &'o Value,
    weight: &'o UBig,
}

/// A fraction as the nearest floating-point number, however large its parts.
pub fn share(weight: &UBig, total: &UBig) -> f64 {
    const EXACT: u64 = 1 << f64::MANTISSA_DIGITS;
    match (u64::try_from(weight), u64::try_from(total)) {
        (Ok(0), _) => 0.0,
        (Ok(weight @ ..EXACT), Ok(total @ ..EXACT)) => weight as f64 / total as f64,
        _ => Relaxed::from_parts(weight.clone().into(), total.clone()).to_f64().value(),
    }
}

fn written(fraction: &RBig) -> String {
    format!("{}/{}", fraction.numerator(), fraction.denominator())
}

impl Odds {
    pub(super) fn counted(distribution: Distribution<Value>, remainder: f64) -> Self {
        Self { distribution, remainder, samples: None }
    }

    pub(super) fn sampled(distribution: Distribution<Value>, samples: u64) -> Self {
        Self { distribution, remainder: 0.0, samples: Some(samples) }
    }

    /// Whether the odds were counted. If not, they are estimates from [`Odds::samples`] runs.
    pub fn is_exact(&self) -> bool {
        self.samples.is_none()
    }

    pub(crate) fn is_certain(&self) -> bool {
        self.is_exact() && self.remainder == 0.0 && self.distribution.outcomes.len() == 1
    }

    /// How many runs an estimate comes from.
    pub fn samples(&self) -> Option<u64> {
        self.samples
    }

    /// The chance of the endless tail that was cut, which is below one in 10^9. Otherwise 0.
    pub fn remainder(&self) -> f64 {
        self.remainder
    }

    /// Each possible value, in ascending order.
    pub fn outcomes(&self) -> impl ExactSizeIterator<Item = Outcome<'_>> + DoubleEndedIterator + Clone {
        self.distribution.outcomes.iter().map(|(value, weight)| Outcome { odds: self, value, weight })
    }

    /// The outcome with this value, if it is possible. Letter case does not count.
    pub fn of(&self, value: impl Into<Value>) -> Option<Outcome<'_>> {
        let value = value.into();
        self.outcomes().find(|outcome| outcome.value.same(&value))
    }

    /// The mean of a power of the values, if they are all numbers.
    fn moment(&self, power: usize) -> Option<RBig> {
        let (mut whole, mut fractional) = (IBig::ZERO, RBig::ZERO);
        for (value, weight) in &self.distribution.outcomes {
            let number = value.as_number()?;
            let weighted = IBig::from(number.numerator()).pow(power) * weight;
            match number.denominator().unsigned_abs() {
                1 => whole += weighted,
                denominator => fractional += RBig::from_parts(weighted, UBig::from(denominator).pow(power)),
            }
        }
        Some((fractional + whole) / RBig::from(self.distribution.known()))
    }

    /// The mean, if every value is a number.
    pub fn mean(&self) -> Option<f64> {
        Some(self.moment(1)?.to_f64().value())
    }

    /// The mean as a fraction in lowest terms, if it is known exactly.
    pub fn mean_fraction(&self) -> Option<String> {
        Some(written(&self.moment(1)?)).filter(|_| self.is_exact() && self.remainder == 0.0)
    }

    /// The standard deviation, if every value is a number.
    pub fn deviation(&self) -> Option<f64> {
        Some((self.moment(2)? - self.moment(1)?.sqr()).to_f64().value().sqrt())
    }
}

impl<'o> Outcome<'o> {
    /// The value.
    pub fn value(self) -> &'o Value {
        self.value
    }

    pub(crate) fn weight(self) -> &'o UBig {
        self.weight
    }

    /// Its chance, from 0 to 1.
    pub fn probability(self) -> f64 {
        share(self.weight, &self.odds.distribution.total)
    }

    /// Its chance in lowest terms, such as `1/6`, if the odds are exact.
    pub fn fraction(self) -> Option<String> {
        self.odds
            .is_exact()
            .then(|| written(&RBig::from_parts(self.weight.clone().into(), self.odds.distribution.total.clone())))
    }

    /// If the odds are estimates, the bounds that hold the true chance 95 times in 100, by Wilson's method.
    pub fn interval(self) -> Option<(f64, f64)> {
        Some(interval(self.probability(), self.odds.samples?))
    }
}

pub fn interval(seen: f64, samples: u64) -> (f64, f64) {
    const DEVIATIONS: f64 = 1.959_963_984_540_054;
    let spread = DEVIATIONS * DEVIATIONS / samples as f64;
    let reach = (spread * seen * (1.0 - seen) + spread * spread / 4.0).sqrt();
    let bound = |reach: f64| (seen + spread / 2.0 + reach) / (1.0 + spread);
    (bound(-reach).clamp(0.0, seen), bound(reach).clamp(seen, 1.0))
}

impl Serialize for Outcome<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeMap;
        let mut fields = serializer.serialize_map(None)?;
        fields.serialize_entry("value", self.value)?;
        fields.serialize_entry("probability", &self.probability())?;
        if let Some(fraction) = self.fraction() {
            fields.serialize_entry("fraction", &fraction)?;
        }
        if let Some((low, high)) = self.interval() {
            fields.serialize_entry("low", &low)?;
            fields.serialize_entry("high", &high)?;
        }
        fields.end()
    }
}

fn serialize_columns<S: Serializer>(columns: &[(Value, Odds)], serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Column<'o> {
        value: &'o Value,
        #[serde(flatten)]
        odds: &'o Odds,
    }
    serializer.collect_seq(columns.iter().map(|(value, odds)| Column { value, odds }))
}

impl Serialize for Odds {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Fields<'o> {
            exact: bool,
            #[serde(skip_serializing_if = "Option::is_none")]
            samples: Option<u64>,
            mean: Option<f64>,
            deviation: Option<f64>,
            #[serde(skip_serializing_if = "Option::is_none")]
            remainder: Option<f64>,
            outcomes: Vec<Outcome<'o>>,
        }
        let (exact, remainder) = (self.is_exact(), Some(self.remainder).filter(|&remainder| remainder > 0.0));
        Fields {
            exact,
            samples: self.samples,
            mean: self.mean(),
            deviation: self.deviation(),
            remainder,
            outcomes: self.outcomes().collect(),
        }
        .serialize(serializer)
    }
}
