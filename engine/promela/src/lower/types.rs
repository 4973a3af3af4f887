//! Types, and the declarations that make new ones.

use std::collections::HashMap;
use std::rc::Rc;

use racewalk_model::ir::{ChannelType, Expr, Format, Scalar, ValueType};

use super::Lowering;
use super::names::Meaning;
use crate::diagnostics::Problem;
use crate::limits;
use crate::syntax::ast::{Declaration, Declarator, Initializer, Name, TypeName};

#[derive(Clone)]
pub enum Type<'a> {
    Value(ValueType),
    Structure(Rc<Structure<'a>>),
}

/// What a variable or a field holds.
#[derive(Clone)]
pub struct Shape<'a> {
    pub element: Type<'a>,
    pub length: Option<u32>,
}

pub struct Structure<'a> {
    pub name: &'a str,
    pub fields: Vec<Member<'a>>,
    /// The position of each field, and how many leaves come before it.
    pub by_name: HashMap<&'a str, (usize, u32)>,
    leaves: u32,
    bytes: u64,
    depth: usize,
}

/// A declared variable or field.
pub struct Member<'a> {
    pub name: &'a str,
    pub shape: Shape<'a>,
    pub initial: Option<Initial>,
}

pub enum Initial {
    Value(Expr),
    /// The last value goes in all remaining elements.
    List(Vec<i32>),
    Channel(ChannelType),
}

impl Member<'_> {
    /// With the channels that it owns.
    pub fn bytes(&self) -> u64 {
        let channel_bytes = match &self.initial {
            Some(Initial::Channel(channel)) => {
                let message: usize = channel.fields.iter().map(|field| field.scalar.bytes()).sum();
                u64::from(channel.capacity.max(1)) * message as u64
            }
            _ => 0,
        };
        let element = match &self.shape.element {
            Type::Value(value) => value.scalar.bytes() as u64,
            Type::Structure(structure) => structure.bytes,
        };
        (element + channel_bytes).saturating_mul(self.shape.length.unwrap_or(1).into())
    }
}

impl Type<'_> {
    /// Calls `visit` for each value in it, in the order in which they travel in a message. It is given the leaf's
    /// distance from the first leaf, the indexes of the arrays on the way, and its type.
    pub fn each_value(&self, visit: &mut impl FnMut(u32, &[u32], ValueType)) {
        self.each_value_from(0, &mut Vec::new(), visit);
    }

    fn each_value_from(&self, leaf: u32, indexes: &mut Vec<u32>, visit: &mut impl FnMut(u32, &[u32], ValueType)) {
        let structure = match self {
            Self::Value(value) => return visit(leaf, indexes, *value),
            Self::Structure(structure) => structure,
        };
        let mut leaf = leaf;
        for Member { shape, .. } in &structure.fields {
            for index in 0..shape.length.unwrap_or(1) {
                let outer = indexes.len();
                indexes.extend(shape.length.map(|_| index));
                shape.element.each_value_from(leaf, indexes, visit);
                indexes.truncate(outer);
            }
            leaf += shape.element.leaves();
        }
    }

    pub fn leaves(&self) -> u32 {
        self.structure().map_or(1, |structure| structure.leaves)
    }

    /// A bound on the IR that stands for all its values.
    pub fn cost(&self) -> usize {
        self.structure().map_or(1, |structure| structure.bytes as usize * (structure.depth + 1))
    }

    fn structure(&self) -> Option<&Structure<'_>> {
        match self {
            Self::Value(_) => None,
            Self::Structure(structure) => Some(structure),
        }
    }
}

/// SPIN keeps a bit that is in an array, or alone in a message, as a whole byte.
pub fn widened_bit(value: ValueType) -> ValueType {
    if value.scalar == Scalar::Unsigned(1) { ValueType { scalar: Scalar::Unsigned(8), ..value } } else { value }
}

impl<'a> Lowering<'a, '_> {
    pub(super) fn declare_mtype_names(&mut self, set: Option<Name<'a>>, names: &[Name<'a>]) {
        let unused = self.model.symbols.len() as u32;
        let set = set.map_or(0, |set| *self.names.mtype_sets.entry(set.text).or_insert(unused));
        if set == unused {
            self.model.symbols.push(Vec::new());
        }
        let symbols = &mut self.model.symbols[set as usize];
        symbols.extend(names.iter().rev().map(|name| name.text.to_owned()));
        let highest = symbols.len();
        if highest > limits::MTYPE_NAMES {
            let message = format!("an `mtype` can have at most {} names", limits::MTYPE_NAMES);
            self.diagnostics.report(Problem::limit(names[0].pos, message));
        }
        for (&name, value) in names.iter().zip((0..=highest as i32).rev()) {
            self.bind(name, Meaning::Symbol { set, value });
        }
    }

    pub(super) fn declare_structure(&mut self, name: Name<'a>, declarations: &[Declaration<'a>]) {
        let mut structure =
            Structure { name: name.text, fields: Vec::new(), by_name: HashMap::new(), leaves: 0, bytes: 0, depth: 1 };
        let mut is_sound = true;
        for (declaration, field) in declarations.iter().flat_map(|all| all.variables.iter().map(move |one| (all, one)))
        {
            let Some(member) = self.member(declaration.ty, field) else {
                is_sound = false;
                continue;
            };
            if structure.by_name.insert(member.name, (structure.fields.len(), structure.leaves)).is_some() {
                self.error("redeclared", field.name.pos, format!("`{}` has two fields `{}`", name.text, member.name));
            }
            structure.bytes = structure.bytes.saturating_add(member.bytes());
            structure.leaves = structure.leaves.saturating_add(member.shape.element.leaves());
            structure.depth = structure.depth.max(member.shape.element.structure().map_or(0, |inner| inner.depth) + 1);
            structure.fields.push(member);
        }
        if structure.depth > limits::STRUCTURE_DEPTH {
            let message = format!("structures are nested more than {} deep", limits::STRUCTURE_DEPTH);
            self.diagnostics.report(Problem::limit(name.pos, message));
        } else if structure.bytes > limits::STATE_BYTES {
            self.too_large(name, "a structure");
        } else if let Some(&(_, earlier)) = self.names.structures.get(name.text) {
            self.redeclared(name, earlier);
        } else if is_sound {
            self.names.structures.insert(name.text, (Rc::new(structure), name.pos));
        }
    }

    pub(super) fn too_large(&mut self, name: Name<'_>, what: &str) {
        let message =
            format!("`{}` is too large: {what} can take at most {} MiB", name.text, limits::STATE_BYTES >> 20);
        self.diagnostics.report(Problem::limit(name.pos, message));
    }

    pub(super) fn member(&mut self, ty: TypeName<'a>, declarator: &Declarator<'a>) -> Option<Member<'a>> {
        let name = declarator.name;
        let element = match (ty.name.text, declarator.width) {
            ("unsigned", Some(_)) if declarator.length.is_some() => {
                return self.refuse("type", name.pos, "an `unsigned` cannot be an array");
            }
            ("unsigned", Some(width)) => {
                let bits = self.constant_in(width, 1..=31, "the width of an `unsigned`")?;
                Type::Value(ValueType { scalar: Scalar::Unsigned(bits as u8), format: Format::Number })
            }
            (_, Some(width)) => return self.refuse("type", width.pos, "only an `unsigned` has a width"),
            (_, None) => self.named_type(ty)?,
        };
        let length = match declarator.length {
            Some(length) => Some(self.constant_in(length, 1..=i32::MAX, "the length of an array")? as u32),
            None => None,
        };
        let shape = Shape { element, length };
        let initial = declarator.initializer.and_then(|initializer| self.initial(name, &shape, initializer));
        Some(Member { name: name.text, shape, initial })
    }

    fn named_type(&mut self, ty: TypeName<'a>) -> Option<Type<'a>> {
        let (scalar, format) = match (ty.name.text, ty.set) {
            ("bit", _) => (Scalar::Unsigned(1), Format::Number),
            ("bool", _) => (Scalar::Unsigned(1), Format::Bool),
            ("byte" | "pid", _) => (Scalar::Unsigned(8), Format::Number),
            ("short", _) => (Scalar::Short, Format::Number),
            ("int", _) => (Scalar::Int, Format::Number),
            ("chan", _) => (Scalar::Unsigned(8), Format::Channel),
            ("mtype", None) => (Scalar::Unsigned(8), Format::Symbol(0)),
            ("mtype", Some(set)) => {
                let number = self.names.mtype_sets.get(set.text).copied().or_else(|| {
                    let message = format!("there is no `mtype:{}` so far, so this is a plain `mtype`", set.text);
                    let problem = Problem::warning("ignored", set.pos, message);
                    self.diagnostics.fail_misspelt(problem, set.text, self.names.mtype_sets.keys().copied())
                });
                (Scalar::Unsigned(8), Format::Symbol(number.unwrap_or(0)))
            }
            ("unsigned", _) => {
                let problem = Problem::error("type", ty.name.pos, "`unsigned` needs a width");
                return self
                    .diagnostics
                    .fail(problem.help("write `unsigned x : 3`; in a message, use `byte`, `short` or `int`"));
            }
            // The parser knows the name, so if it is missing here, its fault has been reported.
            (name, _) => {
                return self.names.structures.get(name).map(|(structure, _)| Type::Structure(Rc::clone(structure)));
            }
        };
        Some(Type::Value(ValueType { scalar, format }))
    }

    fn initial(&mut self, name: Name<'a>, shape: &Shape<'a>, initializer: Initializer<'a>) -> Option<Initial> {
        let Type::Value(ty) = shape.element else {
            let message = "a structure takes its first values from its `typedef`, so this value is ignored";
            return self.diagnostics.fail(Problem::warning("ignored", name.pos, message));
        };
        let stored = if shape.length.is_some() { widened_bit(ty) } else { ty };
        match (initializer, shape.length) {
            (Initializer::Value(value), _) => Some(Initial::Value(self.value_for(stored.scalar, name.text, value))),
            (Initializer::List(_), None) => {
                self.refuse("type", name.pos, format!("`{}` is not an array, so it takes one value", name.text))
            }
            (Initializer::List(values), Some(length)) => {
                if let Some(extra) = values.get(length as usize) {
                    let message = format!("`{}` has no element for this value, which is ignored", name.text);
                    self.diagnostics.report(Problem::warning("ignored", extra.pos, message));
                }
                let constants = values.iter().take(length as usize).map(|value| {
                    let constant = self.constant_in(value, i32::MIN..=i32::MAX, "a value in a list")?;
                    self.warn_of_truncation(stored.scalar, name.text, &Expr::Const(constant), value.pos);
                    Some(constant)
                });
                constants.collect::<Option<_>>().map(Initial::List)
            }
            (Initializer::Channel { .. }, _) if ty.format != Format::Channel => {
                self.refuse("type", name.pos, format!("`{}` must be a `chan` to be given a channel", name.text))
            }
            (Initializer::Channel { capacity, fields }, _) => {
                let capacity = self.constant_in(capacity, 0..=limits::CHANNEL_CAPACITY, "the capacity of a channel")?;
                Some(Initial::Channel(ChannelType { capacity: capacity as u32, fields: self.message_type(fields)? }))
            }
        }
    }

    fn message_type(&mut self, names: &[TypeName<'a>]) -> Option<Vec<ValueType>> {
        let mut fields = Vec::new();
        for &name in names {
            let ty = self.named_type(name)?;
            self.charge(ty.cost(), name.name.pos)?;
            ty.each_value(&mut |_, _, value| fields.push(value));
        }
        if let [only] = fields.as_mut_slice() {
            *only = widened_bit(*only);
        }
        Some(fields)
    }
}
