//! Compiled code against the interpreter.

use std::collections::{BTreeSet, HashSet, VecDeque};

use racewalk_jit::{Compiled, Scratch};
use racewalk_model::interp::{Interpreter, State, Wanted, explore};
use racewalk_model::ir::{Model, SiteId};
use racewalk_model::space::{Fault, Interruption, StateSpace, Unlimited};
use racewalk_report::{ErrorKind, Verdict};

use crate::{Comparison, check, translate};

/// How many states of a model are compared.
const STATES: usize = 300;

/// In each state, both give the same successors, as often, and the same errors. A whole job then gives the plain
/// search's counts, and a shortest trace for each error.
pub fn compare(source: &str) -> Comparison {
    let Ok(model) = translate(source) else { return Comparison::Skipped("rejected") };
    match compare_states(&model).and_then(|()| compare_job(source, &model)) {
        Ok(()) => Comparison::Same,
        Err(difference) => Comparison::Different(difference),
    }
}

fn same<T: PartialEq + std::fmt::Debug>(what: &str, compiled: T, interpreted: T) -> Result<(), String> {
    if compiled == interpreted {
        Ok(())
    } else {
        Err(format!("{what}: {compiled:x?} compiled, {interpreted:x?} interpreted"))
    }
}

fn compare_states(model: &Model) -> Result<(), String> {
    let interpreter = Interpreter::new(model);
    let Ok(initial) = interpreter.initial() else { return Ok(()) };
    let mut compiled = Compiled::new(&interpreter, &initial, &Unlimited).map_err(|error| format!("{error:?}"))?;
    let mut scratch = compiled.scratch();
    let (mut seen, mut queue) = (HashSet::from([initial.clone()]), VecDeque::from([initial]));
    let (mut executed, mut all_recorded) = (BTreeSet::new(), true);
    while let Some(state) = queue.pop_front() {
        let (mut successors, faults) = expand(&mut compiled, &mut scratch, &interpreter, &state);
        let steps = interpreter.steps(&state, Wanted::All, &Unlimited).unwrap();
        let reached = || steps.taken.iter().filter_map(|path| path.end());
        let mut expected: Vec<_> =
            reached().map(|next| compiled.encode(&interpreter, next).unwrap_or_default()).collect();
        successors.sort();
        expected.sort();
        same("errors", &faults, &steps.failures.iter().map(|failure| failure.fault).collect())?;
        same("successors", successors, expected)?;

        let harmless = |fault: &Fault| matches!(fault.kind(), ErrorKind::Assertion | ErrorKind::InvalidEndState);
        all_recorded &= faults.iter().all(harmless) && steps.taken.iter().all(|path| path.omitted == 0);
        executed.extend(steps.taken.iter().flat_map(|path| path.executed()).map(|executed| executed.site));
        queue.extend(reached().filter(|&next| seen.len() < STATES && seen.insert(next.clone())).cloned());
    }
    let sites = (0..model.sites.len() as u32).map(SiteId).filter(|&site| all_recorded && model[site].report_unreached);
    sites.into_iter().try_for_each(|site| same("reached", Compiled::reached(&scratch, site), executed.contains(&site)))
}

fn expand(
    compiled: &mut Compiled,
    scratch: &mut Scratch,
    interpreter: &Interpreter,
    state: &State,
) -> (Vec<Vec<u64>>, BTreeSet<Fault>) {
    loop {
        let vector = compiled.encode(interpreter, state).expect("compiled code has made room for it");
        match compiled.expand(scratch, &vector, 1, &Unlimited, || {}) {
            Ok(expansion) => {
                let successors = expansion.successors.chunks(vector.len()).map(<[u64]>::to_vec).collect();
                return (successors, expansion.faults.iter().map(|&(_, fault)| fault).collect());
            }
            Err(why) => assert_eq!(why, Interruption::Outgrown),
        }
        compiled.widen(scratch);
    }
}

fn compare_job(source: &str, model: &Model) -> Result<(), String> {
    let Some(plain) = explore(model, 10 * STATES) else { return Ok(()) };
    let check = check(source)?;
    same("counts", (check.states, check.transitions), (plain.states, plain.transitions))?;
    same("verified", check.verdict == Verdict::Verified, plain.faults.is_empty())?;
    let shortest = |kind: ErrorKind| {
        let traced = check.errors.iter().filter(|error| error.kind == kind).map(|error| error.trace.len() as u64).min();
        same(
            "steps",
            traced,
            plain.faults.iter().filter(|(fault, _)| fault.kind() == kind).map(|(_, &steps)| steps).min(),
        )
    };
    plain.faults.keys().map(|fault| fault.kind()).try_for_each(shortest)
}
