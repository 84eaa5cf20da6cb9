//! The censuses of many definitions beside twsearch's, each as deep as that gets in a given time.
//! Times are those of the processor, for whole processes from cold (Linux).

use crate::common::timing::median_by;
use crate::example::build;
use crate::twisty::{PEER_FLAGS, command};
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

#[derive(clap::Args)]
pub struct Arguments {
    /// twsearch's binary
    twsearch: PathBuf,
    /// A folder of `.tws` files, or one file
    definitions: PathBuf,
    /// twsearch is stopped at the first layer that ends after half of this, or else at twice this
    seconds: f64,
    /// Stop at this depth at the latest
    #[arg(long)]
    depth: Option<usize>,
    /// More flags for twsearch, such as "-F"
    #[arg(long, default_value = "", allow_hyphen_values = true)]
    flags: String,
}

/// The layers that a program has printed, and its seconds up to the last.
struct Run {
    counts: Vec<u64>,
    seconds: f64,
}

/// The time of the main thread, which can be read until the process is waited for.
fn seconds_of(child: &Child) -> f64 {
    let times = fs::read_to_string(format!("/proc/{}/schedstat", child.id()));
    times.expect("this job needs Linux").split(' ').next().unwrap().parse::<f64>().unwrap() / 1e9
}

/// Reads the layers from a program's lines, until it ends, has `enough` or is past the `deadline`.
fn watch(
    mut command: Command,
    count: fn(&str) -> Option<&str>,
    enough: impl Fn(&Run) -> bool,
    deadline: f64,
) -> Run {
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let (output, (sender, lines)) = (BufReader::new(child.stdout.take().unwrap()), channel());
    std::thread::spawn(move || {
        output.lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
    });
    let mut run = Run { counts: Vec::new(), seconds: 0.0 };
    while !enough(&run) && seconds_of(&child) < deadline {
        match lines.recv_timeout(Duration::from_millis(50)).as_deref().map(count) {
            Ok(Some(count)) => {
                run.counts.extend(count.parse().ok().filter(|&count: &u64| count > 0));
                run.seconds = seconds_of(&child);
            }
            Ok(None) | Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    run
}

/// Where twsearch counts classes under rotations, `scnt` is the number of positions.
fn peer_count(line: &str) -> Option<&str> {
    let line = line.strip_prefix("Dist ")?;
    line.split_once(" scnt ").or(line.split_once(" cnt "))?.1.split(' ').next()
}

/// Prints a line for one definition, and returns the ratio if the counts agree.
fn compare(arguments: &Arguments, twisty: &Path, file: &Path) -> Option<f64> {
    let Arguments { twsearch, seconds, depth, flags, .. } = arguments;
    let name = file.file_stem()?.display();
    let peer = command(twsearch, format!("{PEER_FLAGS} -g {flags}").trim(), file);
    let is_deep = |run: &Run| depth.is_some_and(|depth| run.counts.len() > depth);
    let peer =
        watch(peer, peer_count, |run| run.seconds > seconds / 2.0 || is_deep(run), 2.0 * seconds);
    let depth = peer.counts.len().saturating_sub(1);
    let flags = format!("census --memory-limit 1024 --threads 1 --depth {depth}");
    let ours = command(twisty, &flags, file);
    let ours = watch(ours, |line| line.split('\t').nth(1), |_| false, 10.0 * seconds);
    if ours.counts != peer.counts {
        println!("{name}\tdiffers: ours {:?}, twsearch {:?}", ours.counts, peer.counts);
        return None;
    }
    let (total, ratio) = (ours.counts.iter().sum::<u64>(), peer.seconds / ours.seconds);
    println!("{name}\t{depth}\t{total}\t{:.3}\t{:.3}\t{ratio:.1}", ours.seconds, peer.seconds);
    Some(ratio)
}

pub fn run(arguments: &Arguments) {
    let twisty = build("twisty", "twisty");
    let mut files = match fs::read_dir(&arguments.definitions) {
        Ok(entries) => entries.map(|entry| entry.unwrap().path()).collect(),
        Err(_) => vec![arguments.definitions.clone()],
    };
    files.retain(|file| file.extension().is_some_and(|end| end == "tws"));
    files.sort();
    println!("puzzle\tdepth\tpositions\tours\ttwsearch\tratio");
    let ratios = files.iter().filter_map(|file| compare(arguments, &twisty, file));
    let ratios: Vec<_> = ratios.collect();
    if let Some(worst) = ratios.iter().copied().reduce(f64::min) {
        let median = median_by(&ratios, |&&ratio| ratio);
        println!("{} of {} agree: median {median:.1}, worst {worst:.1}", ratios.len(), files.len());
    }
}
