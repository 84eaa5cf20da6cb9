use super::Id;
use crate::Limit;
use crate::meter::Meter;
use std::ops::{Index, IndexMut, Range};

const CHUNK_BYTES: usize = 64 << 10;

/// A growing list that never moves its bulk, so it has little slack and no long pauses.
pub(crate) struct Chunks<T> {
    full: Vec<Vec<T>>,
    tail: Vec<T>,
}

impl<T> Chunks<T> {
    const LEN: usize = (CHUNK_BYTES / size_of::<T>().next_power_of_two()).next_power_of_two();
    const FIRST_LEN: usize = Self::LEN.div_ceil(64);

    pub(crate) const fn new() -> Self {
        Self { full: Vec::new(), tail: Vec::new() }
    }

    #[inline]
    pub(crate) fn len(&self) -> Id {
        (self.full.len() * Self::LEN + self.tail.len()) as Id
    }

    #[inline]
    fn tail_room(&self) -> usize {
        // A vector of zero-sized items claims endless capacity.
        self.tail.capacity().min(Self::LEN) - self.tail.len()
    }

    #[inline]
    pub(crate) fn push(&mut self, item: T, meter: &mut Meter<'_>) -> Result<(), Limit> {
        if self.tail_room() == 0 {
            self.grow(meter)?;
        }
        self.tail.push(item);
        Ok(())
    }

    #[inline]
    pub(crate) fn pop(&mut self, meter: &mut Meter<'_>) -> Option<T> {
        if self.tail.is_empty() {
            self.tail = self.full.pop()?;
            meter.release(Self::LEN * size_of::<T>());
        }
        self.tail.pop()
    }

    /// Moves all of `items` in.
    #[inline]
    pub(crate) fn append(
        &mut self,
        items: &mut Vec<T>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Limit> {
        if items.len() <= self.tail_room() {
            self.tail.append(items);
            return Ok(());
        }
        items.drain(..).try_for_each(|item| self.push(item, meter))
    }

    #[cold]
    fn grow(&mut self, meter: &mut Meter<'_>) -> Result<(), Limit> {
        if self.tail.len() < Self::LEN {
            let capacity = (self.tail.len() * 4).clamp(Self::FIRST_LEN, Self::LEN);
            return meter.grow(&mut self.tail, capacity);
        }
        if self.len().checked_add(Self::LEN as Id + 1).is_none() {
            return Err(Limit::Memory);
        }
        meter.reserve(&mut self.full)?;
        let mut next = Vec::new();
        if size_of::<T>() > 0 {
            meter.grow(&mut next, Self::LEN)?;
        }
        self.full.push(std::mem::replace(&mut self.tail, next));
        Ok(())
    }

    /// As many items from the start of `ids` as lie side by side.
    #[inline]
    pub(crate) fn run(&self, ids: Range<Id>) -> &[T] {
        let rest = &self.chunk(ids.start)[ids.start as usize % Self::LEN..];
        &rest[..rest.len().min(ids.len())]
    }

    /// `ids` as slices, each with its first id.
    #[inline]
    pub(crate) fn runs(&self, mut ids: Range<Id>) -> impl Iterator<Item = (Id, &[T])> {
        std::iter::from_fn(move || {
            let run = (!ids.is_empty()).then(|| (ids.start, self.run(ids.clone())))?;
            ids.start += run.1.len() as Id;
            Some(run)
        })
    }

    #[inline]
    fn chunk(&self, id: Id) -> &Vec<T> {
        self.full.get(id as usize / Self::LEN).unwrap_or(&self.tail)
    }
}

impl<T> Index<Id> for Chunks<T> {
    type Output = T;

    #[inline]
    fn index(&self, id: Id) -> &T {
        &self.chunk(id)[id as usize % Self::LEN]
    }
}

impl<T> IndexMut<Id> for Chunks<T> {
    #[inline]
    fn index_mut(&mut self, id: Id) -> &mut T {
        &mut self.full.get_mut(id as usize / Self::LEN).unwrap_or(&mut self.tail)
            [id as usize % Self::LEN]
    }
}
