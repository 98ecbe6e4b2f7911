//! A progress bar on standard error, if that is a terminal.

use std::io::{self, IsTerminal};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const LENGTH: u64 = 1000;

/// The bar shows once `delay` has passed, and goes when the last clone of it is dropped.
#[derive(Clone)]
pub struct Bar {
    bar: ProgressBar,
    delay: Duration,
}

impl Bar {
    pub fn on_terminal(title: &'static str, delay: Duration) -> Option<Bar> {
        io::stderr().is_terminal().then(|| {
            let style = ProgressStyle::with_template("{prefix} {wide_bar} {percent:>3}% {elapsed}");
            let bar = ProgressBar::new(LENGTH).with_style(style.expect("the template is right")).with_prefix(title);
            Bar { bar: bar.with_finish(ProgressFinish::AndClear), delay }
        })
    }

    pub fn show(&self, fraction: f64) {
        if self.bar.elapsed() >= self.delay {
            self.bar.set_position(self.bar.position().max((fraction * LENGTH as f64) as u64));
        }
    }

    pub fn into_listener(self) -> hone::Progress {
        hone::Progress::new(move |fraction| self.show(fraction))
    }
}
