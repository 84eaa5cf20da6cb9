//! A state as the engine sees it: some bytes, their fingerprint, and the record that holds them.
//!
//! A record is the length plus 1 as a LEB128 number, and then the bytes. So a byte 0 can end a list
//! of records. `docs/formats.md` specifies this, and the fingerprint too.

/// The XXH3 hash of a state's bytes. Two states with one fingerprint are taken to be the same.
pub(crate) type Fingerprint = u128;

/// The byte that ends a list of records.
pub(super) const END: u8 = 0;

#[inline]
pub(crate) fn fingerprint(state: &[u8]) -> Fingerprint {
    xxhash_rust::xxh3::xxh3_128(state)
}

/// Cuts all fingerprints into `ranges` equal ranges. Returns the index of the one that holds `print`,
/// and the place of `print` within it, scaled to 64 bits.
#[inline]
pub(super) fn locate(print: Fingerprint, ranges: usize) -> (usize, u64) {
    let scaled = (print >> 64) * ranges as u128;
    ((scaled >> 64) as usize, scaled as u64)
}

/// Cuts each of `ranges` equal ranges into `pieces`, and returns the piece that holds `print`.
#[inline]
pub(super) fn locate_within(print: Fingerprint, ranges: usize, pieces: usize) -> usize {
    locate(u128::from(locate(print, ranges).1) << 64, pieces).0
}

#[inline]
pub(super) fn push_record(records: &mut Vec<u8>, state: &[u8]) {
    let mut number = state.len() + 1;
    while number >= 0x80 {
        records.push(number as u8 | 0x80);
        number >>= 7;
    }
    records.push(number as u8);
    records.extend_from_slice(state);
}

/// Yields the state of each record. It stops at an [`END`], or at a record that is not whole, and
/// then holds the bytes from there on.
pub(super) struct Records<'a>(pub(super) &'a [u8]);

impl<'a> Iterator for Records<'a> {
    type Item = &'a [u8];

    #[inline]
    fn next(&mut self) -> Option<&'a [u8]> {
        let mut number = 0u64;
        for (index, &byte) in self.0.iter().enumerate().take(9) {
            number |= u64::from(byte & 0x7f) << (7 * index);
            if byte < 0x80 {
                let len = number.checked_sub(1)?.try_into().ok()?;
                let (state, rest) = self.0[index + 1..].split_at_checked(len)?;
                self.0 = rest;
                return Some(state);
            }
        }
        None
    }
}
