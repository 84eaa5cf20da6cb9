//! Random positions, each as likely as any other.

use super::row_list::RowList;
use super::{TwistyPuzzle, TwistyState};
use crate::engine::interface::{Budget, Random};
use crate::puzzles::group::Group;
use crate::{Limit, Limits};

/// What the positions are drawn from.
enum Source {
    /// Each position is the goal under equally many elements of the group.
    Group(Group),
    /// `Illegal` rules allow only some of those, which no formula gives.
    List(RowList),
}

impl TwistyPuzzle {
    /// Returns endless positions, drawn uniformly from those that the searched moves can solve. A
    /// seed always gives the same positions.
    ///
    /// ```
    /// use searchspace::{Limits, puzzles::TwistyBuilder};
    ///
    /// let cube = TwistyBuilder::cube(3)?.only_moves(["U", "R"]).build()?;
    /// for position in cube.random_positions(7, &Limits::new())?.take(3) {
    ///     assert_eq!(cube.is_solvable(&position), Some(true));
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If a limit stops the set-up. That computes the group, as [`group_order`](Self::group_order)
    /// does. With `Illegal` rules it lists all the positions instead, and each counts as an expanded
    /// state.
    #[doc(alias = "scramble", alias = "random state")]
    pub fn random_positions(
        &self,
        seed: u64,
        limits: &Limits,
    ) -> Result<impl Iterator<Item = TwistyState> + use<'_>, Limit> {
        let budget = &mut Budget::silent(limits);
        let source = match self.illegal.is_empty() {
            true => Source::Group(Group::within(&self.layout.moduli, &self.generators(), budget)?),
            false => Source::List(self.all_positions(budget)?),
        };
        let mut random = Random::new(seed);
        Ok(std::iter::repeat_with(move || match &source {
            Source::Group(group) => self.apply(&group.random_element(&mut random), &self.goal),
            Source::List(list) => TwistyState::new(list.get(random.below(list.len()))),
        }))
    }

    fn all_positions(&self, budget: &mut Budget<'_>) -> Result<RowList, Limit> {
        let mut list = RowList::new(self.layout.cell_count());
        list.find_or_add(self.goal.cells(), budget)?;
        let (mut index, mut next) = (0, self.goal.cells().to_vec());
        while index < list.len() {
            budget.tick(self.turns().len())?;
            for turn in self.turns() {
                self.layout.apply(&turn.transformation, list.get(index), &mut next);
                let len = list.len();
                if self.is_legal(&next) && list.find_or_add(&next, budget)? as usize == len {
                    budget.expand_one()?;
                }
            }
            index += 1;
        }
        Ok(list)
    }
}
