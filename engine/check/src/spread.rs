//! What makes a state space large.

use std::collections::{BTreeMap, HashSet};

use racewalk_jit::{Compiled, Part};
use racewalk_model::ir::{Model, VarId};
use racewalk_model::space::StateSpace;
use racewalk_report::Spread;

const LISTED: usize = 8;

/// The parts that take the most values in a sample of vectors.
pub fn spreads(model: &Model, compiled: &Compiled, sample: &[u64]) -> Vec<Spread> {
    let mut values: BTreeMap<Part, HashSet<Vec<u8>>> = BTreeMap::new();
    for vector in sample.chunks(compiled.words()) {
        let mut parts: BTreeMap<Part, Vec<u8>> = BTreeMap::new();
        compiled.visit_parts(model, vector, |part, bytes| parts.entry(part).or_default().extend_from_slice(bytes));
        for (part, value) in parts {
            values.entry(part).or_default().insert(value);
        }
    }
    let mut counts: Vec<(Part, usize)> = values.into_iter().map(|(part, values)| (part, values.len())).collect();
    counts.retain(|&(part, count)| count > 1 && !matches!(part, Part::Variable(var) if model[var].internal));
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));

    let name = |var: VarId| {
        let name = model[var].name.trim_end_matches("[]");
        model[var].owner.map_or_else(|| name.to_owned(), |owner| format!("{}:{name}", model[owner].name))
    };
    let describe = |(part, count): (Part, usize)| {
        let (kind, name, site) = match part {
            Part::Variable(var) => ("variable", name(var), model[var].site),
            Part::Channels(var) => ("channel", name(var), model[var].site),
            Part::Location(id) => ("process", model[id].name.clone(), model[id].locations[0].site),
        };
        let (values, sampled) = (count as u64, (sample.len() / compiled.words()) as u64);
        Spread { kind: kind.to_owned(), name, values, sampled, place: model.sources.place(model[site].span) }
    };
    counts.into_iter().take(LISTED).map(describe).collect()
}
