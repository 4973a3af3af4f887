//! Declarations of variables. A structure becomes one variable for each leaf field.

use racewalk_model::ir::{Effect, Expr, Format, Ref, Scalar, SiteId, ValueType, VarId, Variable};

use super::names::Meaning;
use super::types::{Initial, Member, Type, widened_bit};
use super::{Lowering, scalar, walk};
use crate::diagnostics::Pos;
use crate::limits;
use crate::syntax::ast::{Declaration, Declarator};

/// What the IR does not keep about a variable.
#[derive(Clone, Copy)]
pub struct Declared {
    /// The type that the user gave, even where more bits are stored.
    pub scalar: Scalar,
    pub is_hidden: bool,
    /// Its initialiser, if that is a constant. An array's length may name such a variable.
    pub constant: Option<i32>,
}

/// The state of splitting one declared variable.
struct Split {
    site: SiteId,
    pos: Pos,
    is_hidden: bool,
    /// A parameter takes its values from `run`, and not from its `typedef`.
    is_parameter: bool,
    name: String,
    dims: Vec<u32>,
    effects: Vec<Effect>,
}

impl<'a> Lowering<'a, '_> {
    /// Declares globals, or locals that get their values when the process is created.
    pub(super) fn declare_at_creation(&mut self, declaration: &Declaration<'a>) {
        for declarator in declaration.variables {
            let site = self.made_up_site(declarator.excerpt);
            if let Some((_, _, effects)) = self.declare(declaration, declarator, site, false) {
                self.add_setup(site, effects);
            }
        }
    }

    /// Declares a local after the first statement. Gives the effects of the step that this is, if it is one.
    pub(super) fn declare_midway(
        &mut self,
        declaration: &Declaration<'a>,
        declarator: &Declarator<'a>,
        site: SiteId,
    ) -> Option<Vec<Effect>> {
        let Some((var, member, effects)) = self.declare(declaration, declarator, site, false) else {
            return Some(Vec::new());
        };
        match (&member.shape.element, member.initial) {
            // SPIN takes a step here, but gives a structure its values only once.
            (Type::Structure(_), _) => {
                self.add_setup(site, effects);
                Some(Vec::new())
            }
            (_, Some(Initial::Channel(_))) => None,
            _ if effects.is_empty() => Some(vec![self.fill(var, Expr::Const(0))]),
            _ => Some(effects),
        }
    }

    pub(super) fn declare_parameters(&mut self, declaration: &Declaration<'a>) -> Vec<VarId> {
        let first = self.model.variables.len();
        for declarator in declaration.variables {
            let (site, before) = (self.made_up_site(declarator.excerpt), self.model.variables.len());
            self.declare(declaration, declarator, site, true);
            if declarator.initializer.is_some() {
                self.error("type", declarator.name.pos, "a parameter takes its value from `run`, not from `=`");
            } else if self.model.variables[before..].iter().any(|leaf| !leaf.dims.is_empty()) {
                self.error(
                    "type",
                    declarator.name.pos,
                    "a parameter cannot be an array, or a structure that holds one",
                );
            }
        }
        (first as u32..self.model.variables.len() as u32).map(VarId).collect()
    }

    pub(super) fn add_setup(&mut self, site: SiteId, effects: Vec<Effect>) {
        let setup = match self.owner {
            Some(owner) => &mut self.model.proc_types[owner.index()].setup,
            None => &mut self.model.setup,
        };
        let changes_nothing =
            |effect: &Effect| matches!(effect, Effect::Assign(_, Expr::Const(0)) | Effect::Fill(_, Expr::Const(0)));
        // A list starts with a fill, which a later 0 must overwrite.
        let is_list = effects.len() > 1;
        setup.extend(
            effects.into_iter().filter(|effect| is_list || !changes_nothing(effect)).map(|effect| (site, effect)),
        );
    }

    pub(super) fn internal_variable(&mut self, name: &str, scalar: Scalar, site: SiteId) -> VarId {
        let ty = ValueType { scalar, format: Format::Number };
        let variable = Variable {
            name: name.to_owned(),
            dims: Vec::new(),
            ty,
            owner: self.owner,
            channel: None,
            internal: true,
            site,
        };
        self.add_variable(variable, Declared { scalar, is_hidden: false, constant: None })
    }

    pub(super) fn fill(&self, var: VarId, value: Expr) -> Effect {
        if self.model[var].dims.is_empty() { Effect::Assign(scalar(var), value) } else { Effect::Fill(var, value) }
    }

    fn add_variable(&mut self, variable: Variable, declared: Declared) -> VarId {
        self.model.variables.push(variable);
        self.declared.push(declared);
        VarId(self.declared.len() as u32 - 1)
    }

    /// Gives the first leaf, and the effects that give the leaves their first values.
    fn declare(
        &mut self,
        declaration: &Declaration<'a>,
        declarator: &Declarator<'a>,
        site: SiteId,
        is_parameter: bool,
    ) -> Option<(VarId, Member<'a>, Vec<Effect>)> {
        let (name, first) = (declarator.name, VarId(self.declared.len() as u32));
        let mut split = Split {
            site,
            pos: name.pos,
            is_hidden: declaration.is_hidden && self.owner.is_none(),
            is_parameter,
            name: String::new(),
            dims: Vec::new(),
            effects: Vec::new(),
        };
        let member = self.member(declaration.ty, declarator).and_then(|member| {
            let (used, what) = match self.owner {
                Some(_) => (&mut self.local_bytes, "the variables and channels of one process"),
                None => (&mut self.global_bytes, "the global variables and channels"),
            };
            if member.bytes() > limits::STATE_BYTES - *used {
                self.too_large(name, what);
                return None;
            }
            *used += member.bytes();
            self.split(&member, &mut split).map(|()| member)
        });
        let meaning = member.as_ref().map(|member| Meaning::Variable { first, shape: member.shape.clone() });
        self.bind(name, meaning.unwrap_or(Meaning::Faulty));
        Some((first, member?, split.effects))
    }

    fn split(&mut self, member: &Member<'a>, split: &mut Split) -> Option<()> {
        let (outer_name, outer_dims) = (split.name.len(), split.dims.len());
        split.name += member.name;
        if let Some(length) = member.shape.length {
            split.name += "[]";
            split.dims.push(length);
        }
        match &member.shape.element {
            Type::Value(ty) => self.leaf(member, *ty, split)?,
            Type::Structure(structure) => {
                split.name.push('.');
                structure.fields.iter().try_for_each(|field| self.split(field, split))?;
            }
        }
        split.name.truncate(outer_name);
        split.dims.truncate(outer_dims);
        Some(())
    }

    fn leaf(&mut self, member: &Member<'a>, ty: ValueType, split: &mut Split) -> Option<()> {
        self.charge(4 + split.name.len() / 16, split.pos)?;
        let initial = member.initial.as_ref().filter(|_| !split.is_parameter);
        let variable = Variable {
            name: split.name.clone(),
            dims: split.dims.clone(),
            ty: if member.shape.length.is_some() { widened_bit(ty) } else { ty },
            owner: self.owner,
            channel: if let Some(Initial::Channel(channel)) = initial { Some(channel.clone()) } else { None },
            internal: false,
            site: split.site,
        };
        let constant = if let Some(&Initial::Value(Expr::Const(value))) = initial { Some(value) } else { None };
        let var = self.add_variable(variable, Declared { scalar: ty.scalar, is_hidden: split.is_hidden, constant });
        match initial {
            Some(Initial::Value(value)) => {
                self.charge(walk::size(value), split.pos)?;
                split.effects.push(self.fill(var, value.clone()));
            }
            Some(Initial::List(values)) => self.initial_list(var, values, split)?,
            Some(Initial::Channel(channel)) => self.charge(channel.fields.len(), split.pos)?,
            None => {}
        }
        Some(())
    }

    /// The list is for the innermost dimension, and is repeated for each element of the arrays around it.
    fn initial_list(&mut self, var: VarId, values: &[i32], split: &mut Split) -> Option<()> {
        let (&last, values) = values.split_last()?;
        let outer = &split.dims[..split.dims.len() - 1];
        let repeats: u32 = outer.iter().product();
        self.charge(repeats as usize * values.len() * (split.dims.len() + 2), split.pos)?;
        split.effects.push(Effect::Fill(var, Expr::Const(last)));
        for (repeat, (index, &value)) in (0..repeats).flat_map(|r| values.iter().enumerate().map(move |v| (r, v))) {
            let mut indexes = vec![Expr::Const(index as i32)];
            let mut rest = repeat;
            for length in outer.iter().rev() {
                indexes.insert(0, Expr::Const((rest % length) as i32));
                rest /= length;
            }
            split.effects.push(Effect::Assign(Ref { var, indexes }, Expr::Const(value)));
        }
        Some(())
    }
}
