//! The order of a group, which no integer type holds.

use std::fmt;

const BASE: u64 = 1_000_000_000;

/// An exact number of states, however large.
///
/// ```
/// use searchspace::puzzles::PermutationPuzzle;
///
/// let count = PermutationPuzzle::pancakes(40)?.reachable_count().unwrap();
/// assert_eq!(count.to_string(), "815915283247897734345611269596115894272000000000");
/// assert_eq!(count.to_u128(), None);
/// # Ok::<(), searchspace::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StateCount {
    /// The number of groups, which decides a comparison first.
    len: usize,
    /// Groups of nine decimal digits, the highest first. The highest is never 0.
    groups: Vec<u64>,
}

impl StateCount {
    /// Returns the product of factors from 1 to 256.
    pub(crate) fn product(factors: impl IntoIterator<Item = usize>) -> Self {
        let mut groups = vec![1];
        for factor in factors {
            let mut carry = 0;
            for group in &mut groups {
                let product = *group * factor as u64 + carry;
                (*group, carry) = (product % BASE, product / BASE);
            }
            if carry > 0 {
                groups.push(carry);
            }
        }
        groups.reverse();
        Self { len: groups.len(), groups }
    }

    /// Returns the number, if it fits.
    pub fn to_u128(&self) -> Option<u128> {
        self.groups.iter().try_fold(0u128, |high, &group| {
            high.checked_mul(BASE.into())?.checked_add(group.into())
        })
    }
}

impl fmt::Display for StateCount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits: String = self.groups.iter().map(|group| format!("{group:09}")).collect();
        f.pad_integral(true, "", digits.trim_start_matches('0'))
    }
}

impl fmt::Debug for StateCount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
