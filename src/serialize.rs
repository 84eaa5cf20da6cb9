//! The feature `serde`: the serialised form of paths, reports, statistics and limits.
//!
//! Each form is a struct of its own, so that private fields can change while the form stays.

use crate::{CensusReport, Engine, Limit, Limits, Outcome, Path, Report, Stats, Store};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::time::Duration;

/// A duration as a number of seconds, such as `1.5`.
struct Seconds(Duration);

impl Serialize for Seconds {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(self.0.as_secs_f64())
    }
}

impl<'de> Deserialize<'de> for Seconds {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let seconds = f64::deserialize(deserializer)?;
        match Duration::try_from_secs_f64(seconds) {
            Ok(time) => Ok(Self(time)),
            // `Duration::MAX` itself is rounded up when it is written.
            Err(_) if seconds > 0.0 => Ok(Self(Duration::MAX)),
            Err(_) => Err(D::Error::custom(format!("`seconds` must be 0 or more, not {seconds}"))),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Path", expecting = "a path")]
struct PathForm<States, Moves> {
    states: States,
    moves: Moves,
    // Required, because `None` means that the cost does not fit a `u64`.
    #[serde(deserialize_with = "Option::deserialize")]
    cost: Option<u64>,
    #[serde(default)]
    has_fewest_moves: bool,
    #[serde(default)]
    has_least_cost: bool,
}

/// Writes `states`, `moves`, `cost`, `has_fewest_moves` and `has_least_cost`.
impl<State: Serialize, Move: Serialize> Serialize for Path<State, Move> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let form = PathForm {
            states: self.states(),
            moves: self.moves(),
            cost: self.cost(),
            has_fewest_moves: self.has_fewest_moves(),
            has_least_cost: self.has_least_cost(),
        };
        form.serialize(serializer)
    }
}

/// A path that is read claims neither the fewest moves nor the least cost: the file or the space may
/// have changed. [`Path::replay`] checks its moves.
impl<'de, State: Deserialize<'de>, Move: Deserialize<'de>> Deserialize<'de> for Path<State, Move> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let PathForm::<Vec<State>, Vec<Move>> { states, moves, cost, .. } =
            PathForm::deserialize(deserializer)?;
        if states.len() != moves.len() + 1 {
            let (states, moves) = (states.len(), moves.len());
            return Err(D::Error::custom(format!(
                "a path must have one more state than moves, not {states} and {moves}"
            )));
        }
        if moves.is_empty() && cost != Some(0) {
            return Err(D::Error::custom("a path with no moves must cost 0"));
        }
        Ok(Self::new(states, moves, cost))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Stats", expecting = "the statistics of a search")]
struct StatsForm {
    expanded: u64,
    generated: u64,
    goal_tests: u64,
    peak_front: u64,
    peak_bytes: u64,
    seconds: Seconds,
    store: Option<Store>,
}

/// Writes `expanded`, `generated`, `goal_tests`, `peak_front`, `peak_bytes`, `seconds` and `store`.
impl Serialize for Stats {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { expanded, generated, goal_tests, peak_front, peak_bytes, time, store } = *self;
        let seconds = Seconds(time);
        StatsForm { expanded, generated, goal_tests, peak_front, peak_bytes, seconds, store }
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Stats {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let StatsForm { expanded, generated, goal_tests, peak_front, peak_bytes, seconds, store } =
            StatsForm::deserialize(deserializer)?;
        Ok(Self { expanded, generated, goal_tests, peak_front, peak_bytes, time: seconds.0, store })
    }
}

/// `None` is the default limit. Unknown fields are refused, or a misspelt limit would not hold.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Limits", expecting = "limits", deny_unknown_fields)]
struct LimitsForm {
    depth: Option<usize>,
    expanded: Option<u64>,
    memory: Option<u64>,
    seconds: Option<Seconds>,
}

/// Writes `depth`, `expanded`, `memory` in bytes, and `seconds`, but not the cancel token.
impl Serialize for Limits {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let default = Self::new();
        let form = LimitsForm {
            depth: (self.depth != default.depth).then_some(self.depth),
            expanded: (self.expanded != default.expanded).then_some(self.expanded),
            memory: self.memory,
            seconds: self.time.map(Seconds),
        };
        form.serialize(serializer)
    }
}

/// Reads `depth`, `expanded`, `memory` in bytes, and `seconds`. A missing field keeps its default,
/// and an unknown one is an error.
impl<'de> Deserialize<'de> for Limits {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (form, default) = (LimitsForm::deserialize(deserializer)?, Self::new());
        Ok(Self {
            depth: form.depth.unwrap_or(default.depth),
            expanded: form.expanded.unwrap_or(default.expanded),
            memory: form.memory,
            time: form.seconds.map(|seconds| seconds.0),
            ..default
        })
    }
}

#[derive(Serialize)]
#[serde(rename = "Report")]
struct ReportForm<'a, State, Move> {
    outcome: &'a Outcome<State, Move>,
    stats: &'a Stats,
    closest: Option<&'a Path<State, Move>>,
}

/// Writes `outcome`, `stats` and `closest`, but not the trace. The outcome has one key: `found`
/// with a path, or `unreachable`, `gave_up` or `limit_reached` with a reason in `snake_case`.
impl<State: Serialize, Move: Serialize> Serialize for Report<State, Move> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        ReportForm { outcome: self.outcome(), stats: self.stats(), closest: self.closest() }
            .serialize(serializer)
    }
}

#[derive(Serialize)]
#[serde(rename = "CensusReport")]
struct CensusForm<'a, State> {
    counts: &'a [u64],
    farthest: &'a [State],
    stopped_by: Option<Limit>,
    engine: Engine,
    peak_bytes: u64,
    seconds: Seconds,
}

/// Writes `counts`, `farthest`, `stopped_by`, `engine`, `peak_bytes` and `seconds`.
impl<State: Serialize> Serialize for CensusReport<State> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let form = CensusForm {
            counts: self.counts(),
            farthest: self.farthest(),
            stopped_by: self.stopped_by(),
            engine: self.engine(),
            peak_bytes: self.peak_bytes(),
            seconds: Seconds(self.time()),
        };
        form.serialize(serializer)
    }
}
