//! Whether a sweep may hand a user's space to other threads. Only a [`Team`] needs it `Sync`.

use crate::Limit;
use crate::meter::Meter;
use crate::store::{Expander, Graph, Serial, Threaded};
use crate::workers::{Halt, Workers};

pub(crate) type Work<'a, G> = &'a (dyn Fn(&G, usize, &Halt) + Sync);

pub(crate) trait Crew<G: Graph> {
    fn workers(&self) -> &Workers;
    fn expander<'a>(&'a self, graph: &'a G) -> impl Expander<G::Node>;
    /// Calls `work(graph, job, halt)` for each of `0..jobs`.
    fn share(
        &self,
        graph: &G,
        jobs: usize,
        meter: &mut Meter<'_>,
        work: Work<'_, G>,
    ) -> Result<(), Limit>;
}

pub(crate) struct Alone(Workers);

impl Alone {
    pub(crate) fn new() -> Self {
        Self(Workers::new(1))
    }
}

impl<G: Graph> Crew<G> for Alone {
    fn workers(&self) -> &Workers {
        &self.0
    }

    fn expander<'a>(&'a self, graph: &'a G) -> impl Expander<G::Node> {
        Serial::new(graph)
    }

    fn share(
        &self,
        graph: &G,
        jobs: usize,
        meter: &mut Meter<'_>,
        work: Work<'_, G>,
    ) -> Result<(), Limit> {
        let halt = Halt::new(meter);
        for job in 0..jobs {
            work(graph, job, &halt);
            meter.poll()?;
        }
        halt.into_result()
    }
}

pub(crate) struct Team(pub(crate) Workers);

impl<G: Graph<Node: Send + Sync> + Sync> Crew<G> for Team {
    fn workers(&self) -> &Workers {
        &self.0
    }

    fn expander<'a>(&'a self, graph: &'a G) -> impl Expander<G::Node> {
        Threaded::new(graph, &self.0)
    }

    fn share(
        &self,
        graph: &G,
        jobs: usize,
        meter: &mut Meter<'_>,
        work: Work<'_, G>,
    ) -> Result<(), Limit> {
        self.0.share(meter, 0..jobs, |job, halt| work(graph, job, halt))
    }
}
