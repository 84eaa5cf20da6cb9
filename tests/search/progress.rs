//! The progress of sweeps, which may go through a space twice.

use crate::watched::{Watched, grid};
use searchspace::*;
use std::cell::RefCell;
use std::time::Duration;

#[test]
fn the_progress_of_a_sweep_only_moves_forward() {
    // Slow enough for several reports, which are 50 ms apart.
    let space = Watched::with_hook(grid(40, 1).ranked(1), |_| {
        std::thread::sleep(Duration::from_millis(6));
        true
    });
    for engine in [Some(Engine::Hashed), Some(Engine::Bitmap), None] {
        let seen = RefCell::new(Vec::new());
        let note = |progress: &Progress| seen.borrow_mut().push(*progress);
        if let Some(engine) = engine {
            let census = Census::new(&space, [0]).engine(engine).keep_farthest(1);
            assert_eq!(census.on_progress(note).run().farthest(), [39]);
        } else {
            DistanceTable::builder(&space, [0]).on_progress(note).build().unwrap();
        }
        let seen = seen.into_inner();
        assert!(seen.is_sorted_by_key(Progress::expanded), "{engine:?}: {seen:?}");
        assert!(seen.chunk_by(|a, b| a.expanded() == b.expanded()).count() >= 3, "{engine:?}");
        let is_within = |now: &Progress| now.total().is_none_or(|total| now.expanded() <= total);
        assert!(seen.iter().all(is_within), "{engine:?}: {seen:?}");
    }
}
