//! `ltl` blocks, never claims and properties in plain words.

use std::collections::HashMap;

use racewalk_model::ir::{Claim, Condition, Property, Trigger};
use racewalk_report::Seal;

use super::Lowering;
use super::automaton::Setting;
use super::graph::Graph;
use crate::syntax::ast::{Body, Head, Name, Unit};

/// A never claim that is still to be laid out.
pub struct Never<'a> {
    /// Its position among the model's claims.
    claim: usize,
    graph: Graph<'a>,
}

impl<'a> Lowering<'a, '_> {
    /// Claims come last, so they may name whatever the model declares.
    pub(super) fn claims(&mut self, units: &[Unit<'a>]) {
        let (mut nevers, mut unnamed_formulas) = (0.., 0..);
        let mut places = HashMap::new();
        for unit in units {
            let (head, made_up_name, property) = match *unit {
                Unit::Never { head, body } => (head, nevers.next().map(|n| format!("never_{n}")), self.never(body)),
                Unit::Ltl { head, formula, excerpt } => {
                    let number = head.name.map_or_else(|| unnamed_formulas.next(), |_| None);
                    let property = Property::Holds(super::formula(formula, &mut |atom| self.operand(atom)));
                    (Head { excerpt, ..head }, number.map(|n| format!("ltl_{n}")), property)
                }
                Unit::Words { head, words, asked } => {
                    if asked && self.diagnostics.seal == Seal::Properties {
                        words.map(|(holds, _)| self.check_sealed(holds));
                    }
                    let words =
                        words.map(|(holds, text)| Condition { holds: self.operand(holds), text: text.to_owned() });
                    (head, None, Property::Words(words))
                }
                _ => continue,
            };
            let name = head.name.map(|name| name.text.to_owned()).or(made_up_name);
            let pos = head.name.map_or(head.pos, |name| name.pos);
            if let Some(text) = &name
                && let Some(earlier) = places.insert(text.clone(), pos)
            {
                self.redeclared(Name { text, pos }, earlier);
            }
            let (site, asked) = (self.made_up_site(head.excerpt), matches!(unit, Unit::Words { asked: true, .. }));
            self.model.claims.push(Claim { name, asked, site, property });
        }
    }

    fn never(&mut self, body: Body<'a>) -> Property {
        let scope = self.names.open_scope();
        let graph = self.graph("", body);
        self.names.close_scope(scope);
        for node in &graph.nodes {
            if matches!(node.trigger(), Some(Trigger::Send(_) | Trigger::Receive(_))) {
                self.error("misplaced", node.pos, "a never claim only watches, so it cannot send or receive");
            }
        }
        self.nevers.push(Never { claim: self.model.claims.len(), graph });
        Property::Never(Vec::new())
    }

    pub(super) fn lay_out_nevers(&mut self) {
        for Never { claim, graph } in std::mem::take(&mut self.nevers) {
            self.model.claims[claim].property = Property::Never(self.lay_out(&graph, Setting::default()).locations);
        }
    }
}
