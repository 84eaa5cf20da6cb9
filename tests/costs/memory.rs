//! Endless searches in a process that is allowed little memory.
#![cfg(target_os = "linux")]

use searchspace::costs::{
    BestFirst, CheapestPaths, Landmarks, SearchError, dijkstra_bidirectional, yen,
};
use searchspace::{bfs, dijkstra, distances};
use std::hash::{Hash, Hasher};
use std::process::Command;

/// A number with a load, which its hash does not show.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Loaded<T>(u64, T);

impl<T> Hash for Loaded<T> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.hash(hasher);
    }
}

fn run_out<T: Clone + Eq>(load: T) {
    let (start, goal) = (Loaded(0, load.clone()), Loaded(1 << 40, load));
    let up = |at: &Loaded<T>| [(Loaded(at.0 + 1, at.1.clone()), 1u64)];
    let down = |at: &Loaded<T>| [(Loaded(at.0 - 1, at.1.clone()), 1u64)];
    let out_of_memory = Some(SearchError::Memory);
    assert_eq!(dijkstra(&start, up, |_| false).err(), out_of_memory);
    assert_eq!(dijkstra_bidirectional(&start, &goal, up, down).err(), out_of_memory);
    assert_eq!(CheapestPaths::find(&start, up, |_| 0, |_| false).err(), out_of_memory);
    assert_eq!(Landmarks::new(8, [start.clone()], up).err(), out_of_memory);
    assert_eq!(distances([start.clone()], |at| up(at).map(|(to, _)| to)).err(), out_of_memory);

    // Few states, and 2⁴⁰ paths.
    let ladder = |at: &Loaded<T>| [2, 3].map(|up| (Loaded(at.0 / 2 * 2 + up, at.1.clone()), 1u64));
    assert_eq!(yen(&start, ladder, |at| at.0 >= 80, usize::MAX).err(), out_of_memory);

    let search = || bfs(&start, |at| up(at).map(|(to, _)| to), |_| false).is_some();
    let panic = std::panic::catch_unwind(std::panic::AssertUnwindSafe(search)).unwrap_err();
    assert_eq!(panic.downcast_ref(), Some(&SearchError::<u8>::Memory.to_string()));

    let mut search = BestFirst::new([start.clone()]).numbered(1 << 20, |at| at.0 as usize);
    assert_eq!(search.settle_all(up).err(), out_of_memory);
    // The memory that the other searches have freed counts as room.
    assert_eq!(search.cost(&Loaded(5000, start.1)), Some(5000));
}

#[test]
fn running_out_of_memory_is_an_error() {
    const IS_LIMITED: &str = "SEARCHSPACE_TEST_IS_LIMITED";
    if std::env::var_os(IS_LIMITED).is_some() {
        run_out([0u8; 2000]);
        return run_out(vec![0u8; 2000]);
    }
    let script = "ulimit -v 74000 && exec \"$0\" running_out_of_memory --test-threads 1";
    let mut child = Command::new("sh");
    child.args(["-c", script]).arg(std::env::current_exe().unwrap());
    // A thread's own arena would take most of the address space.
    child.env(IS_LIMITED, "1").env("MALLOC_ARENA_MAX", "1").env("RUST_BACKTRACE", "0");
    let output = child.output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains(" 1 passed"), "{output:?}");
}
