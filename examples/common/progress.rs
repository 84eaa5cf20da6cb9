//! A progress bar for sweeps.

use super::console;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use searchspace::Progress;
use std::io::{self, IsTerminal};

const WITH_TOTAL: &str = "{prefix} {wide_bar} {percent:>3}% {msg} {elapsed}";
const WITHOUT_TOTAL: &str = "{prefix} {spinner} {human_pos} states, {msg} {elapsed}";

/// A callback that draws on stderr, if that is a terminal. Dropping it clears the bar.
pub fn bar(label: &'static str) -> impl Fn(&Progress) {
    let is_shown = io::stderr().is_terminal() && !console::is_silent();
    let bar = if is_shown { ProgressBar::no_length() } else { ProgressBar::hidden() };
    let bar = bar
        .with_style(style(WITHOUT_TOTAL))
        .with_prefix(label)
        .with_finish(ProgressFinish::AndClear);
    move |progress| {
        if let Some(total) = progress.total().filter(|&total| bar.length() != Some(total)) {
            bar.set_style(style(WITH_TOTAL));
            bar.set_length(total);
        }
        bar.set_position(progress.expanded());
        bar.set_message(format!("depth {}", progress.depth()));
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the template is well formed")
}
