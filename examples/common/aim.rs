//! The flags that say what kind of path is wanted.

use super::budget::seconds;
use super::console::{Failure, note};
use searchspace::Aim;
use std::sync::Once;
use std::time::Duration;

#[derive(clap::Args, Clone, Copy, Debug)]
pub struct Wish {
    /// What to look for: shortest, with a proof; or any, which answers at every size
    #[arg(long, value_name = "AIM")]
    pub aim: Option<Aim>,
    /// With --aim any: spend this long on each problem to shorten its path [default: 0]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_hyphen_values = true)]
    improve: Option<Duration>,
}

impl Wish {
    pub fn is_any(&self) -> bool {
        self.aim == Some(Aim::Any)
    }

    /// The time of `--improve`, which goes only with `--aim any`.
    pub fn improve(&self) -> Result<Duration, Failure> {
        if self.improve.is_some() && !self.is_any() {
            return Err(Failure::BadInput("--improve goes only with --aim any".to_owned()));
        }
        Ok(self.improve.unwrap_or_default())
    }

    /// Names `--aim any` on stderr, once, unless the user has stated an aim.
    pub fn suggest_any(&self, reason: &str) {
        static SUGGESTED: Once = Once::new();
        if self.aim.is_none() {
            SUGGESTED.call_once(|| {
                note(format_args!("{reason}; --aim any finds a path that need not be shortest"));
            });
        }
    }
}
