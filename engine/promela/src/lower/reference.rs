//! References to variables, their elements and their fields.

use racewalk_model::ir::{ChannelType, Expr, Format, Ref, ValueType, VarId};

use super::Lowering;
use super::names::{Meaning, PREDEFINED};
use super::types::{Shape, Type};
use crate::diagnostics::{Pos, Problem};
use crate::syntax::ast::{Name, Path, Segment};

/// What a path names: a value, a structure, or a whole array of either.
pub struct Part<'a> {
    /// For anything but a value, this is the first leaf, without the indexes inside.
    pub start: Ref,
    pub shape: Shape<'a>,
    pub name: Name<'a>,
}

impl<'a> Lowering<'a, '_> {
    pub(super) fn part(&mut self, path: Path<'a>) -> Option<Part<'a>> {
        let name = path[0].name;
        if PREDEFINED.contains(&name.text) {
            return self.refuse("type", name.pos, format!("`{}` is predefined, and cannot be used here", name.text));
        }
        let meaning = self.look_up(name);
        self.part_of(meaning, path)
    }

    /// Follows a path whose first name has this meaning.
    pub(super) fn part_of(&mut self, meaning: Meaning<'a>, path: Path<'a>) -> Option<Part<'a>> {
        let name = path[0].name;
        let mut part = match meaning {
            Meaning::Variable { first, shape } => Part { start: Ref { var: first, indexes: Vec::new() }, shape, name },
            Meaning::Symbol { .. } => {
                return self.refuse("type", name.pos, format!("`{}` is an `mtype` name, not a variable", name.text));
            }
            Meaning::Faulty => return None,
        };
        self.take_element(&mut part, &path[0]);
        for segment in &path[1..] {
            self.take_field(&mut part, segment.name)?;
            self.take_element(&mut part, segment);
        }
        Some(part)
    }

    fn take_element(&mut self, part: &mut Part<'a>, segment: &Segment<'a>) {
        let Some(index) = segment.index else { return };
        let (name, value) = (segment.name, self.operand(index));
        match (part.shape.length.take(), &value) {
            (Some(_), _) => part.start.indexes.push(value),
            (None, Expr::Const(0)) => {
                let message = format!("`{}` is not an array, so the index is ignored", name.text);
                self.diagnostics.report(Problem::warning("ignored", name.pos, message));
            }
            (None, _) => self.error("type", name.pos, format!("`{}` is not an array", name.text)),
        }
    }

    fn take_field(&mut self, part: &mut Part<'a>, field: Name<'a>) -> Option<()> {
        self.require_element(part)?;
        let Type::Structure(structure) = part.shape.element.clone() else {
            return self.refuse(
                "type",
                field.pos,
                format!("`{}` is not a structure, so it has no fields", part.name.text),
            );
        };
        let Some(&(position, leaves_before)) = structure.by_name.get(field.text) else {
            let problem = Problem::error(
                "unknown_field",
                field.pos,
                format!("`{}` has no field `{}`", structure.name, field.text),
            );
            return self.diagnostics.fail_misspelt(problem, field.text, structure.by_name.keys().copied());
        };
        part.start.var.0 += leaves_before;
        (part.shape, part.name) = (structure.fields[position].shape.clone(), field);
        Some(())
    }

    fn require_element(&mut self, part: &Part<'a>) -> Option<()> {
        if part.shape.length.is_none() {
            return Some(());
        }
        let name = part.name.text;
        let problem = Problem::error("type", part.name.pos, format!("`{name}` is an array, and needs an index"));
        self.diagnostics.fail(problem.help(format!("write `{name}[0]` for its first element")))
    }

    pub(super) fn single_value(&mut self, part: Part<'a>) -> Option<(Ref, ValueType)> {
        self.require_element(&part)?;
        match &part.shape.element {
            Type::Value(ty) => Some((part.start, *ty)),
            Type::Structure(structure) => {
                let name = part.name.text;
                let problem =
                    Problem::error("type", part.name.pos, format!("`{name}` is a structure, not a single value"));
                self.diagnostics
                    .fail(problem.help(format!("name a field, as in `{name}.{}`", structure.fields[0].name)))
            }
        }
    }

    pub(super) fn variable(&mut self, path: Path<'a>) -> Option<Ref> {
        let part = self.part(path)?;
        self.single_value(part).map(|(variable, _)| variable)
    }

    /// The values of a structure in order, or the one value of anything else.
    pub(super) fn values_of(&mut self, part: &Part<'a>) -> Option<Vec<Ref>> {
        self.require_element(part)?;
        let Ref { var: VarId(first), indexes: outer } = &part.start;
        let index_size = outer.iter().map(super::walk::size).sum::<usize>();
        self.charge(part.shape.element.cost().saturating_mul(1 + index_size), part.name.pos)?;
        let mut values = Vec::new();
        part.shape.element.each_value(&mut |leaf, inner, _| {
            let indexes = outer.iter().cloned().chain(inner.iter().map(|&index| Expr::Const(index as i32))).collect();
            values.push(Ref { var: VarId(first + leaf), indexes });
        });
        Some(values)
    }

    /// The number of the channel that a path names.
    pub(super) fn channel(&mut self, path: Path<'a>) -> Option<Expr> {
        let part = self.part(path)?;
        let name = part.name;
        match self.single_value(part)? {
            (variable, ValueType { format: Format::Channel, .. }) => Some(Expr::Load(variable)),
            _ => self.refuse("type", name.pos, format!("`{}` is not a channel", name.text)),
        }
    }

    /// The type of the channel that a variable was declared with. It may since have been given another.
    pub(super) fn declared_channel(&self, channel: &Expr) -> Option<&ChannelType> {
        let Expr::Load(variable) = channel else { return None };
        self.model[variable.var].channel.as_ref()
    }
}

pub fn path_pos(path: Path<'_>) -> Pos {
    path[0].name.pos
}

/// The name, if the path is nothing more.
pub fn bare_name<'a>(path: Path<'a>) -> Option<&'a str> {
    if let [Segment { name, index: None }] = path { Some(name.text) } else { None }
}
