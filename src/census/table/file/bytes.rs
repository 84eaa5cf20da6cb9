//! The payload of a pattern database: tables of a byte an entry.

use super::{FileError, Reader, save};
use crate::census::table::ByteTable;
use crate::engine::budget::Budget;
use std::ops::Deref;
use std::path::Path;

impl ByteTable {
    /// Writes a file whose payload is `tables`, end to end.
    pub(crate) fn save(tables: &[Self], path: &Path, subject: &str) -> Result<(), FileError> {
        save(path, subject, &tables.iter().map(Deref::deref).collect::<Vec<_>>())
    }

    /// Reads a file whose payload is from one to `most` tables, of `len` entries each.
    pub(crate) fn load(
        path: &Path,
        subject: &str,
        len: u64,
        most: usize,
        budget: &mut Budget<'_>,
    ) -> Result<Vec<Self>, FileError> {
        let mut reader = Reader::open(path, subject)?;
        let bytes = |count: usize| count as u128 * u128::from(len);
        let count = (1..=most).find(|&count| reader.expect(bytes(count)).is_ok());
        let count = count.ok_or(FileError::Damaged)?;
        budget.require(bytes(count))?;
        let mut tables = Vec::new();
        for _ in 0..count {
            let mut table = Self::new(len, budget)?;
            reader.fill(&mut table.0, budget)?;
            tables.push(table);
        }
        reader.finish()?;
        tables.iter_mut().for_each(Self::keep);
        Ok(tables)
    }
}
