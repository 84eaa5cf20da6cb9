//! Text from stdin and from files: UTF-8, or what its byte order mark says.

use super::console::Failure;
use encoding_rs::{Decoder, UTF_8};
use std::collections::VecDeque;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

const BUFFER_BYTES: usize = 64 << 10;

/// `encoding_rs`'s decoder as a reader. That of `encoding_rs_io` waits for three bytes, and so would
/// not answer a first line of one letter.
struct Decoded<R> {
    bytes: BufReader<R>,
    /// `None` once the input has ended.
    decoder: Option<Decoder>,
    text: VecDeque<u8>,
}

impl<R: Read> Read for Decoded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(decoder) = self.decoder.as_mut().filter(|_| self.text.is_empty()) {
            let bytes = self.bytes.fill_buf()?;
            let (has_ended, mut text) = (bytes.is_empty(), String::with_capacity(bytes.len() + 16));
            let (_, used, _) = decoder.decode_to_string(bytes, &mut text, has_ended);
            self.bytes.consume(used);
            self.text = text.into_bytes().into();
            self.decoder.take_if(|_| has_ended);
        }
        self.text.read(buffer)
    }
}

/// The text of `input` in UTF-8, as soon as it comes. Bytes that are no text become U+FFFD.
pub fn decoded(input: impl Read) -> impl BufRead {
    let bytes = BufReader::with_capacity(BUFFER_BYTES, input);
    let decoded = Decoded { bytes, decoder: Some(UTF_8.new_decoder()), text: VecDeque::new() };
    BufReader::with_capacity(BUFFER_BYTES, decoded)
}

/// The text of a file. The limit stops the reading of what is no such file, such as a device.
#[allow(dead_code, reason = "some programs read only stdin")]
pub fn read(path: &Path, max_bytes: u64) -> Result<String, Failure> {
    File::open(path).and_then(|file| read_text(decoded(file), max_bytes)).map_err(in_file(path))
}

/// All the text of an input that is decoded already, unless it is longer than `max_bytes`.
pub fn read_text(input: impl Read, max_bytes: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    if input.take(max_bytes + 1).read_to_end(&mut bytes)? as u64 > max_bytes {
        return Err(io::Error::other(format!("the file is longer than {max_bytes} bytes")));
    }
    String::from_utf8(bytes).map_err(io::Error::other)
}

/// For `map_err`: says which file is bad.
pub fn in_file<E: Display>(path: &Path) -> impl Fn(E) -> Failure {
    let name = path.display().to_string();
    move |cause| Failure::in_input(&name)(cause)
}
