//! A campaign's progress: a dashboard on a terminal, and plain lines elsewhere.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::IsTerminal;
use std::time::Duration;

use indicatif::{HumanCount, ProgressBar, ProgressStyle};

use super::output::note;
use crate::campaign::Stats;
use crate::report::Sample;
use crate::support::text::one_line;

/// The rate and the validity are those of this many last seconds.
const WINDOW_SECONDS: f64 = 10.0;
const LATEST_SHOWN: usize = 5;
const PLOT_WIDTH: usize = 40;
/// Plain lines thin out, so that the log of a week stays readable.
const LINE_PERIOD_SECONDS: (f64, f64) = (5.0, 600.0);

pub struct Dashboard {
    bar: Option<ProgressBar>,
    window: RefCell<VecDeque<Sample>>,
    /// The campaign's seconds at this start, and at the last plain line.
    lines: RefCell<Option<(f64, f64)>>,
}

impl Dashboard {
    pub fn new() -> Self {
        let bar = ProgressBar::no_length()
            .with_style(ProgressStyle::with_template("{msg}").expect("a fixed template"));
        let bar = Some(bar).filter(|bar| std::io::stderr().is_terminal() && !bar.is_hidden());
        Self { bar, window: RefCell::default(), lines: RefCell::default() }
    }

    pub fn note(&self, text: &str) {
        match &self.bar {
            Some(bar) => bar.suspend(|| note(text)),
            None => note(text),
        }
    }

    pub fn show(&self, stats: &Stats) {
        let (now, mut window) = (stats.now(), self.window.borrow_mut());
        window.retain(|sample| now.seconds - sample.seconds <= WINDOW_SECONDS);
        window.push_back(now);
        let pace = pace(&window[0], &now);
        if let Some(bar) = &self.bar {
            let width = usize::from(console::Term::stderr().size().1);
            let rows = rows(stats, &pace);
            let fitted: Vec<_> =
                rows.iter().map(|row| console::truncate_str(row, width.saturating_sub(1), "…")).collect();
            return bar.set_message(fitted.join("\n"));
        }
        let mut lines = self.lines.borrow_mut();
        let (start, last) = lines.get_or_insert((now.seconds, now.seconds));
        if now.seconds - *last
            >= ((*last - *start) / 10.0).clamp(LINE_PERIOD_SECONDS.0, LINE_PERIOD_SECONDS.1)
        {
            *last = now.seconds;
            note(&format!(
                "[{}] {} runs, {pace}, {}",
                clock(now.seconds),
                HumanCount(now.runs),
                holdings(&now)
            ));
        }
    }
}

impl Drop for Dashboard {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}

/// The rate and the validity between two moments.
pub fn pace(from: &Sample, to: &Sample) -> String {
    let runs = (to.runs - from.runs) as f64;
    if runs == 0.0 {
        return "0/s".into();
    }
    let valid = (to.valid - from.valid) as f64 / runs;
    format!("{:.0}/s, {:.0}% valid", runs / (to.seconds - from.seconds).max(1e-3), 100.0 * valid)
}

pub fn holdings(now: &Sample) -> String {
    let [blocks, corpus, crashes, findings] =
        [now.blocks, now.corpus, now.crashes, now.findings].map(HumanCount);
    format!("blocks {blocks}, corpus {corpus}, crashes {crashes}, findings {findings}")
}

pub fn clock(seconds: f64) -> String {
    humantime::format_duration(Duration::from_secs(seconds as u64)).to_string()
}

fn rows(stats: &Stats, pace: &str) -> Vec<String> {
    let now = stats.now();
    let plotted = |name: &str, value: fn(&Sample) -> u64| {
        let values: Vec<u64> = stats.progress.history.iter().chain([&now]).map(value).collect();
        format!("{name:<9}{:>11}  {}", HumanCount(value(&now)).to_string(), plot(&values))
    };
    let since_last = match stats.latest.last() {
        Some(find) => format!("last find {} ago", clock(now.seconds - find.seconds)),
        None => "no find yet".into(),
    };
    let mut rows = vec![
        format!("mlirfuzz  {}, {since_last}  (Ctrl-C stops)", clock(now.seconds)),
        format!("{:<9}{:>11}  {pace}", "runs", HumanCount(now.runs).to_string()),
        plotted("blocks", |sample| sample.blocks),
        plotted("corpus", |sample| sample.corpus),
        plotted("crashes", |sample| sample.crashes),
        plotted("findings", |sample| sample.findings),
    ];
    for find in stats.latest.iter().rev().take(LATEST_SHOWN) {
        rows.push(format!("  {:>10}  {}", clock(find.seconds), one_line(&find.title)));
    }
    rows
}

/// The values as a row of bars.
fn plot(values: &[u64]) -> String {
    const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let top = values.iter().copied().max().unwrap_or(0).max(1);
    let width = values.len().min(PLOT_WIDTH);
    (1..=width).map(|column| BARS[(values[column * values.len() / width - 1] * 7 / top) as usize]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::campaign::Find;

    #[test]
    fn a_plot_fits_its_width_and_ends_with_the_latest_value() {
        assert_eq!(plot(&[0, 7, 14]), "▁▄█");
        let long = plot(&(0..1000).collect::<Vec<_>>());
        assert_eq!((long.chars().count(), long.chars().last()), (PLOT_WIDTH, Some('█')));
    }

    #[test]
    fn a_title_cannot_steer_the_terminal() {
        let mut stats = Stats::default();
        stats.latest.push(Find { seconds: 0.0, title: "a\u{1b}[2Jb\nc".into() });
        assert!(rows(&stats, "").last().unwrap().ends_with("a [2Jb c"));
    }
}
