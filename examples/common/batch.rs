//! `perestanovka --batch`: many pairs of rows, with one pruning table for each length.

use super::budget::Budget;
use super::console::Failure;
use super::solver::Answer;
use super::{lines, progress};
use searchspace::puzzles::{Perestanovka, Rule};
use searchspace::{Limits, Problem, PruningTable};
use std::collections::BTreeMap;

pub fn run(rule: Rule, budget: Budget) -> Result<u8, Failure> {
    let mut batch = Batch { rule, budget, tables: BTreeMap::new() };
    // `#` is a sign like any other, so a line with a tab is never a comment.
    let is_skipped = |line: &str| {
        line.trim().is_empty() || (lines::is_comment(line) && !line.trim().contains('\t'))
    };
    lines::answer_all_but(is_skipped, |line| batch.answer(line))
}

/// Spreadsheets may put a field in quotes.
fn unquoted(field: &str) -> &str {
    let field = field.trim();
    field.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(field)
}

struct Batch {
    rule: Rule,
    budget: Budget,
    /// By the number of signs.
    tables: BTreeMap<usize, PruningTable>,
}

impl Batch {
    fn answer(&mut self, line: &str) -> Result<String, String> {
        // Two signs that could not be decoded would pass for one.
        lines::refuse_damaged(line)?;
        let fields: Vec<_> =
            line.split('\t').map(unquoted).filter(|field| !field.is_empty()).collect();
        let [start, target] = fields[..] else {
            let found = fields.len();
            return Err(format!(
                "expected 2 fields, START and TARGET with a tab between, found {found}"
            ));
        };
        // An error cell would pass for a row, were it on both sides.
        if start == target && start.starts_with('#') {
            lines::refuse_error_cell(start)?;
        }
        let game =
            Perestanovka::parse(start, self.rule).map_err(|error| format!("START: {error}"))?;
        let target = game.parse_row(target).map_err(|error| format!("TARGET: {error}"))?;
        let len = target.signs().len();
        let mut table = match self.tables.remove(&len) {
            Some(table) => table,
            None => PruningTable::new(&game, &game.start())
                .map_err(|error| error.to_string())?
                .threads(self.budget.threads),
        };
        let problem = Problem::new(&game, game.start(), target)
            .limits(self.limits_beside_others())
            .on_progress(progress::bar("solving"));
        let answer = Answer::<Perestanovka> { report: Some(table.search(&problem)) };
        self.tables.insert(len, table);
        Ok(match answer.path() {
            Ok(path) => {
                let moves: String = path.moves().iter().map(|step| format!("\t{step}")).collect();
                format!("distance {}{moves}", path.len())
            }
            Err(words) => words.to_owned(),
        })
    }

    /// The tables of other lengths share the memory limit, and go if they take over half of it.
    fn limits_beside_others(&mut self) -> Limits {
        let memory = self.budget.limits().max_bytes();
        let mut held: u64 = self.tables.values().map(PruningTable::bytes).sum();
        if held > memory / 2 {
            self.tables.clear();
            held = 0;
        }
        self.budget.limits().memory(memory - held)
    }
}
