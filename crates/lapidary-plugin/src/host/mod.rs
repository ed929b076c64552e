//! Lapidary's side: loading a plugin, and running its passes.

mod api;
mod call;
mod pass;

use std::ffi::c_void;
use std::path::{Path, PathBuf};
use std::{env, fmt, ptr};

use libloading::Library;

pub use self::pass::LoadedPass;
use crate::abi::{self, c_string};

/// The variable that lists directories in which to look for a plugin.
const SEARCH_PATH: &str = "LAPIDARY_PLUGIN_PATH";

/// Why a plugin cannot be used.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct LoadError(String);

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for LoadError {}

/// A shared library that is a plugin. It is never unloaded.
pub struct LoadedPlugin {
    name: String,
    passes: Vec<LoadedPass>,
    configure: Option<abi::Configure>,
}

/// The file itself, or for a bare name the first on the search path. The result is absolute, so that
/// the system's loader does no searching of its own.
fn find(path: &Path) -> Result<PathBuf, String> {
    let is_bare = path.parent() == Some(Path::new(""));
    let directories = env::var_os(SEARCH_PATH).filter(|_| is_bare).unwrap_or_default();
    let listed = env::split_paths(&directories).map(|directory| directory.join(path));
    let found = [path.to_owned()].into_iter().chain(listed).find(|place| place.is_file());
    let found = found.ok_or_else(|| match is_bare {
        true => format!("there is no such file, here or in {SEARCH_PATH}"),
        false => "there is no such file".to_owned(),
    })?;
    std::path::absolute(found).map_err(|error| error.to_string())
}

/// A name that pipeline text and `-X` can spell.
fn checked_name(name: Option<String>, of: &str) -> Result<String, String> {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_.".contains(letter);
    match name.unwrap_or_default() {
        name if !name.is_empty() && name.chars().all(is_plain) => Ok(name),
        name => Err(format!("'{name}' cannot name {of}: use letters, digits, '-', '_' and '.'")),
    }
}

impl LoadedPlugin {
    /// Loads a plugin, and checks that it was built for this ABI.
    ///
    /// That runs its code, which is trusted as much as the program's own.
    pub fn load(path: &Path) -> Result<Self, LoadError> {
        Self::open(path).map_err(|cause| {
            LoadError(format!("cannot load the plugin {}: {cause}", path.display()))
        })
    }

    fn open(path: &Path) -> Result<Self, String> {
        // SAFETY: the user vouches for the library by naming it.
        let library = unsafe { Library::new(find(path)?) }.map_err(|error| {
            std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string)
        })?;
        let library: &'static Library = Box::leak(Box::new(library));
        // SAFETY: every version of the ABI gives this function that signature.
        let entry =
            unsafe { library.get::<extern "C" fn() -> *const abi::Plugin>(b"lapidary_plugin\0") };
        let plugin = entry.map_err(|_| "it does not define the function 'lapidary_plugin'")?();
        if plugin.is_null() {
            return Err("its function 'lapidary_plugin' returned null".into());
        }
        // SAFETY: the version comes first in every version of the ABI. The rest may differ.
        let (theirs, ours) = (unsafe { plugin.cast::<u32>().read() }, abi::VERSION);
        if theirs != ours {
            return Err(format!(
                "it was built for version {theirs} of the plugin ABI, and this Lapidary has \
                 version {ours}; rebuild it with this Lapidary's lapidary.h or lapidary-plugin"
            ));
        }
        // SAFETY: in this version, the description and all that it points to live for good.
        unsafe { Self::read(&*plugin) }
    }

    unsafe fn read(plugin: &abi::Plugin) -> Result<Self, String> {
        if plugin.api_size as usize > size_of::<abi::Api>() {
            return Err("it needs functions that a later Lapidary added to the plugin ABI".into());
        }
        if (plugin.api_size as usize) < abi::FIRST_API_SIZE {
            return Err("its 'api_size' is not sizeof(LapidaryApi)".into());
        }
        // SAFETY: the caller's promise.
        let (name, passes) = unsafe {
            let passes = abi::items(plugin.passes, plugin.pass_count).iter();
            (abi::string(plugin.name), passes.map(|pass| LoadedPass::read(pass)))
        };
        let (name, configure) = (checked_name(name, "a plugin")?, plugin.configure);
        Ok(Self { name, passes: passes.collect::<Result<_, _>>()?, configure })
    }

    /// What `-X name:argument` calls it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Hands it its arguments, and returns its passes.
    pub fn configure(self, arguments: &[impl AsRef<str>]) -> Result<Vec<LoadedPass>, LoadError> {
        let owned: Vec<_> = arguments.iter().map(|it| c_string(it.as_ref())).collect();
        let pointers: Vec<_> = owned.iter().map(|it| it.as_ptr()).collect();
        let mut state: *mut c_void = ptr::null_mut();
        let refusal = match self.configure {
            // SAFETY: the strings outlive the call, which returns null or a string.
            Some(configure) => unsafe {
                let _alone = pass::one_at_a_time();
                abi::string(configure(pointers.as_ptr(), pointers.len(), &raw mut state))
            },
            None => (!arguments.is_empty()).then(|| "it takes no arguments".into()),
        };
        match refusal {
            Some(why) => Err(LoadError(format!("the plugin '{}' refuses: {why}", self.name))),
            None => Ok(self.passes.into_iter().map(|pass| pass.with_state(state)).collect()),
        }
    }
}
