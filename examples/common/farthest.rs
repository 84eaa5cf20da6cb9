//! The flag that prints the deepest states of a census.

use super::console::note;
use searchspace::CensusReport;

#[derive(clap::Args)]
pub struct Farthest {
    /// Print up to N of the deepest states on stderr, if the census is complete
    #[arg(long, global = true, value_name = "N", conflicts_with_all = ["disk", "mpi"])]
    farthest: Option<usize>,
}

impl Farthest {
    pub fn wanted(&self) -> usize {
        self.farthest.unwrap_or(0)
    }

    pub fn print<State>(&self, report: &CensusReport<State>, show: impl Fn(&State) -> String) {
        if self.wanted() > 0 && !report.is_complete() {
            note("the deepest states are not known, as the census was stopped");
        }
        report.farthest().iter().map(show).for_each(note);
    }
}
