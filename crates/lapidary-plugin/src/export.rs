//! Declaring a plugin in Rust.

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;

use crate::Function;
use crate::abi::{self, Text, c_string, panic_message};

/// A plugin, as the state that its passes share. Hand it to [`export!`](crate::export).
pub trait Plugin: Sized + Send + Sync + 'static {
    /// What `-X name:argument` calls it.
    const NAME: &'static str;

    /// Its passes: at most 32.
    const PASSES: &'static [Pass<Self>];

    /// Takes those arguments, or says what is wrong with them.
    fn new(arguments: &[&str]) -> Result<Self, String>;
}

/// A function pass of the plugin `P`.
///
/// ```
/// use lapidary_plugin::{Function, Pass};
///
/// struct Census;
///
/// const COUNT: Pass<Census> = Pass::new("count-ops", "Counts ops.", count)
///     .thread_safe()
///     .at("end")
///     .counting(&["Ops seen"]);
///
/// fn count(_: &Census, function: Function<'_>) {
///     function.count(0, function.ops().len() as u64);
/// }
/// ```
pub struct Pass<P> {
    name: &'static str,
    description: &'static str,
    extension_point: Option<&'static str>,
    statistics: &'static [&'static str],
    flags: u32,
    run: fn(&P, Function<'_>),
}

impl<P> Pass<P> {
    /// A pass that runs on one function at a time, where pipeline text names it.
    pub const fn new(
        name: &'static str,
        description: &'static str,
        run: fn(&P, Function<'_>),
    ) -> Self {
        Self { name, description, extension_point: None, statistics: &[], flags: 0, run }
    }

    /// Lets it run on several functions at once. What it does to one may not depend on their order.
    pub const fn thread_safe(self) -> Self {
        Self { flags: self.flags | abi::THREAD_SAFE, ..self }
    }

    /// Has it run on `optnone` functions too, and never be skipped.
    pub const fn required(self) -> Self {
        Self { flags: self.flags | abi::REQUIRED, ..self }
    }

    /// Has the standard pipelines run it at an extension point, such as `end`.
    pub const fn at(self, extension_point: &'static str) -> Self {
        Self { extension_point: Some(extension_point), ..self }
    }

    /// Names what it [counts](Function::count).
    pub const fn counting(self, statistics: &'static [&'static str]) -> Self {
        Self { statistics, ..self }
    }
}

/// Defines the entry point of a shared library whose [`Plugin`] is this type.
#[macro_export]
macro_rules! export {
    ($plugin:ty) => {
        #[unsafe(no_mangle)]
        extern "C" fn lapidary_plugin() -> *const $crate::abi::Plugin {
            $crate::describe::<$plugin>()
        }
    };
}

fn leak(text: &str) -> Text {
    c_string(text).into_raw()
}

/// The description that the host reads. It is never freed, as a plugin is never unloaded.
pub fn describe<P: Plugin>() -> *const abi::Plugin {
    macro_rules! entries {
        ($($index:literal)*) => { [$(run::<P, $index> as abi::Run),*] };
    }
    const { assert!(P::PASSES.len() <= 32, "a plugin has at most 32 passes") };
    // C's function pointers carry no data, so each position has a function of its own.
    let entries = entries!(
        0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31
    );
    let passes = P::PASSES.iter().zip(entries).map(|(pass, entry)| abi::Pass {
        name: leak(pass.name),
        description: leak(pass.description),
        extension_point: pass.extension_point.map_or(ptr::null(), leak),
        statistics: Vec::from_iter(pass.statistics.iter().copied().map(leak)).leak().as_ptr(),
        statistic_count: pass.statistics.len(),
        flags: pass.flags,
        run: Some(entry),
    });
    Box::leak(Box::new(abi::Plugin {
        abi_version: abi::VERSION,
        api_size: size_of::<abi::Api>() as u32,
        name: leak(P::NAME),
        passes: Vec::from_iter(passes).leak().as_ptr(),
        pass_count: P::PASSES.len(),
        configure: Some(configure::<P>),
    }))
}

unsafe extern "C" fn configure<P: Plugin>(
    arguments: *const Text,
    count: usize,
    state: *mut *mut c_void,
) -> Text {
    // SAFETY: the host passes that many strings.
    let arguments: Vec<String> =
        unsafe { abi::items(arguments, count).iter().filter_map(|&it| abi::string(it)).collect() };
    match catch_unwind(|| P::new(&Vec::from_iter(arguments.iter().map(String::as_str)))) {
        Ok(Ok(plugin)) => {
            // SAFETY: the host passes a place for the state.
            unsafe { state.write(Box::into_raw(Box::new(plugin)).cast()) };
            ptr::null()
        }
        Ok(Err(refusal)) => leak(&refusal),
        Err(panic) => leak(&format!("it panicked: {}", panic_message(&*panic))),
    }
}

unsafe extern "C" fn run<P: Plugin, const INDEX: usize>(api: *const abi::Api, state: *mut c_void) {
    // SAFETY: the host passes its table, and the state that `configure` made and nothing frees.
    let (api, plugin) = unsafe { (&*api, &*state.cast::<P>()) };
    let work = || (P::PASSES[INDEX].run)(plugin, Function::new(api));
    if let Err(panic) = catch_unwind(AssertUnwindSafe(work)) {
        let message = c_string(format!("it panicked: {}", panic_message(&*panic)));
        // SAFETY: the string outlives the call.
        unsafe { (api.crash)(message.as_ptr()) };
    }
}
