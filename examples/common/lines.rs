//! Problems on stdin, one to a line, and a line for each on stdout.

use super::console::{BAD_INPUT, Failure, note};
use std::io::{self, BufRead, Read, Write};

/// Far more than any problem takes, and little enough to hold.
const MAX_LINE_BYTES: u64 = 1 << 20;
const DELIMITERS: [char; 3] = [',', ';', '\t'];

/// Prints what `answer` says of each line, or `invalid` with the cause on stderr. Empty lines and
/// comments get no answer. Returns the exit status.
#[allow(dead_code, reason = "some programs skip other lines")]
pub fn answer_each(mut answer: impl FnMut(&str) -> Result<String, String>) -> Result<u8, Failure> {
    answer_all_but(
        |line| is_empty_row(line) || is_comment(line),
        |line| {
            refuse_error_cell(line)?;
            answer(line.split_once('#').map_or(line, |(problem, _comment)| problem))
        },
    )
}

/// A spreadsheet writes an empty row with its delimiters.
fn is_empty_row(line: &str) -> bool {
    line.chars().all(|letter| letter.is_whitespace() || DELIMITERS.contains(&letter))
}

pub fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with('#') && refuse_error_cell(line).is_ok()
}

/// Fails if the first `#` begins a spreadsheet's error cell. To take that for a comment would cut
/// its problem short, or drop it and shift every later answer.
pub fn refuse_error_cell(line: &str) -> Result<(), String> {
    const PADDING: [char; 2] = [' ', '"'];
    let Some((before, rest)) = line.find('#').map(|start| line.split_at(start)) else {
        return Ok(());
    };
    let ends_word = |letter: char| letter.is_whitespace() || ",;\"])".contains(letter);
    let (word, after) = rest.split_at(rest.find(ends_word).unwrap_or(rest.len()));
    let after = after.trim_start_matches(PADDING);
    let is_field =
        before.trim_end_matches(PADDING).ends_with(DELIMITERS) || after.starts_with(DELIMITERS);
    // A column that is too narrow shows a run of marks, but so does a ruled line.
    let is_overflow = is_field && word.len() > 2 && word.bytes().all(|byte| byte == b'#');
    if (is_error_name(&word[1..]) || is_overflow) && !after.starts_with(char::is_alphabetic) {
        return Err(format!(
            "{word:.40} is a spreadsheet's error cell, or else a comment: then put a space after its #"
        ));
    }
    Ok(())
}

/// In any language, errors are capitals with a final mark, as `REF!`, but for "not available".
fn is_error_name(name: &str) -> bool {
    // The last is Н/Д in an encoding other than UTF-8.
    const NOT_AVAILABLE: &str = "N/A NV N/V N/D N/B I/T Н/Д Δ/Υ YOK HIÁNYZIK NENÍ_K_DISPOZICI \
        NEDOSTUPNÝ GETTING_DATA \u{fffd}/\u{fffd}";
    let is_in_capitals =
        name.chars().count() > 2 && !name.contains(char::is_lowercase) && !name.starts_with('#');
    (is_in_capitals && name.ends_with(['!', '?']))
        || NOT_AVAILABLE.split(' ').any(|known| known == name)
}

/// As [`answer_each`], with whole lines, and another test for those that get no answer.
pub fn answer_all_but(
    is_skipped: impl Fn(&str) -> bool,
    mut answer: impl FnMut(&str) -> Result<String, String>,
) -> Result<u8, Failure> {
    let unreadable = Failure::in_input::<io::Error>("cannot read the input");
    let mut input = io::stdin().lock();
    let mut output = io::stdout().lock();
    let mut bytes = Vec::new();
    let mut number = 0;
    let mut status = 0;
    while input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes).map_err(&unreadable)?
        > 0
    {
        if bytes.len() as u64 == MAX_LINE_BYTES {
            let cause = format!("line {} is longer than {MAX_LINE_BYTES} bytes", number + 1);
            return Err(Failure::BadInput(cause));
        }
        let text = String::from_utf8_lossy(&bytes);
        // Old Macintosh files end their lines in a lone CR.
        for line in text.trim_end_matches(['\n', '\r']).split('\r') {
            number += 1;
            let line = line.trim_start_matches('\u{feff}');
            if is_skipped(line) {
                continue;
            }
            match answer(line) {
                Ok(words) => writeln!(output, "{words}")?,
                Err(cause) => {
                    writeln!(output, "invalid")?;
                    note(format_args!("line {number}: {cause}"));
                    status = BAD_INPUT;
                }
            }
        }
        bytes.clear();
    }
    Ok(status)
}
