//! Places in the source program, or else in the text of the IR.

use std::collections::HashMap;

use bstr::ByteSlice;

use crate::cli::input::Source;
use crate::cli::lines::{Lines, Place};
use crate::messages::read_source;

/// The files that places lie in, each read once.
pub(super) struct Places {
    input: String,
    files: HashMap<String, Lines>,
}

impl Places {
    pub(super) fn new(source: &Source) -> Self {
        let lines = Lines::new(source.text());
        Self { input: source.name.clone(), files: HashMap::from([(source.name.clone(), lines)]) }
    }

    pub(super) fn find(&self, location: Option<&str>, origin: Option<u32>) -> Place {
        location.and_then(Place::parse).unwrap_or_else(|| {
            let (line, column) = self.files[&self.input].locate(origin.unwrap_or(0));
            Place { file: self.input.clone(), line, column }
        })
    }

    /// The line of a place, if its file is at hand.
    pub(super) fn line(&mut self, place: &Place) -> Option<String> {
        let read = || Lines::new(read_source(place.file.as_ref()).unwrap_or_default().into());
        let line = self.files.entry(place.file.clone()).or_insert_with(read).get(place.line)?;
        Some(line.trim().to_str_lossy().into_owned())
    }
}
