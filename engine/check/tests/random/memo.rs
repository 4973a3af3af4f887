//! A search that remembers what processes do, against one that asks compiled code in every state.

use racewalk_jit::Compiled;
use racewalk_model::interp::Interpreter;
use racewalk_model::ir::SiteId;
use racewalk_model::space::{StateSpace, Unlimited};
use racewalk_report::Control;
use racewalk_search::{Budget, Monitor, Settings, explore};

use crate::{Comparison, translate};

/// Too few for a memo to wake by itself.
const STATES: u64 = 8_000;

/// Both have the same counts, errors and executed statements.
pub fn compare(source: &str) -> Comparison {
    let Ok(model) = translate(source) else { return Comparison::Skipped("rejected") };
    let interpreter = Interpreter::new(&model);
    let Ok(initial) = interpreter.initial() else { return Comparison::Skipped("it fails at once") };
    let compiled = Compiled::new(&interpreter, &initial, &Unlimited).unwrap();
    if compiled.movers().is_none() {
        return Comparison::Skipped("it has priorities");
    }
    let control = Control::default();
    let [plain, eager] = [false, true].map(|eager| {
        let settings = Settings { eager, max_states: Some(STATES), ..Settings::default() };
        let found =
            explore(&mut compiled.clone(), settings, &Monitor::new(Budget::new(1 << 30), &control, 0, None, &|_| {}));
        let is_reached = |site: u32| Compiled::reached(&found.scratches[0], SiteId(site));
        (found.counts, (0..model.sites.len() as u32).map(is_reached).collect::<Vec<bool>>(), found.faults)
    });
    if plain == eager {
        Comparison::Same
    } else {
        Comparison::Different(format!("searches: {plain:?} plain, {eager:?} eager"))
    }
}
