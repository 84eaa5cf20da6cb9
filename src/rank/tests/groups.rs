//! The kernels that take a group of rows, in every width, against the scalar code.

use super::*;
use crate::rank::nibbles::{RankWords, UnrankWords, pack};
use crate::rank::width::{BLOCK, GroupKernel};
use std::io::Write;

#[derive(Clone, Copy, Debug)]
enum BackEnd {
    Native(Level),
    /// The kernel of AVX-512, with each vector in two registers.
    #[cfg(target_arch = "x86_64")]
    Bits512On(fearless_simd::Avx2),
}

impl BackEnd {
    /// Returns each by name, if this processor has it.
    fn all() -> Vec<(&'static str, Option<Self>)> {
        let best = Level::new();
        #[cfg(target_arch = "x86_64")]
        return vec![
            ("SSE4.2", best.as_sse4_2().map(Level::Sse4_2).map(Self::Native)),
            ("AVX2", best.as_avx2().map(Level::Avx2).map(Self::Native)),
            ("512 bits on AVX2", best.as_avx2().map(Self::Bits512On)),
            ("AVX-512", best.as_avx512().map(Level::Avx512).map(Self::Native)),
            ("NEON", None),
        ];
        #[cfg(not(target_arch = "x86_64"))]
        {
            let name = if cfg!(target_arch = "aarch64") { "NEON" } else { "128 bits" };
            let own = with_shuffles!(best, _simd => Self::Native(best));
            vec![("AVX2", None), ("AVX-512", None), (name, own)]
        }
    }

    fn available() -> impl Iterator<Item = Self> {
        Self::all().into_iter().filter_map(|(_, back_end)| back_end)
    }

    fn run(self, kernel: impl GroupKernel) -> usize {
        match self {
            Self::Native(level) => kernel.run(level),
            #[cfg(target_arch = "x86_64")]
            Self::Bits512On(avx2) => kernel.run_with::<_, width::Bits512>(avx2),
        }
    }

    /// Checks all four kernels, and that they leave no row to the scalar code.
    fn check(self, len: usize, rows: &[Vec<u8>]) {
        let ranks: Vec<_> = rows.iter().map(|row| scalar::rank(row)).collect();
        let words: Vec<_> = rows.iter().map(|row| pack(row)).collect();
        let (count, rows, context) = (rows.len(), rows.concat(), (self, len));
        let [mut of_rows, mut of_words, mut new_words] = [(); 3].map(|()| vec![u64::MAX; count]);
        let mut new_rows = vec![u8::MAX; rows.len()];
        let done = [
            self.run(RankRows { len, rows: &rows, ranks: &mut of_rows }),
            self.run(RankWords { len, rows: &words, ranks: &mut of_words }),
            self.run(UnrankRows { len, ranks: &ranks, rows: &mut new_rows }),
            self.run(UnrankWords { len, ranks: &ranks, rows: &mut new_words }),
        ];
        assert_eq!(done, [count; 4], "{context:?}");
        assert_eq!([of_rows, of_words, new_words], [&ranks[..], &ranks, &words], "{context:?}");
        assert_eq!(new_rows, rows, "{context:?}");
    }
}

#[test]
fn every_back_end_agrees_with_the_scalar_code() {
    let mut random = Random::new(5);
    let (mut ran, mut lacks) = (Vec::new(), Vec::new());
    for (name, back_end) in BackEnd::all() {
        let Some(back_end) = back_end else {
            lacks.push(name);
            continue;
        };
        (1..=BLOCK).for_each(|len| back_end.check(len, &sample(&mut random, len, 60 + 3 * len)));
        ran.push(name);
    }
    // Unlike `eprintln!`, this is shown when the test passes.
    writeln!(
        std::io::stderr(),
        "rank back ends that ran: {ran:?}; this processor lacks: {lacks:?}"
    )
    .unwrap();
}

#[test]
#[ignore = "slow"]
fn every_value_of_every_four_digits_is_exact() {
    let row = |index: u64| {
        let quad = |first: usize| {
            index % (FACTORIALS[16.min(first + 4)] / FACTORIALS[first]) * FACTORIALS[first]
        };
        let mut row = vec![0; 16];
        scalar::unrank([1, 5, 9, 13].map(quad).iter().sum(), &mut row);
        row
    };
    let rows: Vec<_> = (0..13 * 12 * 11 * 10).map(row).collect();
    BackEnd::available().for_each(|back_end| back_end.check(16, &rows));
}

#[test]
fn a_group_with_a_bad_row_is_refused() {
    let mut random = Random::new(6);
    for len in [1, 7, 8, 9, 15, 16] {
        let good = sample(&mut random, len, 64)[..64].concat();
        for (back_end, place) in
            BackEnd::available().flat_map(|one| (0..len).map(move |place| (one, place)))
        {
            let row = random.below(64);
            let sign = good[row * len + place];
            for spoilt in [sign + 1, sign.wrapping_sub(1), sign + 16, sign + 128] {
                let mut rows = good.clone();
                rows[row * len + place] = spoilt;
                let done = back_end.run(RankRows { len, rows: &rows, ranks: &mut [0; 64] });
                assert!(done <= row, "{back_end:?} {rows:?}");
            }
        }
    }
}

#[test]
fn a_batch_is_written_up_to_its_first_fault() {
    let expected: Vec<u64> = (0..150).map(|index| index * 31).collect();
    let mut rows = vec![0; 150 * 7];
    unrank_batch(7, &expected, &mut rows).unwrap();
    for bad in [0, 63, 64, 149] {
        let (mut spoilt, mut ranks) = (rows.clone(), [u64::MAX; 150]);
        spoilt[bad * 7 + 2] = 7;
        let error = RankError::SignOutOfRange { sign: 7, place: 2, bound: 7 };
        assert_eq!(rank_batch(7, &spoilt, &mut ranks), Err(error));
        assert_eq!((&ranks[..bad], ranks[bad]), (&expected[..bad], u64::MAX));
        for rank in [5040, u64::MAX] {
            let (mut ranks, mut found) = (expected.clone(), vec![9; rows.len()]);
            ranks[bad] = rank;
            let error = RankError::RankOutOfRange { rank, count: 5040 };
            assert_eq!(unrank_batch(7, &ranks, &mut found), Err(error));
            assert_eq!((&found[..bad * 7], found[bad * 7]), (&rows[..bad * 7], 9));
        }
    }
}

#[test]
fn the_last_rows_of_a_batch_stay_within_it() {
    let mut random = Random::new(7);
    for len in [1, 3, 12, 15, 16] {
        let rows = sample(&mut random, len, 130);
        let expected: Vec<_> = rows.iter().map(|row| scalar::rank(row)).collect();
        let rows = rows.concat();
        for count in [16, 17, 32, 33, 64, 65, 66, 67, 80, 123, 124, 128] {
            let (mut ranks, mut found) = (vec![0; count], vec![0; count * len]);
            rank_batch(len, &rows[..count * len], &mut ranks).unwrap();
            unrank_batch(len, &ranks, &mut found).unwrap();
            assert_eq!((&ranks[..], &found[..]), (&expected[..count], &rows[..count * len]));
        }
    }
}
