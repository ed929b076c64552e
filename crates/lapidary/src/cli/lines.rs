//! Lines and columns.

use std::sync::Arc;

use bstr::ByteSlice;

/// A line and a column of a file, both from 1.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub(super) file: String,
    pub(super) line: usize,
    pub(super) column: usize,
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

impl Place {
    /// Reads `file:line:column`. Line 0 marks code that has no one place.
    pub(super) fn parse(location: &str) -> Option<Self> {
        let (rest, column) = location.rsplit_once(':')?;
        let (file, line) = rest.rsplit_once(':')?;
        let line = line.parse().ok().filter(|&line| line > 0)?;
        Some(Self { file: file.to_owned(), line, column: column.parse().ok()? })
    }
}

/// A text, and where each of its lines starts.
pub(super) struct Lines {
    text: Arc<Vec<u8>>,
    starts: Vec<usize>,
}

impl Lines {
    pub(super) fn new(text: Arc<Vec<u8>>) -> Self {
        let starts = std::iter::once(0).chain(text.find_iter("\n").map(|end| end + 1)).collect();
        Self { text, starts }
    }

    /// The line and the column of an offset.
    pub(super) fn locate(&self, offset: u32) -> (usize, usize) {
        let offset = offset as usize;
        let line = self.starts.partition_point(|&start| start <= offset);
        (line, offset - self.starts[line - 1] + 1)
    }

    /// The line of that number, without its end.
    pub(super) fn get(&self, line: usize) -> Option<&[u8]> {
        self.text[*self.starts.get(line.checked_sub(1)?)?..].lines().next()
    }
}
