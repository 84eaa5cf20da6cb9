//! Where a line's comment begins.
//!
//! `#` starts a comment, but a spreadsheet's error cells begin with it too, and a board that holds
//! one must be reported in its place. They differ by language, so they are known by name or by
//! shape. The less sure the shape, the more the rest of the line must look like a board's.

use super::columns::meets_delimiter;
use super::notation::Notation;
use super::words::{starts_with_digit, word_indices, words};

/// Error cells, without their `#`, `¡`, `¿`, and final `!` or `?`, which are errors even alone.
const NAMES: &str = "N/A DIV/0 REF NAME VALUE NUM NULL SPILL CALC FIELD BLOCKED CONNECT BUSY \
    UNKNOWN ERROR BEZUG WERT ZAHL ÜBERLAUF NOM VALEUR NOMBRE NUL VALOR NULO NOME NÚM RIF VALORE \
    NULLO VERW NAAM WAARDE GETAL LEEG DEEL/0 DELING.DOOR.0 ADR ARG NAZWA LICZBA ZERO DZIEL/0 \
    ODKAZ HODNOTA NÁZEV ČÍSLO DĚLENÍ_NULOU SAKNAS REFERENS VÄRDEFEL NAMN OGILTIGT DIVISION/0 \
    REFERENCE VÆRDI VERDI NAVN PUUTTUU VIITTAUS ARVO NIMI LUKU JAKO/0 HIV ÉRTÉK NÉV SZÁM \
    ZÉRÓOSZTÓ BAŞV DEĞER AD SAYI SAYI/0 ДЕЛ/0 ССЫЛКА ЗНАЧ ИМЯ ЧИСЛО ПУСТО N/D Δ/Υ ΑΝΑΦ ΤΙΜΗ";
/// Those that end in no mark.
const BARE_NAMES: &str =
    "N/A NV N/V N/D N/B I/T Н/Д Δ/Υ YOK HIÁNYZIK NENÍ_K_DISPOZICI NEDOSTUPNÝ GETTING_DATA";

/// How surely a word is an error cell.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Likeness {
    /// `#N/A`, `#¡VALOR!`
    Named,
    /// Capitals with a final mark, as `#FOUT!` but also `#TODO!`, or the `####` of a narrow column.
    Shaped,
}

/// Letters that were not UTF-8 have been replaced by now, and may be any that ASCII lacks.
fn may_spell(name: &str, known: &str) -> bool {
    let may_be = |(letter, wanted): (char, char)| {
        letter == wanted || (letter == char::REPLACEMENT_CHARACTER && !wanted.is_ascii())
    };
    name.chars().count() == known.chars().count() && name.chars().zip(known.chars()).all(may_be)
}

fn likeness(word: &str) -> Option<Likeness> {
    let body = word.strip_prefix('#')?.trim_start_matches(['¡', '¿']);
    let name = body.trim_end_matches(['!', '?']);
    let has_mark = name.len() < body.len();
    if (if has_mark { NAMES } else { BARE_NAMES }).split(' ').any(|known| may_spell(name, known)) {
        return Some(Likeness::Named);
    }
    let is_capital = |letter: char| {
        (letter.is_alphabetic() && !letter.is_lowercase()) || letter == char::REPLACEMENT_CHARACTER
    };
    let is_in_capitals = name.matches(is_capital).nth(1).is_some()
        && name.chars().all(|letter| is_capital(letter) || matches!(letter, '/' | '0' | '_' | '.'));
    let is_overflow = word.starts_with("###") && word.bytes().all(|byte| byte == b'#');
    ((is_in_capitals && has_mark) || is_overflow).then_some(Likeness::Shaped)
}

/// The line without its comment, and with its error cells.
pub(super) fn strip<'l>(notation: &Notation<'_>, line: &'l str) -> &'l str {
    let mut marked = word_indices(line).filter_map(|(start, word)| {
        word.find('#').map(|offset| (start + offset, word, likeness(word)))
    });
    let Some((start, word, first)) = marked.next() else { return line };
    let before = &line[..start];
    let Some(first) = first else { return before };
    let end = marked.find(|(.., likeness)| likeness.is_none()).map_or(line.len(), |(end, ..)| end);
    let with_errors = &line[..end];

    let is_cell = |word: &&str| {
        starts_with_digit(word) || word.starts_with('#') || notation.tile(word).is_some()
    };
    let chosen = notation.chosen_text(with_errors);
    let word_count = words(&chosen).count();
    let cell_words = words(&chosen).filter(is_cell).count();
    let cells = notation.cells(with_errors);
    let count = cells.count + usize::from(cells.gap.is_some());
    let count_before = notation.count(before);
    let is_all_cells = cell_words == word_count;
    let is_one_board = count == notation.len() && is_all_cells;
    if count_before >= notation.len() || (count_before == notation.width() && !is_one_board) {
        return before;
    }
    let is_mostly_cells = 2 * cell_words > word_count;
    let is_field = meets_delimiter(before.chars().rev())
        || meets_delimiter(line[start + word.len()..].chars());
    let fits = word_count > 1 && (count == notation.len() || count == notation.width());
    let is_error = match first {
        // Beside the chosen columns there may be anything, so the rest of the line says nothing.
        _ if is_field && notation.has_columns() => true,
        Likeness::Named => is_mostly_cells || (is_field && fits),
        Likeness::Shaped => is_all_cells && is_field && fits,
    };
    if is_error { with_errors } else { before }
}
