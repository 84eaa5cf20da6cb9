//! Games as a user would write them.

use fastrand::Rng;

const COLOURS: u8 = 12;
/// The drops that fill a tube.
const DEPTH: u32 = 4;

/// Water sort. A tube holds a byte for each drop, with the top one lowest. The tubes are sorted.
pub type Tubes = [u32; COLOURS as usize + 2];

pub fn mixed_tubes(rng: &mut Rng) -> Tubes {
    let mut drops = Vec::from_iter((1..=COLOURS).flat_map(|colour| [colour; DEPTH as usize]));
    rng.shuffle(&mut drops);
    let mut tubes = Tubes::default();
    for (tube, drops) in tubes.iter_mut().zip(drops.as_chunks().0) {
        *tube = u32::from_le_bytes(*drops);
    }
    tubes
}

pub fn pours(tubes: &Tubes) -> Vec<Tubes> {
    let has_room = |tube: u32| tube >> (8 * (DEPTH - 1)) == 0;
    let mut children = Vec::new();
    for from in (0..tubes.len()).filter(|&from| tubes[from] != 0) {
        let colour = tubes[from] & 0xff;
        let takes = |tube: u32| tube == 0 || (tube & 0xff == colour && has_room(tube));
        for to in (0..tubes.len()).filter(|&to| to != from && takes(tubes[to])) {
            let mut next = *tubes;
            while next[from] & 0xff == colour && has_room(next[to]) {
                (next[from], next[to]) = (next[from] >> 8, next[to] << 8 | colour);
            }
            next.sort_unstable();
            children.push(next);
        }
    }
    children
}

pub fn is_sorted(tubes: &Tubes) -> bool {
    tubes.iter().all(|&tube| tube == (tube & 0xff) * 0x0101_0101)
}

/// Peg solitaire, with a bit for each peg.
pub struct PegBoard {
    /// For each jump, the two pegs that it needs and the hole that it ends in.
    jumps: Vec<(u64, u64)>,
    pub full: u64,
}

impl PegBoard {
    /// The triangle with this many holes along a side, up to 8.
    pub fn triangle(side: i32) -> Self {
        let hole = |x: i32, y: i32| (x >= 0 && y >= 0 && x + y < side).then(|| 1u64 << (8 * y + x));
        let mut board = Self { jumps: Vec::new(), full: 0 };
        for (x, y) in (0..side).flat_map(|y| (0..side - y).map(move |x| (x, y))) {
            let from = hole(x, y).unwrap();
            board.full |= from;
            for (dx, dy) in [(1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1)] {
                let line = hole(x + dx, y + dy).zip(hole(x + 2 * dx, y + 2 * dy));
                board.jumps.extend(line.map(|(over, to)| (from | over, to)));
            }
        }
        board
    }

    pub fn moves(&self, pegs: u64) -> impl Iterator<Item = u64> {
        let legal = self.jumps.iter().filter(move |&&(needed, to)| pegs & (needed | to) == needed);
        legal.map(move |&(needed, to)| pegs ^ needed ^ to)
    }
}

/// The ways to put a queen in the next row of a board of this size. `columns` has those above.
pub fn placements(size: u8, columns: &[u8]) -> Vec<Vec<u8>> {
    let is_safe = |&new: &u8| {
        (1..).zip(columns.iter().rev()).all(|(up, &old)| old != new && old.abs_diff(new) != up)
    };
    (0..size).filter(is_safe).map(|new| [columns, &[new]].concat()).collect()
}

/// FreeCell. A card is four times its rank, from 1, plus its suit. Odd suits are red.
#[derive(Clone, PartialEq, Eq, Hash, Default)]
pub struct Patience {
    /// In rising order. Each has a byte for each card, with the top one lowest.
    piles: [u128; 8],
    /// In rising order, so a free one is first.
    cells: [u8; 4],
    homes: [u8; 4],
}

impl Patience {
    pub fn deal(rng: &mut Rng) -> Self {
        let (mut game, mut deck) = (Self::default(), Vec::from_iter(4..56u128));
        rng.shuffle(&mut deck);
        for (place, card) in deck.into_iter().enumerate() {
            game.piles[place % 8] = game.piles[place % 8] << 8 | card;
        }
        game.tidied()
    }

    pub fn won() -> Self {
        Self { homes: [13; 4], ..Self::default() }
    }

    fn tidied(mut self) -> Self {
        self.piles.sort_unstable();
        self.cells.sort_unstable();
        self
    }

    /// Each card that can be lifted, with the game that is left.
    fn lifts(&self) -> impl Iterator<Item = (u8, Self)> {
        let lift = |place: usize| {
            let mut rest = self.clone();
            let card = match rest.piles.get_mut(place) {
                Some(pile) => std::mem::replace(pile, *pile >> 8) as u8,
                None => std::mem::take(&mut rest.cells[place - 8]),
            };
            (card, rest)
        };
        (0..12).map(lift).filter(|&(card, _)| card != 0)
    }

    /// The moves of one card. A pile takes at most 16.
    pub fn moves(&self) -> Vec<Self> {
        let mut children = Vec::new();
        for (card, rest) in self.lifts() {
            let mut add = |change: &dyn Fn(&mut Self)| {
                let mut next = rest.clone();
                change(&mut next);
                children.push(next.tidied());
            };
            let suit = usize::from(card % 4);
            if self.homes[suit] + 1 == card / 4 {
                add(&|next| next.homes[suit] += 1);
            }
            for (place, &pile) in self.piles.iter().enumerate() {
                let top = pile as u8;
                let fits = top / 4 == card / 4 + 1 && top % 2 != card % 2 && pile >> 120 == 0;
                if fits || (pile == 0 && place == 0) {
                    add(&|next| next.piles[place] = pile << 8 | u128::from(card));
                }
            }
            if self.cells[0] == 0 && rest.cells == self.cells {
                add(&|next| next.cells[0] = card);
            }
        }
        children
    }

    /// Counts each card that is not home, and again if it fills a cell or lies on a lower card.
    pub fn estimate(&self) -> u64 {
        let mut count = 52 - self.homes.iter().sum::<u8>();
        count += self.cells.iter().filter(|&&card| card != 0).count() as u8;
        for pile in self.piles {
            let mut lowest = u8::MAX;
            for rank in pile.to_be_bytes().map(|card| card / 4).into_iter().filter(|&it| it > 0) {
                count += u8::from(rank > lowest);
                lowest = lowest.min(rank);
            }
        }
        count.into()
    }
}
