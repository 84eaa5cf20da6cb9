//! The candidates for the next layer, in buckets by their fingerprints.
//!
//! Each bucket fills a buffer, and a full buffer goes to a spool as one block. A block ends with a
//! link to the bucket's previous block, so the memory does not grow with the number of blocks.

use super::spool::{Spool, Storage};
use crate::census::external::Failure;

/// The offset of a block in the spool, and the length of its records. `[0, 0]` is no block.
type Link = [u64; 2];

#[derive(Clone, Copy, Default)]
pub(super) struct BucketSize {
    pub(super) records: u64,
    pub(super) bytes: u64,
}

#[derive(Default)]
struct Bucket {
    buffer: Vec<u8>,
    last_block: Link,
    size: BucketSize,
}

pub(super) struct Buckets<'a> {
    storage: &'a Storage<'a>,
    buckets: Vec<Bucket>,
    block_bytes: usize,
    spool: Spool<'a>,
}

impl<'a> Buckets<'a> {
    pub(super) fn new(storage: &'a Storage<'a>) -> Self {
        Self { storage, buckets: Vec::new(), block_bytes: 0, spool: Spool::new(storage) }
    }

    /// Forgets all records, and makes `count` empty buckets.
    pub(super) fn reset(&mut self, count: usize) {
        if count != self.buckets.len() {
            let plan = &self.storage.plan;
            let each = (plan.bucket_bytes / count).saturating_sub(size_of::<Bucket>());
            self.block_bytes = each.min(plan.page_bytes / 2);
            self.buckets = Vec::from_iter((0..count).map(|_| Bucket::default()));
        }
        for bucket in &mut self.buckets {
            bucket.buffer.clear();
            (bucket.last_block, bucket.size) = Default::default();
        }
        self.spool.clear();
    }

    pub(super) fn len(&self) -> usize {
        self.buckets.len()
    }

    pub(super) fn size(&self, bucket: usize) -> BucketSize {
        self.buckets[bucket].size
    }

    /// Returns the memory that it holds outside the pool.
    pub(super) fn bytes(&self) -> usize {
        let each = |bucket: &Bucket| size_of::<Bucket>() + bucket.buffer.capacity();
        self.buckets.iter().map(each).sum::<usize>() + self.spool.bytes()
    }

    #[inline]
    pub(super) fn push(&mut self, bucket: usize, record: &[u8]) -> Result<(), Failure> {
        let Bucket { buffer, last_block, size } = &mut self.buckets[bucket];
        size.records += 1;
        size.bytes += record.len() as u64;
        if buffer.len() + record.len() > self.block_bytes {
            write_block(&mut self.spool, last_block, buffer)?;
            buffer.clear();
            if record.len() > self.block_bytes {
                return write_block(&mut self.spool, last_block, record);
            }
        }
        if buffer.len() + record.len() > buffer.capacity() {
            let capacity = (4 * (buffer.len() + record.len())).min(self.block_bytes);
            buffer.reserve_exact(capacity - buffer.len());
        }
        buffer.extend_from_slice(record);
        Ok(())
    }

    /// Adds a whole block, which has this number of `records`, without the use of a buffer.
    pub(super) fn push_block(
        &mut self,
        bucket: usize,
        block: &[u8],
        records: u64,
    ) -> Result<(), Failure> {
        let Bucket { last_block, size, .. } = &mut self.buckets[bucket];
        size.records += records;
        size.bytes += block.len() as u64;
        write_block(&mut self.spool, last_block, block)
    }

    /// Moves all records to the spool, and frees the buffers.
    pub(super) fn free_buffers(&mut self) -> Result<(), Failure> {
        self.buckets.iter_mut().try_for_each(|Bucket { buffer, last_block, .. }| {
            write_block(&mut self.spool, last_block, &std::mem::take(buffer))
        })
    }

    /// Appends each block of a bucket to `records` in turn, and calls `visit` after each.
    pub(super) fn read(
        &self,
        bucket: usize,
        records: &mut Vec<u8>,
        visit: &mut dyn FnMut(&mut Vec<u8>) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let Bucket { buffer, last_block, .. } = &self.buckets[bucket];
        if !buffer.is_empty() {
            records.extend_from_slice(buffer);
            visit(records)?;
        }
        let mut link = *last_block;
        while link != Link::default() {
            let [offset, len] = link;
            let (start, end) = (records.len(), records.len() + len as usize);
            records.reserve_exact(len as usize + size_of::<Link>());
            records.resize(end + size_of::<Link>(), 0);
            self.spool.read(offset, &mut records[start..])?;
            link = bytemuck::pod_read_unaligned(&records[end..]);
            records.truncate(end);
            visit(records)?;
        }
        Ok(())
    }
}

fn write_block(spool: &mut Spool<'_>, last: &mut Link, records: &[u8]) -> Result<(), Failure> {
    if !records.is_empty() {
        let previous = std::mem::replace(last, [spool.len(), records.len() as u64]);
        spool.append(records)?;
        spool.append(bytemuck::bytes_of(&previous))?;
    }
    Ok(())
}
