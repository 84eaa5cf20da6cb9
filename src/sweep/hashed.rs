//! The sweep for any space: breadth-first search with no goal.

use super::begin_layer;
use super::crew::Crew;
use crate::meter::Meter;
use crate::store::{Graph, Id, Layers, Tree};
use crate::{Limit, Store};

/// Grows the whole tree, and calls `layer` with the size of each layer as it is finished.
pub(super) fn sweep<G: Graph>(
    graph: &G,
    crew: &impl Crew<G>,
    roots: &[G::Node],
    most: u64,
    meter: &mut Meter<'_>,
    mut layer: impl FnMut(Id, &mut Meter<'_>) -> Result<(), Limit>,
) -> Result<Tree<G::Node>, Limit> {
    let (mut layers, mut expander) =
        (Layers::new(graph, roots, Some(Store::Hashed), meter)?, crew.expander(graph));
    while !layers.front.is_empty() {
        layer(layers.front.len() as Id, meter)?;
        if u64::from(layers.tree.len()) == most {
            break;
        }
        begin_layer(layers.depth, layers.front.len() as u64, meter)?;
        layers.advance(graph, &mut expander, meter, |_, _| Ok(None))?;
    }
    Ok(layers.tree)
}
