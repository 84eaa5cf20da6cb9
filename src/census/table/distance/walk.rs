//! Walking down a table, from a state to its nearest goal.

use super::{DistanceTable, Distances};
use crate::SearchSpace;
use crate::census::EngineChoice;
use crate::engine::graph::Graph;
use crate::engine::interface::sweep::WalkStep;
use crate::space::{Unpacked, checked_rank};

/// A callback for each step of a walk, which returns whether to go on.
pub(super) type Watch<'a> = Option<&'a mut dyn FnMut(WalkStep) -> bool>;

impl<S: SearchSpace> DistanceTable<'_, S> {
    /// Returns the number of steps in the walk from `start`, or `None` if it reaches no goal.
    pub(super) fn count_steps(&self, start: &S::State, watch: Watch<'_>) -> Option<usize> {
        Some(match &self.distances {
            Distances::Dense(EngineChoice::Blocks(engine), planes) => {
                engine.walk_back(planes, self.cells(start)?, watch)?.len()
            }
            _ => self.states_from(start, watch)?.len() - 1,
        })
    }

    /// Returns the way to a goal in a bitmap table or a hashed one.
    pub(super) fn states_from(
        &self,
        start: &S::State,
        mut watch: Watch<'_>,
    ) -> Option<Vec<S::State>> {
        let mut watch = |step| watch.as_mut().is_none_or(|watch| watch(step));
        let mut states = vec![start.clone()];
        match &self.distances {
            Distances::Hashed(table) => {
                let ids = table.registry.states.ancestry(table.registry.find(start)?).skip(1);
                let ids = ids.take_while(|&id| watch(WalkStep { position: id.into(), tried: 0 }));
                states.extend(ids.map(|id| table.registry.states.nodes[id].clone()));
            }
            Distances::Dense(engine, planes) => {
                let code =
                    Some(planes.code(self.position(engine, start)?)).filter(|&code| code != 0)?;
                let ranking = self.space.ranking()?;
                planes.descend(start.clone(), code, |state, wanted| {
                    let mut step = WalkStep { position: 0, tried: 0 };
                    let mut found = None;
                    Unpacked(self.space).successors(state, |next| {
                        if found.is_none() {
                            step.tried += 1;
                            step.position = checked_rank(&ranking, &next);
                            found = (planes.code(step.position) == wanted).then_some(next);
                        }
                    });
                    states.extend(found.clone());
                    found.filter(|_| watch(step))
                });
            }
        }
        Some(states)
    }
}
