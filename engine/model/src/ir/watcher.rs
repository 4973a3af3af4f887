//! An automaton that runs beside a model, in order to check a property of it.

use super::{
    Expr, Format, Location, MAX_PROCESSES, Model, ProcType, ProcTypeId, Scalar, SiteId, ValueType, VarId, Variable,
};

/// What stands for the watcher where a pid is needed. No process has it.
pub const WATCHER: usize = MAX_PROCESSES;

/// It takes edges as a process does, but it is not on the stack, has no locals and no rivals, and never ends.
///
/// It tries its edges in every state, before any process. For it, [`Expr::Timeout`] is true if no
/// process has an executable edge otherwise, but not inside [`Expr::Enabled`]. Its errors belong to the state, as
/// [`Fault::Watcher`](crate::space::Fault::Watcher).
#[derive(Clone, Debug)]
pub struct Watcher {
    /// Its automaton. No process has this type.
    pub proc_type: ProcTypeId,
    /// The global that holds its location.
    pub location: VarId,
    /// `None` if it only looks for errors, and has no executable edge.
    pub following: Option<Following>,
}

/// The rules for a watcher that follows runs. Each step is then a move of the watcher and a step of a process, so a
/// run that the watcher cannot follow is dropped. No state is an invalid end.
///
/// It **accepts** a run on which it stays in one zone for ever, and passes accepting locations again and again.
#[derive(Clone, Debug, Default)]
pub struct Following {
    /// For each location, the zone that it is in, if any.
    pub zones: Vec<Option<u32>>,
    /// Where no process has an executable edge, the watcher's move is a step by itself.
    pub repeats_end: bool,
    /// It may tell a run from one in which a state is repeated.
    pub counts_steps: bool,
    /// It accepts only weakly fair runs: those on which no process has a step of its own in every state from some
    /// point on, and yet takes part in none.
    pub fair: bool,
}

impl Model {
    /// This model with a watcher, and without its claims. Its variables and process types keep their ids.
    pub fn watched(&self, locations: Vec<Location>, following: Option<Following>) -> Self {
        let mut model = Self { claims: Vec::new(), ..self.clone() };
        let (proc_type, location) = (ProcTypeId(model.proc_types.len() as u32), VarId(model.variables.len() as u32));
        model.variables.push(Variable {
            name: "claim".to_owned(),
            dims: Vec::new(),
            ty: ValueType { scalar: Scalar::with_values(locations.len()), format: Format::Number },
            owner: None,
            channel: None,
            internal: true,
            site: SiteId::default(),
        });
        model.proc_types.push(ProcType { name: "claim".to_owned(), locations, ..ProcType::default() });
        Self { watcher: Some(Watcher { proc_type, location, following }), ..model }
    }

    /// The rules of the watcher, if there is one that follows runs.
    pub fn following(&self) -> Option<&Following> {
        self.watcher.as_ref()?.following.as_ref()
    }

    /// Whether a process ever evaluates an expression that passes a test.
    pub fn processes_evaluate(&self, test: impl Fn(&Expr) -> bool) -> bool {
        // The watcher's type is the last.
        let of_processes = &self.proc_types[..self.proc_types.len() - usize::from(self.watcher.is_some())];
        of_processes.iter().flat_map(ProcType::expressions).any(|expr| expr.contains(&test))
    }

    /// Whether the watcher ever evaluates an expression that passes a test.
    pub fn watcher_evaluates(&self, test: impl Fn(&Expr) -> bool) -> bool {
        let mut expressions = self.watcher.iter().flat_map(|watcher| self[watcher.proc_type].expressions());
        expressions.any(|expr| expr.contains(&test))
    }
}
