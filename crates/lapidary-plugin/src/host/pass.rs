//! A pass of a plugin, as the pass manager sees it.

use std::ffi::c_void;
use std::sync::{Mutex, MutexGuard, PoisonError};

use lapidary_ir::{Body, Diagnostic, verify_body};
use lapidary_pass::{
    Declared, OptionText, Pass, PassContext, PassError, PassInfo, PassResult, PipelineError, Role,
    Statistic,
};

use super::api::API;
use super::call::Call;
use crate::abi;

/// What a plugin's `configure` made. Only the plugin looks behind it.
#[derive(Clone, Copy)]
struct State(*mut c_void);

// SAFETY: it is handed to one pass at a time, unless the pass declares that it can share it.
unsafe impl Send for State {}
// SAFETY: as above.
unsafe impl Sync for State {}

/// A function pass of a loaded plugin.
#[derive(Clone, Copy)]
pub struct LoadedPass {
    info: &'static PassInfo,
    extension_point: Option<&'static str>,
    flags: u32,
    run: abi::Run,
    state: State,
}

/// Keeps other threads out of all the code that is not thread-safe: plugins may share libraries.
pub(super) fn one_at_a_time() -> MutexGuard<'static, ()> {
    static LOCK: Mutex<()> = Mutex::new(());
    LOCK.lock().unwrap_or_else(PoisonError::into_inner)
}

impl LoadedPass {
    /// # Safety
    /// The pointers of `pass` are as the header asks.
    pub(super) unsafe fn read(pass: &abi::Pass) -> Result<Self, String> {
        // SAFETY: the caller's promise.
        let text = |text| unsafe { abi::string(text) };
        // SAFETY: the caller's promise.
        let statistics = unsafe { abi::items(pass.statistics, pass.statistic_count) }.iter();
        let statistics = statistics.map(|&name| Statistic(text(name).unwrap_or_default().leak()));
        let name = super::checked_name(text(pass.name), "a pass")?;
        let run = pass.run.ok_or_else(|| format!("its pass '{name}' has no function to run"))?;
        // A later Lapidary may give the other bits a meaning.
        if pass.flags & !(abi::THREAD_SAFE | abi::REQUIRED) != 0 {
            return Err(format!("its pass '{name}' has a flag that this Lapidary does not know"));
        }
        let mut info =
            PassInfo::new(name.leak(), text(pass.description).unwrap_or_default().leak());
        info.statistics = Vec::from_iter(statistics).leak();
        let info = Box::leak(Box::new(info));
        let extension_point = text(pass.extension_point).map(|point| &*point.leak());
        Ok(Self {
            info,
            extension_point,
            flags: pass.flags,
            run,
            state: State(std::ptr::null_mut()),
        })
    }

    pub(super) fn with_state(self, state: *mut c_void) -> Self {
        Self { state: State(state), ..self }
    }

    /// Its name in pipeline text.
    pub fn name(&self) -> &'static str {
        self.info.name
    }

    /// Where the standard pipelines should run it.
    pub fn extension_point(&self) -> Option<&'static str> {
        self.extension_point
    }

    /// Whether it may run on several functions at once. If not, threads take turns; only with one
    /// thread is their order the same in every run.
    pub fn is_thread_safe(&self) -> bool {
        self.flags & abi::THREAD_SAFE != 0
    }
}

impl Declared for LoadedPass {
    fn info(&self) -> &'static PassInfo {
        self.info
    }

    fn set_option(&mut self, _: usize, _: &OptionText<'_>) -> Result<(), PipelineError> {
        Ok(())
    }

    fn option_values(&self) -> Vec<String> {
        Vec::new()
    }
}

impl Pass for LoadedPass {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        let before = body.stamp();
        Call::new(body, cx, self.info.statistics).during(|| {
            let _alone = (!self.is_thread_safe()).then(one_at_a_time);
            // SAFETY: these are the table and the state that the plugin expects.
            unsafe { (self.run)(&API, self.state.0) }
        })?;
        if body.stamp() == before {
            return Ok(());
        }
        // Later passes rely on valid IR, and would get the blame.
        verify_body(body, cx.symbols(), cx.function()).map_err(|fault| {
            PassError::fault(Diagnostic {
                message: format!("it left invalid IR: {fault}"),
                ..fault
            })
        })
    }

    fn role(&self) -> Role {
        if self.flags & abi::REQUIRED == 0 { Role::Optimization } else { Role::Required }
    }
}
