//! Cranelift, and the memory that holds generated code.

#![expect(unsafe_code, reason = "it turns bytes into functions")]

use std::error::Error;
use std::sync::Mutex;

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::Function;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Module};
use rayon::prelude::*;

use crate::runtime::Code;

/// A failure of Cranelift or of the system, which no model should cause.
pub type MachineError = Box<dyn Error + Send + Sync>;

/// A function that is too small to be worth another thread's waking up shares a task with its neighbours.
const FUNCTIONS_PER_TASK: usize = 3;

/// Owns generated code, which ends with it.
pub struct Machine {
    pub isa: OwnedTargetIsa,
    /// The mutex is never contended: it only makes the module `Sync`.
    module: Mutex<Option<JITModule>>,
    functions: Vec<FuncId>,
}

impl Machine {
    pub fn new() -> Result<Self, MachineError> {
        let mut flags = settings::builder();
        // The functions are too small for the optimiser to gain anything, and it would add half to the compile time.
        flags.set("opt_level", "none")?;
        flags.set("unwind_info", "false")?;
        flags.set("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" })?;
        let isa = cranelift_native::builder()?.finish(settings::Flags::new(flags))?;
        let module = JITModule::new(JITBuilder::with_isa(isa.clone(), cranelift_module::default_libcall_names()));
        Ok(Self { isa, module: Mutex::new(Some(module)), functions: Vec::new() })
    }

    /// Compiles functions, in parallel. They have the signature of [`Code`] and refer to nothing by name.
    pub fn add(&mut self, functions: Vec<Function>) -> Result<(), MachineError> {
        let isa = &*self.isa;
        let compile = |context: &mut cranelift_codegen::Context, function: Function| {
            context.clear();
            context.func = function;
            let signature = context.func.signature.clone();
            let code = context.compile(isa, &mut ControlPlane::default()).map_err(|error| error.inner)?;
            Ok((signature, code.buffer.alignment, code.code_buffer().to_vec()))
        };
        let tasks = functions.into_par_iter().with_min_len(FUNCTIONS_PER_TASK);
        let compiled =
            tasks.map_init(cranelift_codegen::Context::new, compile).collect::<Result<Vec<_>, MachineError>>()?;
        for (signature, alignment, bytes) in compiled {
            let id = self.module().declare_anonymous_function(&signature)?;
            self.module().define_function_bytes(id, u64::from(alignment), &bytes, &[])?;
            self.functions.push(id);
        }
        Ok(())
    }

    /// Makes the code runnable, and gives the functions in the order in which they were added.
    pub fn finish(&mut self) -> Result<Vec<Code>, MachineError> {
        self.module().finalize_definitions()?;
        let ids = std::mem::take(&mut self.functions);
        let addresses = ids.into_iter().map(|id| self.module().get_finalized_function(id));
        // SAFETY: `add` is given only functions with this signature, in the platform's C convention. A `Code` is
        // unsafe to call, and its callers rely on this machine being alive.
        Ok(addresses.map(|address| unsafe { std::mem::transmute::<*const u8, Code>(address) }).collect())
    }

    fn module(&mut self) -> &mut JITModule {
        self.module.get_mut().ok().and_then(Option::as_mut).expect("the module is there until the machine is dropped")
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        if let Some(module) = self.module.get_mut().ok().and_then(Option::take) {
            // SAFETY: code runs only through a borrow of a `Program`, which keeps its machine alive.
            unsafe { module.free_memory() };
        }
    }
}
