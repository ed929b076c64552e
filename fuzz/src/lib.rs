//! What the fuzz targets share.

use std::sync::{Arc, LazyLock};

use lapidary::Toolbox;
use lapidary::ir::{Diagnostic, Module, Registry, STACK_SIZE, verify_module};
use rayon::{ThreadPool, ThreadPoolBuilder};

pub static REGISTRY: LazyLock<Arc<Registry>> =
    LazyLock::new(|| Toolbox::standard().registry.into());

/// Runs `work` with the stack that the readers are promised.
pub fn with_deep_stack(work: impl FnOnce() + Send) {
    static POOL: LazyLock<ThreadPool> = LazyLock::new(|| {
        ThreadPoolBuilder::new().num_threads(1).stack_size(STACK_SIZE).build().unwrap()
    });
    POOL.install(work);
}

/// Text is either refused with a diagnostic, or written as text that is accepted in turn.
pub fn round_trip(
    text: &[u8],
    read: fn(&[u8], Arc<Registry>) -> Result<Module, Diagnostic>,
    write: fn(&Module) -> Option<Vec<u8>>,
) {
    let accept = |text: &[u8]| {
        let module = read(text, REGISTRY.clone());
        let verified = module.and_then(|module| verify_module(&module).map(|()| module));
        verified.map_err(|fault| fault.render("input", text))
    };
    with_deep_stack(|| {
        if let Some(written) = accept(text).ok().as_ref().and_then(write)
            && let Err(fault) = accept(&written)
        {
            panic!("our own output is refused\n{fault}");
        }
    });
}
