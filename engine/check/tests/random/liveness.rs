//! Properties of runs against the slow checker: with and without fairness, and with and without reduction.

use racewalk_model::interp::Interpreter;
use racewalk_model::ir::Formula::{Always, Atom, Eventually};
use racewalk_model::ir::{self, Expr, Formula};
use racewalk_report::{Options, Property, Verdict};

use crate::slow::Graph;
use crate::{Comparison, check_with, translate};

pub fn compare(source: &str) -> Comparison {
    let Ok(model) = translate(source) else { return Comparison::Skipped("rejected") };
    let interpreter = Interpreter::new(&model);
    let Some(graph) = Graph::new(&interpreter) else { return Comparison::Skipped("too large") };
    let ir::Property::Holds(formula) = &model.claims[0].property else { panic!("no formula") };

    let often = |atom: Expr| Always(Box::new(Eventually(Box::new(Atom(atom)))));
    let labels = [
        ("progress:", Property::NonProgress, often(Expr::AnyProgress)),
        ("accept:", Property::AcceptCycles, Formula::Not(Box::new(often(Expr::AnyAccepting)))),
    ];
    for (_, property, formula) in
        labels.into_iter().filter(|(label, ..)| source.contains(label) && source.len().is_multiple_of(2))
    {
        if let Err(difference) = verdicts(source, &graph, &property, &formula) {
            return Comparison::Different(difference);
        }
    }
    match verdicts(source, &graph, &Property::Claim("claim".to_owned()), formula) {
        Err(difference) => Comparison::Different(difference),
        Ok([false, _]) if graph.has_run_time_errors => Comparison::Skipped("undecided, for run-time errors"),
        Ok([true, false]) => Comparison::Same,
        Ok([true, true]) => Comparison::Skipped("same, and violated"),
        Ok(_) => Comparison::Skipped("same, and verified"),
    }
}

/// Whether the property is broken without fairness and with it, if all agree.
fn verdicts(source: &str, graph: &Graph, property: &Property, formula: &Formula) -> Result<[bool; 2], String> {
    let broken = [false, true].map(|fair| graph.breaks(formula, fair, *property != Property::NonProgress));
    let verdict = |fair: bool| if broken[usize::from(fair)] { Verdict::Violated } else { Verdict::Verified };
    // Where a run is cut short, the slow checker can tell only that a whole other run breaks the property.
    let agrees =
        |found: Verdict, fair: bool| found == verdict(fair) || graph.has_run_time_errors && !broken[usize::from(fair)];
    let plain = [(false, false), (false, true), (true, false), (true, true)].map(|(fair, off)| (fair, off, false));
    for (fair, no_reduce, stubborn) in plain.into_iter().chain([(false, false, true)]) {
        let options = Options {
            properties: vec![property.clone()],
            fair,
            no_reduce,
            stubborn,
            quick_traces: !source.len().is_multiple_of(3),
            ..Options::default()
        };
        let check = check_with(source, |job| job.options = options)?;
        let if_fair = check.errors.first().and_then(|error| error.cycle.as_ref()?.verdict_if_fair);
        if !agrees(check.verdict, fair) || if_fair.is_some_and(|found| !agrees(found, true)) {
            return Err(format!(
                "verdict: {:?} and {if_fair:?} for {property:?}, fair {fair}, unreduced {no_reduce}, stubborn {stubborn}",
                check.verdict
            ));
        }
    }
    Ok(broken)
}
