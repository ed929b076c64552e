//! Remarks: what passes tell the user about the code.

use std::fmt;

use lapidary_ir::{Block, Body, Op};

/// What a pass did to the code, or why it left it alone.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Remark {
    /// The pass.
    pub pass: &'static str,
    /// The function, or other global, that it is about.
    pub function: Option<String>,
    /// The place in the source program as `file:line:column`, if there is debug information.
    pub location: Option<String>,
    /// The offset in the text of the IR.
    pub origin: Option<u32>,
    /// What happened.
    pub message: String,
    /// What it shows besides.
    pub details: Details,
}

/// What a [`Remark`] shows besides its message.
#[derive(Clone, Default, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Details {
    /// The blocks that it is about, of the body that it is made with.
    pub blocks: Vec<Block>,
    /// The offsets in the text of the IR of other ops that it is about.
    pub origins: Vec<u32>,
    /// Texts of any number of lines, each after its title.
    pub texts: Vec<(String, String)>,
    /// The loops as they were, which only a report shows, beside the texts.
    #[doc(hidden)]
    pub before: Option<String>,
}

impl Details {
    /// Adds blocks, for a report to mark in the function's control-flow graph.
    pub fn with_blocks(mut self, blocks: impl IntoIterator<Item = Block>) -> Self {
        self.blocks.extend(blocks);
        self
    }

    /// Adds ops, such as the loops around the one that the remark points at.
    pub fn with_ops(mut self, body: &Body, ops: impl IntoIterator<Item = Op>) -> Self {
        self.origins.extend(ops.into_iter().filter_map(|op| body.origin(op)));
        self
    }

    /// Adds a text, such as the new loops. A report sets the texts side by side.
    pub fn with_text(mut self, title: impl Into<String>, text: impl Into<String>) -> Self {
        self.texts.push((title.into(), text.into()));
        self
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.location.iter().try_for_each(|place| write!(f, "{place}: "))?;
        write!(f, "remark: {}: ", self.pass)?;
        self.function.iter().try_for_each(|function| write!(f, "in '{function}': "))?;
        f.write_str(&self.message)?;
        self.details.texts.iter().try_for_each(|(title, text)| {
            write!(f, "\n  {title}:")?;
            text.lines().try_for_each(|line| write!(f, "\n    {line}"))
        })
    }
}
