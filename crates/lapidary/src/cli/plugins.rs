//! `--load-plugin`: passes from shared libraries.

use std::path::PathBuf;

use lapidary_pass::Passes;
use lapidary_plugin::host::{LoadedPass, LoadedPlugin};

use super::failure::{Blame, Failure};

#[derive(clap::Args)]
pub(super) struct PluginFlags {
    /// Load the passes of a shared library
    #[arg(long, value_name = "FILE")]
    load_plugin: Vec<PathBuf>,
}

/// The names of the loaded passes that are not thread-safe.
#[derive(Default)]
pub(super) struct SerialPasses(Vec<&'static str>);

impl SerialPasses {
    /// Whether pipeline text holds one. Only on one thread does it meet functions in a fixed order.
    pub(super) fn occur_in(&self, pipeline: &str) -> bool {
        pipeline.split(['(', ')', '{', '}', ',']).any(|word| self.0.contains(&word))
    }
}

impl PluginFlags {
    /// Loads each plugin, hands it its share of `arguments`, and makes its passes known.
    pub(super) fn load(
        &self,
        passes: &mut Passes,
        arguments: &[(String, String)],
    ) -> Result<SerialPasses, Failure> {
        let (mut names, mut serial) = (Vec::new(), SerialPasses::default());
        for path in &self.load_plugin {
            let plugin = LoadedPlugin::load(path).map_err(|why| Failure::new(Blame::Input, why))?;
            let name = plugin.name().to_owned();
            if names.contains(&name) {
                return Err(Failure::new(Blame::Usage, format!("two plugins are called '{name}'")));
            }
            let own: Vec<_> = arguments.iter().filter(|it| it.0 == name).map(|it| &it.1).collect();
            for pass in plugin.configure(&own).map_err(|why| Failure::new(Blame::Usage, why))? {
                register(passes, &name, pass)?;
                serial.0.extend((!pass.is_thread_safe()).then_some(pass.name()));
            }
            passes.add_plugin(&name);
            names.push(name);
        }
        Ok(serial)
    }
}

fn register(passes: &mut Passes, plugin: &str, pass: LoadedPass) -> Result<(), Failure> {
    passes.add(move || pass);
    let inserted = pass.extension_point().map_or(Ok(()), |point| passes.insert(point, pass.name()));
    inserted.map_err(|why| Failure::new(Blame::Input, format!("in the plugin '{plugin}', {why}")))
}
