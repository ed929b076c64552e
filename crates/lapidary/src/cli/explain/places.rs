//! Places in the source program, or else in the text of the IR.

use std::collections::HashMap;

use bstr::ByteSlice;

use crate::cli::input::Source;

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
struct Lines {
    text: Vec<u8>,
    starts: Vec<usize>,
}

impl Lines {
    fn new(text: Vec<u8>) -> Self {
        let starts = std::iter::once(0).chain(text.find_iter("\n").map(|end| end + 1)).collect();
        Self { text, starts }
    }
}

/// The files that places lie in, each read once.
pub(super) struct Places {
    input: String,
    files: HashMap<String, Lines>,
}

impl Places {
    pub(super) fn new(source: &Source) -> Self {
        let lines = Lines::new(source.text().to_vec());
        Self { input: source.name.clone(), files: HashMap::from([(source.name.clone(), lines)]) }
    }

    pub(super) fn find(&self, location: Option<&str>, origin: Option<u32>) -> Place {
        location.and_then(Place::parse).unwrap_or_else(|| {
            let (starts, origin) = (&self.files[&self.input].starts, origin.unwrap_or(0) as usize);
            let line = starts.partition_point(|&start| start <= origin);
            Place { file: self.input.clone(), line, column: origin - starts[line - 1] + 1 }
        })
    }

    /// The line of a place, if its file is at hand.
    pub(super) fn line(&mut self, place: &Place) -> Option<String> {
        let read = || {
            let file = Some(&place.file).filter(|file| std::path::Path::new(file).is_file());
            Lines::new(file.and_then(|file| std::fs::read(file).ok()).unwrap_or_default())
        };
        let Lines { text, starts } = self.files.entry(place.file.clone()).or_insert_with(read);
        let line = text[*starts.get(place.line - 1)?..].lines().next()?;
        Some(line.trim().to_str_lossy().into_owned())
    }
}
