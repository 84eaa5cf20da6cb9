//! What counts as empty space in text that people type or paste.

/// Tests for white space of any script, and the invisible marks that editors leave behind.
pub(super) fn is_space(letter: char) -> bool {
    letter.is_whitespace()
        || matches!(
            letter,
            '\u{feff}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{1a}'
        )
}

/// Tests for what may stand between the items of a list.
pub(super) fn is_separator(letter: char) -> bool {
    is_space(letter) || matches!(letter, ',' | ';')
}

/// Returns the non-empty pieces of `text` between separators.
pub(super) fn words(
    text: &str,
    is_separator: fn(char) -> bool,
) -> impl Iterator<Item = &str> + Clone {
    text.split(is_separator).filter(|word| !word.is_empty())
}

/// Parses a number in plain decimal digits, without the sign that `str::parse` would allow.
pub(super) fn number(word: &str) -> Option<usize> {
    word.parse().ok().filter(|_| word.starts_with(|letter: char| letter.is_ascii_digit()))
}
