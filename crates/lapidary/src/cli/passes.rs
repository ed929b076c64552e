//! `lapidary passes`: the declarations of the passes, as text, as JSON and as the reference page.

use std::fmt::Write;

use lapidary_pass::{Listed, OptionInfo, Property};
use serde_json::{Value, json};

use super::failure::{Blame, Failure};
use super::output::print;
use super::plugins::PluginFlags;
use crate::Toolbox;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Show only these passes and analyses
    names: Vec<String>,
    /// Print an array with an object for each pass and analysis
    #[arg(long)]
    json: bool,
    /// Print the reference page
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
    #[command(flatten)]
    plugins: PluginFlags,
    /// Give an argument to a loaded plugin that needs one
    #[arg(short = 'X', value_name = "PLUGIN:ARG", value_parser = super::opt::pair)]
    plugin_arguments: Vec<(String, String)>,
}

/// What is to be shown.
struct Listing<'a> {
    passes: Vec<Listed<'a>>,
    /// Each with its unit.
    analyses: Vec<(&'a str, &'a str)>,
    pipelines: Vec<&'a str>,
    targets: Vec<&'a str>,
}

pub(super) fn run(arguments: &Arguments) -> Result<(), Failure> {
    let mut toolbox = super::toolbox();
    arguments.plugins.load(&mut toolbox.passes, &arguments.plugin_arguments)?;
    let listing = Listing::of(&toolbox, &arguments.names)?;
    print(&match arguments {
        Arguments { json: true, .. } => listing.json(),
        Arguments { markdown: true, .. } => listing.markdown(),
        _ => listing.text(),
    })
}

fn options<'a>(pass: &Listed<'a>) -> impl Iterator<Item = (&'a OptionInfo, &'a String)> {
    pass.info.options.iter().zip(pass.defaults)
}

fn names(properties: &[Property]) -> Vec<&str> {
    properties.iter().map(|property| property.name()).collect()
}

/// The lists of names in a declaration, each with its heading and its key in JSON.
fn facts<'a>(pass: &'a Listed<'_>) -> [(&'static str, &'static str, Vec<&'a str>); 6] {
    let info = pass.info;
    [
        ("Runs on", "units", pass.units.clone()),
        ("Only for the ops", "ops", info.ops.to_vec()),
        ("Also called", "aliases", info.aliases.to_vec()),
        ("Requires", "requires", names(info.requires)),
        ("Establishes", "establishes", names(info.establishes)),
        ("Destroys", "destroys", names(info.destroys)),
    ]
}

fn statistics<'a>(pass: &Listed<'a>) -> Vec<&'a str> {
    pass.info.statistics.iter().map(|statistic| statistic.0).collect()
}

fn or_empty(default: &str) -> &str {
    if default.is_empty() { "empty" } else { default }
}

impl<'a> Listing<'a> {
    fn of(toolbox: &'a Toolbox, names: &[String]) -> Result<Self, Failure> {
        let (passes, targets) = (&toolbox.passes, toolbox.targets().collect());
        let (analyses, pipelines) = (passes.list_analyses(), passes.list_pipelines().collect());
        let mut listing = Self { passes: passes.list(), analyses, pipelines, targets };
        if !names.is_empty() {
            let resolve = |name: &String| {
                let refuse = |text| Failure::rendered(Blame::Usage, text);
                passes.resolve(name).map_err(|error| refuse(error.render("passes", name)))
            };
            listing.analyses.retain(|analysis| names.iter().any(|name| name == analysis.0));
            let is_no_analysis = |name: &&String| listing.analyses.iter().all(|it| it.0 != *name);
            let wanted =
                names.iter().filter(is_no_analysis).map(resolve).collect::<Result<Vec<_>, _>>()?;
            listing.passes.retain(|pass| wanted.contains(&pass.info.name));
            listing.pipelines.clear();
            listing.targets.clear();
        }
        Ok(listing)
    }

    fn text(&self) -> String {
        let mut text = String::new();
        for pass in &self.passes {
            _ = writeln!(text, "{}\n    {}", pass.info.name, pass.info.description());
            for (heading, _, list) in facts(pass).iter().filter(|fact| !fact.2.is_empty()) {
                _ = writeln!(text, "    {heading}: {}", list.join(", "));
            }
            for (option, default) in options(pass) {
                let (name, kind, default) = (option.name(), option.kind, or_empty(default));
                _ = writeln!(text, "    Option {name} ({kind}, default {default})");
                _ = writeln!(text, "        {}", option.description());
            }
            statistics(pass).iter().for_each(|name| _ = writeln!(text, "    Statistic: {name}"));
            text.push('\n');
        }
        if !self.analyses.is_empty() {
            text += "Analyses, for print<NAME>, require<NAME> and invalidate<NAME>:\n";
            self.analyses.iter().for_each(|(name, unit)| _ = writeln!(text, "    {name} ({unit})"));
        }
        if !self.pipelines.is_empty() {
            text += "\nPipelines:\n";
            self.pipelines.iter().for_each(|name| _ = writeln!(text, "    {name}"));
        }
        if !self.targets.is_empty() {
            text += "\nTargets:\n";
            self.targets.iter().for_each(|name| _ = writeln!(text, "    {name}"));
        }
        text
    }

    fn json(&self) -> String {
        let option = |(option, default): (&OptionInfo, &String)| {
            let typed = serde_json::from_str(default).ok().filter(|value: &Value| {
                option.kind != "string"
                    && option.kind != "list"
                    && (value.is_number() || value.is_boolean())
            });
            json!({
                "name": option.name(), "type": option.kind, "description": option.description(),
                "default": typed.unwrap_or_else(|| json!(default)),
            })
        };
        let passes = self.passes.iter().map(|pass| {
            let mut object = json!({
                "name": pass.info.name, "kind": "pass", "description": pass.info.description(),
                "options": options(pass).map(option).collect::<Vec<_>>(),
                "statistics": statistics(pass),
            });
            facts(pass).into_iter().for_each(|(_, key, list)| object[key] = json!(list));
            object
        });
        let analyses = self.analyses.iter().map(|(name, unit)| {
            json!({
                "name": name, "kind": "analysis", "units": [unit], "options": [], "statistics": [],
                "description": format!("An analysis of a {unit}, which `print<{name}>` shows."),
            })
        });
        format!("{:#}\n", Value::from_iter(passes.chain(analyses)))
    }

    fn markdown(&self) -> String {
        let code = |list: &[&str]| format!("`{}`", list.join("`, `"));
        let mut text = String::from(
            "# Passes\n\n\
             `cargo xtask reference` writes this page from the declarations of the passes, and\n\
             `lapidary passes` prints the same. [Pipelines](pipelines.md) says how to run them.\n",
        );
        for pass in &self.passes {
            _ = writeln!(text, "\n## {}\n\n{}\n", pass.info.name, pass.info.description());
            for (heading, _, list) in facts(pass).iter().filter(|fact| !fact.2.is_empty()) {
                _ = writeln!(text, "- {heading}: {}", code(list));
            }
            if !pass.info.statistics.is_empty() {
                _ = writeln!(text, "- Statistics: {}", statistics(pass).join("; "));
            }
            if !pass.info.options.is_empty() {
                text += "\n| Option | Type | Default | Meaning |\n|---|---|---|---|\n";
            }
            for (option, default) in options(pass) {
                let (name, kind, meaning) = (option.name(), option.kind, option.description());
                _ = writeln!(text, "| `{name}` | {kind} | {} | {meaning} |", or_empty(default));
            }
        }
        if !self.analyses.is_empty() {
            text += "\n## Analyses\n\n";
            self.analyses
                .iter()
                .for_each(|(name, unit)| _ = writeln!(text, "- `{name}`, of a {unit}"));
        }
        text
    }
}
