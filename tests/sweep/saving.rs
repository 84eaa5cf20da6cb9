//! What a save does to links, permissions and the other files of its directory.

use crate::support::Scratch;
use searchspace::puzzles::SlidingPuzzle;
use searchspace::{DistanceTable, FileError};
use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::Path;
use std::time::{Duration, SystemTime};

/// Saves a table, and checks that it loads from the same path.
fn save(path: &Path) -> Result<(), FileError> {
    let puzzle = SlidingPuzzle::new(2, 2).unwrap();
    let builder = DistanceTable::builder(&puzzle, [puzzle.solved()]);
    builder.build().unwrap().save(path)?;
    assert_eq!(builder.load(path).unwrap().max_depth(), 6);
    Ok(())
}

fn names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn links_stay_and_their_target_is_made_or_replaced() {
    let scratch = Scratch::new("links");
    let at = |name: &str| scratch.0.join(name);
    fs::create_dir(at("store")).unwrap();
    symlink("store/second", at("first")).unwrap();
    symlink("../store/table", at("store/second")).unwrap();
    for _dangling_then_not in 0..2 {
        save(&at("first")).unwrap();
        assert!(at("first").is_symlink() && at("store/second").is_symlink());
        assert_eq!(names(&at("store")), ["second", "table"]);
        fs::write(at("store/table"), "old").unwrap();
    }
}

#[test]
fn a_link_that_leads_to_no_file_is_an_error_and_stays() {
    let scratch = Scratch::new("bad-links");
    for (link, target) in [("loop", "loop"), ("lost", "missing/table"), ("folder", ".")] {
        let link = scratch.0.join(link);
        symlink(target, &link).unwrap();
        assert!(matches!(save(&link), Err(FileError::Io(_))), "{target}");
        assert_eq!(fs::read_link(link).unwrap(), Path::new(target));
    }
    assert_eq!(names(&scratch.0), ["folder", "loop", "lost"]);
}

#[test]
fn a_pipe_is_not_replaced() {
    let scratch = Scratch::new("pipe");
    assert!(std::process::Command::new("mkfifo").arg(scratch.file()).status().unwrap().success());
    let error = save(&scratch.file()).unwrap_err();
    assert_eq!(error.to_string(), "not a regular file");
    assert!(std::error::Error::source(&error).unwrap().is::<std::io::Error>());
    assert!(!scratch.file().is_file());
}

#[test]
fn permissions_are_the_old_files_or_else_the_usual_ones() {
    let scratch = Scratch::new("permissions");
    let mode = |path: &Path| path.metadata().unwrap().mode() & 0o7777;
    let usual = scratch.0.join("usual");
    fs::write(&usual, "").unwrap();
    save(&scratch.file()).unwrap();
    assert_eq!(mode(&scratch.file()), mode(&usual));
    for old in [0o600, 0o640, 0o666, 0o444, 0o755] {
        fs::set_permissions(scratch.file(), Permissions::from_mode(old)).unwrap();
        save(&scratch.file()).unwrap();
        assert_eq!(mode(&scratch.file()), old);
    }
}

#[test]
fn only_abandoned_drafts_are_removed() {
    const TABLE: &str = "SRCHSPC\nand so on";
    const LIVE: &str = ".searchspace-00000000000000ff.tmp";
    const LINK: &str = ".searchspace-00000000000000ee.tmp";
    let scratch = Scratch::new("drafts");
    let mut kept = vec!["table", LINK];
    for (name, contents, days_old, is_kept) in [
        (".searchspace-0123456789abcdef.tmp", TABLE, 0, false),
        (".searchspace-0000000000000001.tmp", "", 2, false),
        (".searchspace-0000000000000002.tmp", "", 0, true),
        (".searchspace-0000000000000003.tmp", "someone's notes", 2, true),
        (".searchspace-my-copy.tmp", TABLE, 2, true),
        ("other.tmp", TABLE, 2, true),
        (LIVE, TABLE, 2, true),
    ] {
        let path = scratch.0.join(name);
        fs::write(&path, contents).unwrap();
        let changed = SystemTime::now() - Duration::from_secs(days_old * 24 * 60 * 60);
        File::open(path).unwrap().set_modified(changed).unwrap();
        kept.extend(is_kept.then_some(name));
    }
    symlink("other.tmp", scratch.0.join(LINK)).unwrap();
    let writer = File::open(scratch.0.join(LIVE)).unwrap();
    writer.lock().unwrap();
    save(&scratch.file()).unwrap();
    kept.sort();
    assert_eq!(names(&scratch.0), kept);

    writer.unlock().unwrap();
    save(&scratch.file()).unwrap();
    kept.retain(|&name| name != LIVE);
    assert_eq!(names(&scratch.0), kept);
}

#[test]
fn saves_at_the_same_time_all_succeed() {
    let scratch = Scratch::new("at-once");
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..10).for_each(|_| save(&scratch.file()).unwrap()));
        }
    });
    assert_eq!(names(&scratch.0), ["table"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_kill_in_the_middle_of_a_save_leaves_no_draft() {
    use std::os::unix::process::ExitStatusExt;
    if let Some(path) = std::env::var_os("SAVE_TO") {
        return save(path.as_ref()).unwrap();
    }
    let scratch = Scratch::new("killed");
    // This test runs itself, and the system kills a process whose file outgrows this limit.
    let killed = std::process::Command::new("sh")
        .args(["-c", r#"ulimit -c 0; ulimit -f 0; exec "$0" "$@""#])
        .arg(std::env::current_exe().unwrap())
        .args(["--exact", "saving::a_kill_in_the_middle_of_a_save_leaves_no_draft"])
        .env("SAVE_TO", scratch.file())
        .output()
        .unwrap();
    assert_eq!(killed.status.signal(), Some(libc::SIGXFSZ), "{killed:?}");
    save(&scratch.file()).unwrap();
    assert_eq!(names(&scratch.0), ["table"]);
}
