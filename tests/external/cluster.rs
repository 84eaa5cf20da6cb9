//! `census --mpi`, `lock --mpi` and the library on real processes of this machine.

use crate::part_files;
use crate::program::{Ended, Scratch, command, finish, piped, run};
use crate::spaces::{Tangle, tiny};
use searchspace::puzzles::PermutationPuzzle;
use searchspace::{Census, Cluster, ExternalCensus, ExternalError};
use std::process::Command;
use std::{fs, thread, time::Duration};

/// Shared memory and the loopback interface only. A hang ends the job, and so fails the test.
/// There can be more processes than cores, so one that waits must not spin.
const MPIRUN: &str = "--allow-run-as-root --oversubscribe --host localhost:20 --mca btl self,vader \
                      --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1 --timeout 120";

/// Runs a test of this file again as a job of two processes, since MPI starts only once in each.
/// Returns whether this is one of those.
fn is_in_job(test: &str) -> bool {
    if std::env::var_os("OMPI_COMM_WORLD_RANK").is_some() {
        return true;
    }
    let mut mpirun = Command::new("mpirun");
    mpirun.args(MPIRUN.split_whitespace()).args(["-n", "2"]).arg(std::env::current_exe().unwrap());
    let ended = finish(piped(mpirun.args(["--exact", &format!("cluster::{test}")])), "");
    assert_eq!((ended.status, ended.stdout.matches("1 passed").count()), (0, 2), "{ended:?}");
    false
}

/// A job of `count` processes for each command line.
fn job(scratch: &Scratch, lines: &[(usize, &str)]) -> Command {
    let mut mpirun = Command::new("mpirun");
    mpirun.args(MPIRUN.split_whitespace()).current_dir(&scratch.0);
    for (index, (count, line)) in lines.iter().enumerate() {
        let program = command(&format!("{line} --mpi"));
        mpirun.args((index > 0).then_some(":")).args(["-n", &count.to_string()]);
        mpirun.arg(program.get_program()).args(program.get_args());
    }
    piped(&mut mpirun);
    mpirun
}

fn launch(scratch: &Scratch, lines: &[(usize, &str)]) -> Ended {
    finish(&mut job(scratch, lines), "")
}

#[test]
fn any_number_of_processes_prints_the_counts_once() {
    let scratch = Scratch::new("mpi-counts");
    // Four pancakes are a single part, so two processes have none.
    for (count, puzzle) in
        [(1, "pancake 7"), (2, "sliding 3x2"), (3, "perestanovka 9"), (3, "pancake 4")]
    {
        let ended = launch(&scratch, &[(count, &format!("census {puzzle}"))]);
        assert_eq!(
            ended.lines(0),
            run(&format!("census {puzzle}")).lines(0),
            "{count} on {puzzle}"
        );
        assert_eq!(ended.stderr.matches("engine blocks").count(), 1, "{ended:?}");
    }
}

#[test]
#[ignore = "slow"]
fn parts_of_several_messages_arrive_whole() {
    let ended = launch(&Scratch::new("mpi-large"), &[(3, "census perestanovka 11")]);
    assert_eq!(ended.lines(0), run("census perestanovka 11").lines(0));
}

#[test]
fn a_limit_or_an_error_on_one_process_ends_all() {
    let scratch = Scratch::new("mpi-failures");
    let with = |last: &str| launch(&scratch, &[(2, "census pancake 8"), (1, last)]);
    let stopped = with("census pancake 8 --depth 2");
    assert_eq!(stopped.lines(3), ["0\t1", "1\t7", "2\t42"]);
    stopped.assert_says("the depth limit was reached");
    with("census pancake 8 --memory-limit 0").assert_refused("process 2: the census needs");
    with("census lrx 8").assert_refused("the processes differ");
    with("census pancake 300").assert_refused("process 2: ");
}

#[test]
fn a_folder_goes_on_with_any_number_of_processes() {
    let scratch = Scratch::new("mpi-disk");
    let folder = scratch.0.join("d");
    assert_eq!(
        launch(&scratch, &[(3, "census sliding 3x3 --disk d --depth 9")]).lines(3).len(),
        10
    );

    let path = part_files(&folder).pop().unwrap();
    let whole = fs::read(&path).unwrap();
    fs::write(&path, vec![0; whole.len()]).unwrap();
    launch(&scratch, &[(2, "census sliding 3x3 --disk d")]).assert_refused("damaged");
    fs::write(&path, whole).unwrap();

    // As a scheduler does, end a job while it is writing.
    let mut killed = job(&scratch, &[(2, "census sliding 3x3 --disk d")]).spawn().unwrap();
    while path.exists() && killed.try_wait().unwrap().is_none() {
        thread::sleep(Duration::from_millis(1));
    }
    Command::new("pkill").args(["-KILL", "-P", &killed.id().to_string()]).status().unwrap();
    assert!(!killed.wait_with_output().unwrap().status.success());

    let resumed = launch(&scratch, &[(4, "census sliding 3x3 --disk d")]);
    assert_eq!(resumed.lines(0), run("census sliding 3x3").lines(0));
}

#[test]
fn processes_that_do_not_share_their_folder_are_refused() {
    let scratch = Scratch::new("mpi-apart");
    let lines = [(1, "census pancake 6 --disk here"), (1, "census pancake 6 --disk there")];
    launch(&scratch, &lines).assert_refused("do not share one folder");
    assert_eq!(scratch.files_in("."), [] as [std::path::PathBuf; 0]);
}

#[test]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn no_process_looks_for_a_new_folder_before_the_first_has_made_it() {
    let scratch = crate::file_system::with_mock("mpi-new-folder");
    let line = "census pancake 6 --disk new-folder";
    let other = command(&format!("{line} --mpi"));
    let mut mpirun = job(&scratch, &[(1, line)]);
    mpirun.args([":", "-n", "1", "env", "LD_PRELOAD=./mock.so", "REMEMBERED_FOLDER=new-folder"]);
    let ended = finish(mpirun.arg(other.get_program()).args(other.get_args()), "");
    assert_eq!(ended.lines(0), run("census pancake 6").lines(0));
}

#[test]
fn a_write_with_no_room_on_one_process_gives_status_1_on_all() {
    let scratch = Scratch::new("mpi-no-room");
    let line = "census pancake 9 --disk d";
    let mut mpirun = job(&scratch, &[(1, line)]);
    mpirun.args([":", "-n", "1", "sh"]);
    mpirun.args(crate::with_small_files(&command(&format!("{line} --mpi"))));
    // Shared memory is a file too, and a larger one, so this job talks over the loopback interface.
    let arguments = mpirun.get_args().map(|word| word.to_str().unwrap().replace("vader", "tcp"));
    let mut mpirun = Command::new("mpirun");
    mpirun.args(["--mca", "btl_tcp_if_include", "lo"]).args(arguments).current_dir(&scratch.0);
    let ended = finish(piped(&mut mpirun), "");
    assert_eq!(ended.lines(1), [""; 0]);
    ended.assert_says("in process 1; make room");
    assert_eq!(launch(&scratch, &[(3, line)]).lines(0), run("census pancake 9").lines(0));
}

#[test]
fn a_lock_is_checked_by_any_number_of_processes_with_or_without_a_folder() {
    let scratch = Scratch::new("mpi-lock");
    let alone = scratch.feed("lock 3 --broken --disk alone", "");
    assert_eq!(launch(&scratch, &[(3, "lock 3 --broken")]).lines(0), alone.lines(0));
    assert_eq!(launch(&scratch, &[(2, "lock 3 --disk d --threads 2")]).lines(0), ["safe 1671"]);
    assert_eq!(launch(&scratch, &[(3, "lock 3 --disk d")]).lines(0), ["safe 1671"]);
    let with = |last: &str| launch(&scratch, &[(1, "lock 3"), (1, last)]);
    assert_eq!(with("lock 3 --time-limit 0").lines(3), ["limit reached"]);
    with("lock 3 --broken").assert_refused("the processes differ");
    with("lock 3 --memory-limit 0").assert_refused("process 1: the census needs");
}

#[test]
fn each_process_takes_a_share_of_any_space() {
    if !is_in_job("each_process_takes_a_share_of_any_space") {
        return;
    }
    let (cluster, space) = (Cluster::join(), Tangle::new(3000, 5, 4));
    let expected = Census::new(&space, [0]).keep_farthest(1).run();
    let goals = || expected.farthest().to_vec();
    let path = space.census().search(goals()).unwrap().into_path();
    let census = space.census().cluster(&cluster);
    space.take_expansions();
    assert_eq!(census.run().unwrap().counts(), expected.counts());
    assert!((45..55).contains(&(100 * space.take_expansions() / expected.total())));
    assert_eq!(census.search(goals()).unwrap().into_path(), path);
    assert_eq!(census.search([0]).unwrap().path().unwrap().len(), 0);
    let differing = census.search([[0], [goals()[0]]][cluster.rank()]);
    assert!(differing.unwrap_err().to_string().contains("the processes differ"));
    let differing = census.search([[space.len], [goals()[0]]][cluster.rank()]);
    assert!(differing.unwrap_err().to_string().contains("differ in their goals"));

    // Both processes are children of one `mpirun`. A limit on one saves the layers of both.
    let name = format!("shared-{}", std::os::unix::process::parent_id());
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let census = census.disk(&folder).limits(tiny(2)).threads(1 + cluster.rank());
    let stopped = census.clone().limits(tiny(1).depth([99, 6][cluster.rank()])).run().unwrap();
    assert_eq!(stopped.counts(), &expected.counts()[..7]);
    assert_eq!(part_files(&folder).len(), 2);
    assert_eq!(census.threads(2).search(goals()).unwrap().into_path(), path);

    let broken = |&n: &u32, bytes: &mut Vec<u8>| bytes.push((n % 256) as u8);
    let broken = ExternalCensus::with_bytes(&space, [0], broken, |it| Some(it[0].into()));
    assert!(broken.cluster(&cluster).run().unwrap_err().to_string().contains("another state"));
    if cluster.rank() == 0 {
        fs::remove_dir_all(folder).unwrap();
    }
}

fn count(cluster: &Cluster) -> Result<(), ExternalError> {
    let pancakes = PermutationPuzzle::pancakes(6).unwrap();
    let census = ExternalCensus::new(&pancakes, [pancakes.start()]).threads(2).cluster(cluster);
    assert_eq!(census.run()?.total(), 720);
    Ok(())
}

fn panic_message(join: thread::Result<()>) -> &'static str {
    join.unwrap_err().downcast_ref::<&str>().unwrap()
}

#[test]
fn clusters_share_mpi_until_the_last_is_dropped() {
    if is_in_job("clusters_share_mpi_until_the_last_is_dropped") {
        let (first, second) = (Cluster::join(), Cluster::join());
        drop(first);
        count(&second).unwrap();
        let elsewhere = thread::spawn(|| _ = Cluster::join()).join();
        assert!(panic_message(elsewhere).contains("only the thread that started MPI"));
        drop(second);
        assert!(mpi::is_finalized());
        let again = std::panic::catch_unwind(|| _ = Cluster::join());
        assert!(panic_message(again).contains("cannot be started again"));
    }
}

#[test]
fn a_panic_between_censuses_leaves_no_process_waiting() {
    if is_in_job("a_panic_between_censuses_leaves_no_process_waiting") {
        let ended = std::panic::catch_unwind(|| assert_eq!(Cluster::join().rank(), 0));
        assert!(mpi::is_finalized(), "{ended:?}");
    }
}

#[test]
fn a_program_may_start_and_end_mpi_itself() {
    if is_in_job("a_program_may_start_and_end_mpi_itself") {
        let universe = mpi::initialize().unwrap();
        let cluster = Cluster::join();
        count(&cluster).unwrap();
        drop(universe);
        assert!(count(&cluster).unwrap_err().to_string().contains("MPI has ended"));
        assert_eq!(cluster.size(), 2);
    }
}
