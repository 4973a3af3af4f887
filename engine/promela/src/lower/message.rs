//! Sending, receiving and polling. A structure travels as its values, in order.

use racewalk_model::ir::{Edge, Effect, Expr, Pattern, Receive, Ref, Send, Trigger};

use super::Lowering;
use super::names::PREDEFINED;
use super::reference::{bare_name, path_pos};
use crate::diagnostics::{Pos, Problem, count};
use crate::syntax::ast::{self, Direction, ExprKind, Field, Path};

impl<'a> Lowering<'a, '_> {
    /// The fields of a message or the arguments of a `run`, each with its place.
    pub(super) fn flattened(&mut self, values: &[&ast::Expr<'a>]) -> Option<Vec<(Expr, Pos)>> {
        let mut flat = Some(Vec::new());
        for value in values {
            let parts = match value.kind {
                ExprKind::Named(path) if !PREDEFINED.contains(&path[0].name.text) && self.symbol(path).is_none() => {
                    self.variables_in(path).map(|variables| variables.into_iter().map(Expr::Load).collect())
                }
                _ => Some(vec![self.operand(value)]),
            };
            flat = flat.zip(parts).map(|(mut flat, parts)| {
                flat.extend(parts.into_iter().map(|part| (part, value.pos)));
                flat
            });
        }
        flat
    }

    fn variables_in(&mut self, path: Path<'a>) -> Option<Vec<Ref>> {
        let part = self.part(path)?;
        self.values_of(&part)
    }

    pub(super) fn send(&mut self, path: Path<'a>, values: &[&ast::Expr<'a>], sorted: bool) -> Option<Edge> {
        let (channel, fields) = (self.channel(path), self.flattened(values));
        let (channel, fields) = channel.zip(fields)?;
        self.note_channel_use(&channel, &[Direction::Send]);
        if self.check_field_count(path, &channel, fields.len()) {
            for (position, (value, pos)) in fields.iter().enumerate() {
                let Some(field) = self.declared_channel(&channel).map(|declared| declared.fields[position]) else {
                    break;
                };
                self.warn_of_truncation(field.scalar, path[path.len() - 1].name.text, value, *pos);
            }
        }
        let fields = fields.into_iter().map(|(value, _)| value).collect();
        Some(Edge { trigger: Trigger::Send(Send { channel, fields, sorted, buffered_only: false }), ..Edge::default() })
    }

    pub(super) fn receive(&mut self, source: &ast::Pattern<'a>, keep: bool) -> Option<Edge> {
        let (pattern, effects) = self.pattern(source)?;
        self.note_channel_use(&pattern.channel, &[Direction::Receive]);
        self.check_field_count(source.channel, &pattern.channel, pattern.fields.len());
        Some(Edge { trigger: Trigger::Receive(Receive { pattern, keep }), effects, ..Edge::default() })
    }

    pub(super) fn poll(&mut self, source: &ast::Pattern<'a>) -> Option<Expr> {
        let (pattern, _) = self.pattern(source)?;
        self.note_channel_use(&pattern.channel, &[Direction::Send, Direction::Receive]);
        Some(Expr::Poll(Box::new(pattern)))
    }

    /// What to match, and the effects that store the other fields.
    fn pattern(&mut self, source: &ast::Pattern<'a>) -> Option<(Pattern, Vec<Effect>)> {
        let mut channel = self.channel(source.channel);
        let (mut fields, mut stores) = (Vec::new(), Vec::new());
        for field in source.fields {
            match *field {
                Field::Equal(value) => fields.push(Some(self.operand(value))),
                Field::Named(path) if bare_name(path) == Some("_") => fields.push(None),
                Field::Named(path @ [first]) if PREDEFINED.contains(&first.name.text) => {
                    let message = format!("`{}` cannot be stored in, so it matches any value here", first.name.text);
                    let help = format!("to match its value, write `eval({})`", first.name.text);
                    self.diagnostics.report(Problem::warning("ignored", path_pos(path), message).help(help));
                    fields.push(None);
                }
                Field::Named(path) if self.symbol(path).is_some() => fields.push(self.symbol(path)),
                Field::Named(path) => {
                    let variables = self.variables_in(path);
                    channel = channel.filter(|_| variables.is_some());
                    for variable in variables.into_iter().flatten() {
                        stores.push(Effect::Assign(variable, Expr::Message(fields.len())));
                        fields.push(None);
                    }
                }
            }
        }
        Some((Pattern { channel: channel?, fields, anywhere: source.anywhere }, stores))
    }

    /// Only a warning, since the variable may be given another channel, and the statement may never run.
    fn check_field_count(&mut self, path: Path<'a>, channel: &Expr, given: usize) -> bool {
        let declared = self.declared_channel(channel).map_or(given, |declared| declared.fields.len());
        if declared != given && !self.is_in_trace {
            let name = path[path.len() - 1].name.text;
            let message =
                format!("the messages of `{name}` have {}, but this one has {given}", count(declared, "field"));
            self.diagnostics.report(Problem::warning("field_count", path_pos(path), message));
        }
        declared == given
    }
}
