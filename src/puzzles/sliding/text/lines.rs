//! Lines of bounded length that end in LF, CRLF or CR.
//!
//! The examples include this file, so it imports nothing from the crate.

use std::io::{self, BufRead};

/// The most bytes that are skipped of a line that is too long. If it has more, reading ends.
const MAX_SKIPPED: usize = 64 << 20;

#[derive(Debug)]
pub(super) struct Lines<R> {
    input: R,
    max_len: usize,
    pub(super) text: Vec<u8>,
    /// The number of the line in `text`, counted from 1.
    pub(super) number: u64,
    follows_return: bool,
    /// Whether `text` was cut at the limit, and the rest of its line is unread.
    pub(super) is_unfinished: bool,
    has_ended: bool,
}

impl<R: BufRead> Lines<R> {
    pub(super) fn new(input: R, max_len: usize) -> Self {
        Self {
            input,
            max_len,
            text: Vec::new(),
            number: 0,
            follows_return: false,
            is_unfinished: false,
            has_ended: false,
        }
    }

    /// Reads the next line into `text`, and returns whether there was one.
    pub(super) fn advance(&mut self) -> io::Result<bool> {
        let mut skipped = 0;
        while self.is_unfinished && !self.has_ended {
            self.read_piece()?;
            skipped += self.text.len();
            self.has_ended |= skipped >= MAX_SKIPPED;
        }
        if self.has_ended {
            return Ok(false);
        }
        self.read_piece()?;
        self.number += 1;
        Ok(!self.has_ended || !self.text.is_empty())
    }

    fn read_piece(&mut self) -> io::Result<()> {
        self.text.clear();
        loop {
            let buffer = match self.input.fill_buf() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                other => other?,
            };
            if buffer.is_empty() {
                self.has_ended = true;
                self.is_unfinished = false;
                return Ok(());
            }
            if std::mem::take(&mut self.follows_return) && buffer[0] == b'\n' {
                self.input.consume(1);
                continue;
            }
            let buffer = &buffer[..buffer.len().min(self.max_len + 1 - self.text.len())];
            let end = buffer.iter().position(|&byte| byte == b'\n' || byte == b'\r');
            self.text.extend_from_slice(&buffer[..end.unwrap_or(buffer.len())]);
            self.follows_return = end.is_some_and(|end| buffer[end] == b'\r');
            let used = end.map_or(buffer.len(), |end| end + 1);
            self.input.consume(used);
            self.is_unfinished = self.text.len() > self.max_len;
            if end.is_some() || self.is_unfinished {
                return Ok(());
            }
        }
    }
}
