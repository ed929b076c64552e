//! The lines that remarks are about.
//!
//! Debug information can name any file, and a report is made to be passed on. So only files that
//! are named like source code are read, and only the lines near a remark are kept.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;
use lapidary_ir::{MdOperand, Module};
use lapidary_pass::Remark;
use serde_json::{Value, json};

use crate::cli::input::Source;
use crate::cli::lines::{Lines, Place};
use crate::messages::read_source;

/// How many lines are kept on each side of a remark's.
const CONTEXT: usize = 4;

const MAX_LINE_BYTES: usize = 400;

struct File {
    name: String,
    lines: Lines,
    /// From 1.
    wanted: BTreeSet<usize>,
}

pub(super) struct Sources<'a> {
    input: &'a Source,
    /// Where a relative name is looked for.
    directories: Vec<PathBuf>,
    numbers: HashMap<String, usize>,
    files: Vec<File>,
}

impl<'a> Sources<'a> {
    pub(super) fn new(input: &'a Source, module: &Module) -> Self {
        let cx = module.cx();
        let directory =
            |&unit| match cx.md_field(cx.md_child(unit, "file")?, cx.name("directory"))? {
                MdOperand::String(directory) => Some(PathBuf::from(cx.text(directory).to_string())),
                _ => None,
            };
        let lists = module.header.named_metadata.iter();
        let units = lists.filter(|list| cx.bytes(list.0) == b"llvm.dbg.cu").flat_map(|it| &it.1);
        let mut directories = Vec::new();
        for directory in units.filter_map(directory).collect::<BTreeSet<_>>() {
            // clang cuts from a path all that it shares with the working directory.
            directories.extend(directory.ancestors().map(Path::to_owned));
        }
        directories.push(PathBuf::new());
        directories.extend(Path::new(input.title()).parent().map(Path::to_owned));
        Self { input, directories, numbers: HashMap::new(), files: Vec::new() }
    }

    fn number(&mut self, name: &str, read: impl FnOnce(&Self) -> Arc<Vec<u8>>) -> usize {
        if let Some(&number) = self.numbers.get(name) {
            return number;
        }
        let lines = Lines::new(read(self));
        self.numbers.insert(name.to_owned(), self.files.len());
        self.files.push(File { name: name.to_owned(), lines, wanted: BTreeSet::new() });
        self.files.len() - 1
    }

    fn in_program(&mut self, location: &str) -> Option<(usize, usize, usize)> {
        let Place { file: name, line, column } = Place::parse(location)?;
        let read = |this: &Self| {
            let found = this.directories.iter().find_map(|it| read_source(&it.join(&name)));
            Arc::new(found.unwrap_or_default())
        };
        Some((self.number(&name, read), line, column))
    }

    fn in_input(&mut self, origin: Option<u32>) -> Option<(usize, usize, usize)> {
        let (file, origin) = self.input.locate(origin);
        let (origin, number) = (origin?, self.number(&file.name, |_| file.text()));
        let (line, column) = self.files[number].lines.locate(origin);
        Some((number, line, column))
    }

    /// The file of a remark, from 1, its line and its column.
    pub(super) fn place(&mut self, remark: &Remark) -> Option<(usize, usize, usize)> {
        let stated = remark.location.as_ref().and_then(|location| self.in_program(location));
        let (file, line, column) = stated.or_else(|| self.in_input(remark.origin))?;
        let near = line.saturating_sub(CONTEXT).max(1)..=line.saturating_add(CONTEXT);
        self.files[file].wanted.extend(near);
        Some((file + 1, line, column))
    }

    /// Each file's name, and the numbers and texts of the lines that are kept.
    pub(super) fn excerpts(&self) -> Value {
        let excerpt = |file: &File| {
            let line = |&number: &usize| {
                let text = file.lines.get(number)?;
                Some(json!([number, text[..text.len().min(MAX_LINE_BYTES)].to_str_lossy()]))
            };
            json!([file.name, file.wanted.iter().filter_map(line).collect::<Value>()])
        };
        self.files.iter().map(excerpt).collect()
    }
}
