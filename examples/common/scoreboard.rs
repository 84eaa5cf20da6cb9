//! Tallies as a table, as CSV, and as a verdict on the game's three aims.

use super::entrant::Group;
use super::tally::{RAY_WALKS, Tally, Work};
use indicatif::HumanBytes;
use std::io::{self, Write};
use std::iter;

const COLUMNS: usize = 10;
/// The first columns hold words, and are aligned left.
const WORD_COLUMNS: usize = 2;
#[rustfmt::skip]
const HEADINGS: [&str; COLUMNS] = [
    "method", "outcome", "length", "shortest", "expanded", "generated", "goal tests", "peak front",
    "memory", "time",
];

/// No cell holds a user's text, so a spreadsheet finds no formula to run.
fn cells(tally: &Tally, missing: &str, memory: String, time: String) -> [String; COLUMNS] {
    let length = tally.mean_length().map(|mean| ((mean * 100.0).round() / 100.0).to_string());
    [
        tally.entrant.name.to_owned(),
        tally.outcome(),
        length.unwrap_or_else(|| missing.to_owned()),
        tally.is_shortest().map_or(missing, |proved| if proved { "yes" } else { "no" }).to_owned(),
        tally.work.expanded.to_string(),
        tally.work.generated.to_string(),
        tally.work.goal_tests.to_string(),
        tally.work.peak_front.to_string(),
        memory,
        time,
    ]
}

pub fn write_table(mut output: impl Write, tallies: &[Tally]) -> io::Result<()> {
    let body = tallies.iter().map(|tally| {
        let Work { peak_bytes, time, .. } = tally.work;
        let time = format!("{:.2} ms", time.as_secs_f64() * 1e3);
        let mut row = cells(tally, "-", HumanBytes(peak_bytes).to_string(), time);
        if tally.entrant.group == Group::Guided {
            row[0] += " (guided)";
        }
        row
    });
    let rows: Vec<_> = iter::once(HEADINGS.map(String::from)).chain(body).collect();
    for row in &rows {
        let padded = row.iter().enumerate().map(|(column, cell)| {
            let width = rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
            if column < WORD_COLUMNS { format!("{cell:width$}") } else { format!("{cell:>width$}") }
        });
        writeln!(output, "{}", padded.collect::<Vec<_>>().join("  "))?;
    }
    Ok(())
}

pub fn write_csv(mut output: impl Write, tallies: &[Tally]) -> io::Result<()> {
    // Made in memory, since the csv crate would hide a closed pipe inside its own error.
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(HEADINGS.map(|heading| match heading {
        "memory" => "memory_bytes".to_owned(),
        "time" => "time_seconds".to_owned(),
        _ => heading.replace(' ', "_"),
    }))?;
    for tally in tallies {
        let Work { peak_bytes, time, .. } = tally.work;
        let time = format!("{:.6}", time.as_secs_f64());
        writer.write_record(cells(tally, "", peak_bytes.to_string(), time))?;
    }
    output.write_all(&writer.into_inner().map_err(|error| error.into_error())?)
}

/// The lines under the table. None starts with a method's name, as only the rows do.
pub fn verdict(tallies: &[Tally], problems: usize) -> String {
    let settled = || tallies.iter().filter(|tally| tally.has_settled_all());
    let proved = || settled().filter(|tally| tally.is_shortest() != Some(false));
    let mut lines = vec![
        "Least work, in states generated:".to_owned(),
        format!("  1. reach the target: {}", winners(settled().collect())),
        format!("  2. find the shortest distance: {}", winners(proved().collect())),
        format!("  3. give an optimal path: {}", winners(proved().collect())),
    ];
    let is_textbook = |tally: &&Tally| tally.entrant.group == Group::Textbook;
    if proved().filter(is_textbook).any(|tally| tally.is_shortest().is_some()) {
        lines.push(format!(
            "Among the textbook's methods alone: {} for aim 1, and {} for aims 2 and 3.",
            winners(settled().filter(is_textbook).collect()),
            winners(proved().filter(is_textbook).collect()),
        ));
    }
    if tallies.iter().any(|tally| tally.entrant.is_random()) {
        lines.push(format!(
            "The textbook's ray picks its moves at random. Its row counts the outcomes of \
             {RAY_WALKS} walks on each problem, and has their mean work."
        ));
    }
    let guided = tallies.iter().filter(|tally| tally.entrant.group == Group::Guided);
    let guided = Vec::from_iter(guided.map(|tally| tally.entrant.name));
    if !guided.is_empty() {
        lines.push(format!("Guided by a heuristic: {}.", guided.join(", ")));
    }
    if problems > 1 {
        lines.push(format!(
            "Over {problems} problems: lengths are means, counts and times are sums, and peaks \
             are maxima."
        ));
    }
    if let Some(Work { generated, time, .. }) = tallies.iter().find_map(|tally| tally.construction)
    {
        lines.push(format!(
            "The table's row includes its construction, once: {generated} generated (every move \
             of every state swept) in {time:.2?}."
        ));
    }
    if tallies.iter().any(Tally::has_reached_limit) {
        lines.push("A larger --time-limit or --memory-limit may let more methods finish.".into());
    }
    lines.join("\n")
}

fn winners(mut entrants: Vec<&Tally>) -> String {
    let Some(least) = entrants.iter().map(|tally| tally.work.generated).min() else {
        return "no method did".to_owned();
    };
    if entrants.iter().all(|tally| tally.is_shortest().is_none()) && least == 0 {
        return "unreachable, which every method proves without a search".to_owned();
    }
    entrants.retain(|tally| tally.work.generated == least);
    let names: Vec<_> = entrants.iter().map(|tally| tally.entrant.name).collect();
    let tie = if names.len() > 1 { ", a tie" } else { "" };
    format!("{} ({least}{tie})", names.join(", "))
}
