//! The statements that no run executes.

use std::collections::{HashMap, HashSet};

use racewalk_model::ir::{Edge, Model, SiteId};
use racewalk_report::{Span, Unreached};

/// Lists them in source order, given what a search that has expanded every state has executed.
///
/// A statement of a macro or an inline is listed only if none of its expansions is executed.
pub fn unreached(model: &Model, reached: impl Fn(SiteId) -> bool) -> Vec<Unreached> {
    let sites = || (0..model.sites.len() as u32).map(SiteId).filter(|&id| model[id].report_unreached);
    let identity = |id: SiteId| -> (Span, &str) { (model[id].span, &model[id].text) };

    let mut accounted_for: HashSet<(Span, &str)> = sites().filter(|&id| reached(id)).map(identity).collect();
    let mut missed: Vec<SiteId> = sites().filter(|&id| accounted_for.insert(identity(id))).collect();
    missed.sort_by_key(|&id| model[id].span);
    let edges: HashMap<SiteId, &Edge> =
        model.edges().filter(|_| !missed.is_empty()).map(|edge| (edge.site, edge)).collect();
    let describe = |id: SiteId| Unreached {
        process: model[id].proc_type.map(|proc_type| model[proc_type].name.clone()).unwrap_or_default(),
        statement: model[id].text.clone(),
        normal_form: edges.get(&id).map_or(model[id].text.as_str(), |edge| model.normal_form(edge)).to_owned(),
        number: edges.get(&id).map_or(0, |edge| edge.number as u32),
        assertion: model[id].assertion,
        place: model.sources.place(model[id].span),
    };
    missed.into_iter().map(describe).collect()
}
