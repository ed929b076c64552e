//! Draws a function's control-flow graph for Graphviz.

use std::fmt::Write;
use std::process::{Command, Stdio};

use lapidary_ir::{Block, Body, Diagnostic, Spelling};
use lapidary_pass::{Pass, PassContext, PassResult, Role, block_label, pass};

const COLOURS: [&str; 6] = ["palegreen", "lightblue", "khaki", "plum", "lightsalmon", "aquamarine"];

/// The programs that can display a graph, best first.
const VIEWERS: [&str; 3] = ["xdot", "dotty", "xdg-open"];

pass! {
    /// Writes the control-flow graph of each function to `cfg.FUNCTION.dot`.
    pub(super) struct DotCfg("dot-cfg") {
        /// Whether to colour the static control parts. The name then starts with `scops`.
        scops: bool = false,
        /// Whether blocks show their instructions. If not, `only` is added to the start of the name.
        instructions: bool = true,
        /// Whether to open the file in a viewer, if there is a display.
        show: bool = false,
    }
}

impl Pass for DotCfg {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        let regions = if self.scops { regions(body, cx) } else { Vec::new() };
        let function = cx.symbols().display_name(cx.function());
        let kind = if self.scops { "scops" } else { "cfg" };
        let only = if self.instructions { "" } else { "only" };
        let file = format!("{kind}{only}.{}.dot", lapidary_pass::as_file_name(&function));
        let written = lapidary_os::files::write(&file, self.graph(body, cx, &function, &regions));
        written.map_err(|error| Diagnostic::new(None, format!("cannot write {file}: {error}")))?;
        let trouble = self.show.then(|| display(&file).err()).flatten();
        let trouble = trouble.map_or_else(String::new, |why| format!(", as {why}"));
        cx.print(&format!("Writing '{file}'{trouble}\n"));
        Ok(())
    }

    fn role(&self) -> Role {
        Role::Required
    }
}

#[cfg(feature = "polyhedral")]
use lapidary_poly::blocks_of_regions as regions;

#[cfg(not(feature = "polyhedral"))]
fn regions(_: &mut Body, _: &mut PassContext) -> Vec<Vec<Block>> {
    Vec::new()
}

impl DotCfg {
    fn graph(
        &self,
        body: &Body,
        cx: &PassContext,
        function: &str,
        regions: &[Vec<Block>],
    ) -> String {
        let blocks: Vec<_> = body.blocks(Body::ROOT).collect();
        let mut texts = if self.instructions { block_texts(body, cx) } else { Vec::new() };
        if texts.len() != blocks.len() {
            texts = blocks.iter().map(|&block| block_label(body, block) + "\n").collect();
        }
        let mut graph = format!("digraph {0} {{\n  label={0};\n", quoted(function));
        graph += "  node [shape=box, fontname=monospace, style=filled, fillcolor=white];\n";
        let nodes = blocks.iter().zip(0usize..).map(|(&block, node)| (block, node));
        let nodes: std::collections::HashMap<_, _> = nodes.collect();
        let mut colours = vec![None; blocks.len()];
        for (region, colour) in regions.iter().zip(COLOURS.iter().cycle()) {
            for &block in region {
                // Structured loops are drawn within the block that holds them.
                let parent =
                    |&it: &Block| Some(body.block_of(body.region_parent(body.region_of(it))?));
                let outermost =
                    std::iter::successors(Some(block), parent).find_map(|it| nodes.get(&it));
                outermost.into_iter().for_each(|&node| colours[node] = Some(colour));
            }
        }
        for (node, &block) in blocks.iter().enumerate() {
            let fill =
                colours[node].map_or_else(String::new, |colour| format!(", fillcolor={colour}"));
            let _ = writeln!(graph, "  b{node} [label={}{fill}];", quoted(&texts[node]));
            for next in body.successors(block) {
                let _ = writeln!(graph, "  b{node} -> b{};", nodes[&next]);
            }
        }
        graph + "}\n"
    }
}

/// The function's text, cut where each block starts.
fn block_texts(body: &Body, cx: &PassContext) -> Vec<String> {
    let text = super::function_text(body, cx.symbols(), cx.function());
    let text = String::from_utf8_lossy(&text);
    let is_mlir = body.spelling() == Spelling::Mlir;
    let mut lines = text.lines().skip_while(|line| !line.ends_with('{'));
    let indent = lines.next().map_or(0, |first| first.len() - first.trim_start().len());
    let mut texts = vec![String::new()];
    for line in lines
        .map(|line| line.get(indent..).unwrap_or(line))
        .take_while(|line| !line.starts_with('}'))
    {
        let starts_block = if is_mlir { line.starts_with('^') } else { line.is_empty() };
        if starts_block {
            texts.push(String::new());
        }
        if let Some(text) = texts.last_mut().filter(|_| !line.is_empty()) {
            let _ = writeln!(text, "{}", line.split("  ; preds").next().unwrap_or(line).trim_end());
        }
    }
    texts
}

/// A string of Graphviz, with its lines set to the left.
fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\l"))
}

fn display(file: &str) -> Result<(), &'static str> {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if !is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY") {
        return Err("there is no display");
    }
    let shows = |viewer: &&str| {
        let mut command = Command::new(viewer);
        command.arg(file).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        command.status().is_ok_and(|status| status.success())
    };
    VIEWERS
        .iter()
        .find(|viewer| shows(viewer))
        .map(drop)
        .ok_or("no viewer such as xdot can show it")
}
