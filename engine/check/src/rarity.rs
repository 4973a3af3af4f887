//! How many of a model's runs fail.

use racewalk_explain::{Uncounted, interleavings};
use racewalk_model::interp::Interpreter;
use racewalk_model::ir::Model;
use racewalk_report::{Check, Diagnostic, Options, Phase, Severity};

use crate::session::Session;

/// Unasked, runs are counted only if the search has stored at most this many states, and only until the interpreter has
/// built this many bytes of states, which takes some 10 ms.
const SMALL_STATES: u64 = 5000;
const SMALL_WORK: u64 = 8 << 20;

/// Enters the counts in the safety check, if they are asked for or cheap.
pub fn count(session: &Session, model: &Model, safety: &mut Check, diagnostics: &mut Vec<Diagnostic>) {
    let Options { interleavings: is_asked, quick_traces, told_steps, .. } = session.job.options;
    let interpreter = Interpreter::new(model);
    let is_cheap = safety.states <= SMALL_STATES && safety.reason.is_none() && !quick_traces && told_steps != Some(0);
    let Some(initial) = (is_asked || is_cheap).then(|| interpreter.initial().ok()).flatten() else { return };
    let work = if is_asked { u64::MAX } else { SMALL_WORK };
    let why = session.limited(&safety.name, Phase::Tracing, |monitor| {
        match interleavings(&interpreter, &initial, work, monitor) {
            Ok(counts) => Ok(counts),
            Err(Uncounted::Endless) => Err("some run never ends".to_owned()),
            Err(Uncounted::Refused) => Err(format!("the job was stopped ({})", monitor.refusal().name())),
        }
    });
    match why {
        Ok(counts) => safety.interleavings = Some(counts),
        Err(why) if is_asked => {
            diagnostics.push(Diagnostic::new(
                Severity::Warning,
                "uncounted",
                format!("the interleavings were not counted: {why}"),
            ));
        }
        Err(_) => {}
    }
}
