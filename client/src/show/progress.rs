//! The live line that says how far a job has come.

use std::time::Duration;

use console::Term;
use racewalk_proto::v1::Phase;
use racewalk_proto::v1::event::Kind;

use super::words;

/// A job that ends sooner shows no line, which would only flicker.
const QUIET_START: Duration = Duration::from_millis(90);

/// How far a job has come, if that is worth saying.
pub fn progress_words(event: &Kind) -> Option<String> {
    Some(match event {
        Kind::Queued(queued) => format!("waiting for the server: number {} in the queue", queued.position),
        Kind::Progress(progress) if words::duration(progress.elapsed) >= QUIET_START => {
            let doing = match progress.phase() {
                Phase::Compiling => "compiling",
                Phase::Searching | Phase::Unspecified => "searching",
                Phase::Tracing => "finding the shortest trace",
            };
            let states = words::count(progress.states, "state");
            let figures = words::figures(progress.depth, progress.memory_bytes, words::duration(progress.elapsed));
            format!("{}, {doing}: {states}, {figures}", words::safe(&progress.check))
        }
        _ => return None,
    })
}

/// A line on standard error, if that is a terminal. Dropping it erases it.
#[derive(Default)]
pub struct ProgressLine {
    shown_on: Option<Term>,
}

impl ProgressLine {
    pub fn show(&mut self, event: &Kind) {
        match progress_words(event) {
            Some(line) => self.say(&line),
            None => self.erase(),
        }
    }

    pub fn say(&mut self, line: &str) {
        let terminal = Term::buffered_stderr();
        if terminal.is_term() && std::env::var_os("TERM").is_none_or(|kind| kind != "dumb") {
            // A line that wraps cannot be erased, and the terminal may yet echo "^C" after it.
            let room = usize::from(terminal.size().1).saturating_sub(3);
            _ = replace_line(&terminal, &console::truncate_str(line, room, ""));
            self.shown_on = Some(terminal);
        }
    }

    fn erase(&mut self) {
        if let Some(terminal) = self.shown_on.take() {
            _ = replace_line(&terminal, "");
        }
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        self.erase();
    }
}

fn replace_line(mut terminal: &Term, line: &str) -> std::io::Result<()> {
    terminal.clear_line()?;
    std::io::Write::write_all(&mut terminal, line.as_bytes())?;
    terminal.flush()
}
