//! Spools: sequences of bytes that stay in memory while there is room, and then go on in a file.

use super::plan::Plan;
use crate::census::external::{Failure, Folder};
use crate::{FileError, Limit};
use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The memory and the folder that all spools of one process share.
pub(super) struct Storage<'a> {
    pub(super) plan: Plan,
    pub(super) folder: Option<&'a Folder>,
    pool: Mutex<Pool>,
}

#[derive(Default)]
struct Pool {
    /// The number of pages that have been allocated.
    pages: usize,
    spare: Vec<Vec<u8>>,
}

impl<'a> Storage<'a> {
    pub(super) fn new(plan: Plan, folder: Option<&'a Folder>) -> Self {
        Self { plan, folder, pool: Mutex::default() }
    }

    fn pool(&self) -> MutexGuard<'_, Pool> {
        self.pool.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns the memory of the pool's pages, whether they are in use or not.
    pub(super) fn bytes(&self) -> usize {
        self.pool().pages * self.page_cost()
    }

    /// Returns the memory of a page, with its handle in a list and the allocator's header.
    fn page_cost(&self) -> usize {
        self.plan.page_bytes + 4 * size_of::<Vec<u8>>()
    }

    /// Returns the failure of the file at `path`, or else of some file in the folder.
    pub(super) fn failure(&self, path: Option<&Path>, cause: FileError) -> Failure {
        Failure::at(path.or(self.folder.map(Folder::path)).unwrap_or(Path::new("")))(cause)
    }

    /// Returns an empty page, unless the pool is used up.
    fn take_page(&self) -> Option<Vec<u8>> {
        let mut pool = self.pool();
        let mut page = pool.spare.pop().unwrap_or_default();
        if page.capacity() == 0 {
            if (pool.pages + 1) * self.page_cost() > self.plan.pool_bytes {
                return None;
            }
            page.try_reserve_exact(self.plan.page_bytes).ok()?;
            pool.pages += 1;
        }
        page.clear();
        Some(page)
    }
}

/// Bytes that are only appended. They lie in `pages`, then in `file`, and then in `tail`.
pub(super) struct Spool<'a> {
    storage: &'a Storage<'a>,
    pages: Vec<Vec<u8>>,
    file: Option<File>,
    file_len: u64,
    /// At most one page.
    tail: Vec<u8>,
    /// The path of a part, all of which goes to its file. Any other spool has a nameless file.
    path: Option<PathBuf>,
}

impl<'a> Spool<'a> {
    /// Creates a spool that ends with the run.
    pub(super) fn new(storage: &'a Storage<'a>) -> Self {
        Self { storage, pages: Vec::new(), file: None, file_len: 0, tail: Vec::new(), path: None }
    }

    /// Creates the spool of a new part. Its file is made when it is first written.
    pub(super) fn for_part(storage: &'a Storage<'a>, path: Option<PathBuf>) -> Self {
        let mut spool = Self::new(storage);
        spool.path = path;
        spool
    }

    /// Opens the first `len` bytes of a part for reading.
    pub(super) fn open(storage: &'a Storage<'a>, path: PathBuf, len: u64) -> Result<Self, Failure> {
        let file = File::open(&path).map_err(Failure::at(&path))?;
        let mut spool = Self::for_part(storage, Some(path));
        (spool.file, spool.file_len) = (Some(file), len);
        Ok(spool)
    }

    pub(super) fn len(&self) -> u64 {
        self.pages_len() + self.file_len + self.tail.len() as u64
    }

    fn pages_len(&self) -> u64 {
        (self.pages.len() * self.storage.plan.page_bytes) as u64
    }

    /// Returns the memory that it holds outside the pool.
    pub(super) fn bytes(&self) -> usize {
        self.tail.capacity()
    }

    #[inline]
    pub(super) fn append(&mut self, bytes: &[u8]) -> Result<(), Failure> {
        if bytes.len() > self.tail.capacity() - self.tail.len() {
            return self.append_in_pieces(bytes);
        }
        self.tail.extend_from_slice(bytes);
        Ok(())
    }

    fn append_in_pieces(&mut self, mut bytes: &[u8]) -> Result<(), Failure> {
        let page_bytes = self.storage.plan.page_bytes;
        while !bytes.is_empty() {
            if self.tail.len() == page_bytes {
                let may_stay = self.file_len == 0 && self.path.is_none();
                match may_stay.then(|| self.storage.take_page()).flatten() {
                    Some(page) => self.pages.push(std::mem::replace(&mut self.tail, page)),
                    None => self.write_tail()?,
                }
            }
            let piece;
            (piece, bytes) = bytes.split_at(bytes.len().min(page_bytes - self.tail.len()));
            let capacity = (self.tail.len() + piece.len()).next_power_of_two();
            self.tail.reserve_exact(capacity - self.tail.len());
            self.tail.extend_from_slice(piece);
        }
        Ok(())
    }

    fn write_tail(&mut self) -> Result<(), Failure> {
        let folder = self.storage.folder.ok_or(Limit::Memory)?;
        folder.change(self.path.as_deref().unwrap_or(folder.path()), || {
            let file = match (&mut self.file, &self.path) {
                (Some(file), _) => file,
                (file, Some(path)) => file.insert(File::create_new(path)?),
                (file, None) => file.insert(folder.nameless_file()?),
            };
            file.seek(SeekFrom::Start(self.file_len))?;
            file.write_all(&self.tail)
        })?;
        self.file_len += self.tail.len() as u64;
        self.tail.clear();
        Ok(())
    }

    /// Fills `bytes` from `offset` on. They must lie within the spool.
    pub(super) fn read(&self, mut offset: u64, mut bytes: &mut [u8]) -> Result<(), Failure> {
        let page_bytes = self.storage.plan.page_bytes as u64;
        let (file_start, tail_start) = (self.pages_len(), self.pages_len() + self.file_len);
        while !bytes.is_empty() && offset < file_start {
            let page =
                &self.pages[(offset / page_bytes) as usize][(offset % page_bytes) as usize..];
            let piece;
            (piece, bytes) = bytes.split_at_mut(bytes.len().min(page.len()));
            piece.copy_from_slice(&page[..piece.len()]);
            offset += piece.len() as u64;
        }
        if let Some(file) = self.file.as_ref().filter(|_| !bytes.is_empty() && offset < tail_start)
        {
            let piece;
            (piece, bytes) = bytes.split_at_mut((tail_start - offset).min(bytes.len() as u64) as _);
            read_at(file, offset - file_start, piece)
                .map_err(|error| self.failure(error.into()))?;
            offset += piece.len() as u64;
        }
        if !bytes.is_empty() {
            bytes.copy_from_slice(&self.tail[(offset - tail_start) as usize..][..bytes.len()]);
        }
        Ok(())
    }

    pub(super) fn failure(&self, cause: FileError) -> Failure {
        self.storage.failure(self.path.as_deref(), cause)
    }

    /// Empties the spool. It keeps its file, since writing over a file is quicker than growing one.
    pub(super) fn clear(&mut self) {
        if !self.pages.is_empty() {
            self.storage.pool().spare.append(&mut self.pages);
            self.pages.shrink_to_fit();
        }
        self.file_len = 0;
        self.tail.clear();
    }

    /// Waits until all of a part is on the disk.
    pub(super) fn sync(&mut self) -> Result<(), Failure> {
        self.write_tail()?;
        let (Some(folder), Some(path), Some(file)) = (self.storage.folder, &self.path, &self.file)
        else {
            return Ok(());
        };
        folder.sync_part(path, file.try_clone().map_err(Failure::at(path))?)
    }

    /// Cuts the file of a new part down to `len` bytes, or removes it if that is 0.
    pub(super) fn truncate(&mut self, len: u64) -> Result<(), Failure> {
        let (Some(folder), Some(path), Some(file)) = (self.storage.folder, &self.path, &self.file)
        else {
            return Ok(());
        };
        if len == 0 { folder.remove(path) } else { folder.change(path, || file.set_len(len)) }
    }
}

impl Drop for Spool<'_> {
    /// Returns the pages to the pool.
    fn drop(&mut self) {
        self.clear();
    }
}

#[cfg(unix)]
fn read_at(file: &File, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, offset)
}

/// Several threads read one file, and here they share its position, so they take turns.
#[cfg(not(unix))]
fn read_at(mut file: &File, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    file.seek(SeekFrom::Start(offset))?;
    io::Read::read_exact(&mut file, bytes)
}

/// Returns the first `len` items of a buffer, which grows if it is shorter.
pub(super) fn first_items<T: Copy + Default>(buffer: &mut Vec<T>, len: usize) -> &mut [T] {
    if buffer.len() < len {
        buffer.reserve_exact(len - buffer.len());
        buffer.resize(len, T::default());
    }
    &mut buffer[..len]
}
