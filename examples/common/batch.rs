//! `perestanovka --batch`: many pairs of rows, each answered on one line.

use super::console::Failure;
use super::lines;
use super::rows::{RowSolver, headline};
use super::solver::Answer;
use searchspace::puzzles::{Perestanovka, Rule};

pub fn run(rule: Rule, solver: &RowSolver) -> Result<u8, Failure> {
    // `#` is a sign like any other, so a line with a tab is never a comment.
    let is_skipped = |line: &str| {
        line.trim().is_empty() || (lines::is_comment(line) && !line.trim().contains('\t'))
    };
    lines::answer_all_but(super::input::decoded(std::io::stdin()), is_skipped, |line| {
        answer(line, rule, solver)
    })
}

/// Spreadsheets may put a field in quotes.
fn unquoted(field: &str) -> &str {
    let field = field.trim();
    field.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(field)
}

fn answer(line: &str, rule: Rule, solver: &RowSolver) -> Result<String, String> {
    // Two signs that could not be decoded would pass for one.
    lines::refuse_damaged(line)?;
    let fields: Vec<_> = line.split('\t').map(unquoted).filter(|field| !field.is_empty()).collect();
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
    let game = Perestanovka::parse(start, rule).map_err(|error| format!("START: {error}"))?;
    let target = game.parse_row(target).map_err(|error| format!("TARGET: {error}"))?;
    let answer = Answer::<Perestanovka> { report: Some(solver.solve(&game, target)) };
    Ok(match answer.path() {
        Ok(path) => {
            let moves: String = path.moves().iter().map(|step| format!("\t{step}")).collect();
            headline(path) + &moves
        }
        Err(words) => words.to_owned(),
    })
}
