//! The numbering of all the states of a sweep: from a mode and places to a bit, and back.

use super::geometry::Geometry;
use super::moves::{BlockMove, BlockMoveTable, CachedBlockMoves};
use super::orders::{BitTables, GROUP_LEN, ORDERS, Perm5, ROW_BITS, RowTables};
use crate::engine::interface::bits::ones;
use crate::puzzles::census::{ModeGraph, Placement, padded};
use crate::rank::scalar::is_odd;
use std::sync::{Arc, OnceLock};

/// A state's block, row and bit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BitAddress {
    pub(super) block: usize,
    pub(super) row: usize,
    pub(super) bit: usize,
}

pub(crate) struct BlockIndex {
    pub(super) geometry: Geometry,
    /// The sweep's moves, and the same moves undone.
    pub(super) forward: BlockMoveTable,
    pub(super) backward: BlockMoveTable,
    /// Each mode's parity, where it has only one. Then two rows that differ by a swap have their
    /// states on different bits, and are stored as one.
    parities: Option<Vec<bool>>,
    pub(super) row_tables: &'static RowTables,
    pub(super) bit_tables: &'static BitTables,
    /// The rows of a block.
    pub(super) rows: usize,
    pub(super) roots: Vec<(usize, Placement)>,
    pub(super) cached_moves: OnceLock<Vec<CachedBlockMoves>>,
}

/// Some states that differ only in the order of the last [`GROUP_LEN`] signs.
pub(crate) struct StateRun {
    pub(crate) mode: usize,
    /// The place of each sign, with the last ones in rising order. Fewer signs than `GROUP_LEN` are
    /// padded with ones that stay in place.
    pub(crate) places: Placement,
    bits: u128,
}

impl StateRun {
    /// Returns, for each state, the index of its order among the
    /// [`last_orders`](super::last_orders).
    #[inline(always)]
    pub(crate) fn orders(&self) -> impl Iterator<Item = usize> {
        ones(self.bits)
    }
}

impl BlockIndex {
    pub(crate) const ROOT_BYTES: usize = size_of::<(usize, Placement)>();

    /// Creates the index for `len` signs, up to 20. A root is a mode and the place of each sign.
    pub(crate) fn new(
        len: usize,
        forward: Arc<ModeGraph>,
        backward: Arc<ModeGraph>,
        roots: impl Iterator<Item = (usize, Vec<u8>)>,
    ) -> Self {
        let geometry = Geometry::new(len);
        // Growing by doubling would take up to twice the memory that is reserved.
        let mut list = Vec::with_capacity(roots.size_hint().1.unwrap_or(0));
        list.extend(roots.map(|(mode, places)| (mode, padded(&places))));
        let roots = list;
        let parities = if geometry.middle_len >= 2 { parities(&forward, &roots) } else { None };
        let row_tables = RowTables::get(geometry.middle_len, parities.is_some());
        Self {
            rows: row_tables.orders.len() >> usize::from(parities.is_some()),
            geometry,
            forward: BlockMoveTable::new(forward),
            backward: BlockMoveTable::new(backward),
            parities,
            row_tables,
            bit_tables: BitTables::get(),
            roots,
            cached_moves: OnceLock::new(),
        }
    }

    /// Works out the moves of every block ahead of time, where they are few.
    pub(crate) fn tabulate(&mut self) {
        self.forward.tabulate(&self.geometry);
        self.backward.tabulate(&self.geometry);
    }

    /// Returns the memory that the tables of moves and the roots take.
    pub(crate) fn table_bytes(&self) -> usize {
        2 * self.forward.table_bytes(&self.geometry) + size_of_val(&self.roots[..])
    }

    pub(super) fn modes(&self) -> usize {
        self.forward.modes.len()
    }

    pub(super) fn blocks(&self) -> u128 {
        u128::from(self.geometry.blocks_per_mode) * self.modes() as u128
    }

    /// Returns the most states that a block can hold.
    pub(super) fn block_capacity(&self) -> usize {
        self.rows * ORDERS
    }

    pub(super) fn root_addresses(&self) -> impl Iterator<Item = BitAddress> {
        self.roots.iter().filter_map(|(mode, places)| self.address(*mode, places))
    }

    /// Returns the number of 64-bit words that hold a bit for each position.
    pub(crate) fn words(&self) -> u128 {
        self.blocks() * 2 * self.rows as u128
    }

    /// Returns the mode of a block, and its index in that mode.
    #[inline(always)]
    pub(super) fn split(&self, block: usize) -> (usize, u64) {
        let per_mode = self.geometry.blocks_per_mode;
        ((block as u64 / per_mode) as usize, block as u64 % per_mode)
    }

    #[inline(always)]
    fn join(&self, mode: usize, block_in_mode: u64) -> usize {
        (mode as u64 * self.geometry.blocks_per_mode + block_in_mode) as usize
    }

    /// Returns the block that a move leads to.
    #[inline(always)]
    pub(super) fn block_after(&self, step: BlockMove) -> usize {
        self.join(step.mode as usize, step.image.block_in_mode)
    }

    #[inline(always)]
    pub(super) fn for_each_successor(&self, block: usize, mut visit: impl FnMut(usize)) {
        for step in self.forward.moves_from(&self.geometry, self.split(block)) {
            visit(self.block_after(step));
        }
    }

    /// Locates a state. `None` for an arrangement of the parity that the sweep never reaches.
    #[inline]
    pub(super) fn address(&self, mode: usize, places: &[u8]) -> Option<BitAddress> {
        if self.parities.as_ref().is_some_and(|parities| parities[mode] != is_odd(places)) {
            return None;
        }
        let coordinates = self.geometry.locate(&padded(places));
        Some(BitAddress {
            block: self.join(mode, coordinates.block_in_mode),
            row: usize::from(coordinates.middle) >> usize::from(self.parities.is_some()),
            bit: self.bit_tables.of_rank[usize::from(coordinates.last)].into(),
        })
    }

    #[inline(always)]
    pub(crate) fn position(&self, address: BitAddress) -> u64 {
        let row = address.block as u64 * self.rows as u64 + address.row as u64;
        row * ROW_BITS + address.bit as u64
    }

    /// Visits the states on these bits of a row: one run, or two if rows are shared.
    #[inline]
    pub(super) fn runs(
        &self,
        block: usize,
        row: usize,
        bits: u128,
        mut visit: impl FnMut(&StateRun),
    ) {
        let (mode, block_in_mode) = self.split(block);
        let last = self.geometry.len - GROUP_LEN;
        let mut run = StateRun { mode, places: self.geometry.representative(block_in_mode), bits };
        let order = self.row_tables.orders[row << usize::from(self.parities.is_some())];
        reorder(&mut run.places[self.geometry.first_len..last], &order);
        if let Some(parities) = &self.parities {
            // An order of the wrong parity stands for the state with two middle signs swapped.
            let odd = self.bit_tables.odd_orders;
            let right =
                if is_odd(&run.places[..self.geometry.len]) == parities[mode] { !odd } else { odd };
            if bits & right != 0 {
                visit(&StateRun { bits: bits & right, ..run });
            }
            run.places.swap(last - 2, last - 1);
            run.bits &= !right;
        }
        if run.bits != 0 {
            visit(&run);
        }
    }

    /// Returns the mode at a position, and the place of each sign.
    pub(super) fn state(&self, position: u64) -> (usize, Placement) {
        let row = (position / ROW_BITS) as usize;
        let bit = (position % ROW_BITS) as usize;
        let mut state = None;
        self.runs(row / self.rows, row % self.rows, 1 << bit, |run| {
            state = Some((run.mode, run.places))
        });
        let (mode, mut places) = state.expect("a bit lies in one run");
        let last = self.geometry.len - GROUP_LEN..self.geometry.len;
        reorder(&mut places[last], &self.bit_tables.orders[bit]);
        (mode, places)
    }
}

/// Puts rising places into an order.
#[inline]
fn reorder(places: &mut [u8], order: &Perm5) {
    let mut rising = [0; GROUP_LEN];
    rising[..places.len()].copy_from_slice(places);
    places.iter_mut().zip(order).for_each(|(place, &at)| *place = rising[usize::from(at)]);
}

/// Returns the parity of every arrangement that the roots reach in each mode, if each mode has only
/// one.
fn parities(modes: &ModeGraph, roots: &[(usize, Placement)]) -> Option<Vec<bool>> {
    let is_odd_map: Vec<_> = modes.maps.iter().map(|map| is_odd(map)).collect();
    let mut parities = vec![None; modes.len()];
    let mut stack = Vec::new();
    let mut meet = |stack: &mut Vec<_>, mode: usize, parity: bool| {
        let known = parities[mode].replace(parity);
        if known.is_none() {
            stack.push((mode, parity));
        }
        (known != Some(!parity)).then_some(())
    };
    for (mode, places) in roots {
        meet(&mut stack, *mode, is_odd(places))?;
    }
    while let Some((mode, parity)) = stack.pop() {
        for link in modes.links(mode) {
            meet(&mut stack, link.mode as usize, parity != is_odd_map[link.map as usize])?;
        }
    }
    Some(parities.into_iter().map(Option::unwrap_or_default).collect())
}
