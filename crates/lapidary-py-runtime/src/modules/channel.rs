//! The buffered bytes behind a file, a `StringIO` or a `BytesIO`.

use std::fs::File;
use std::io::{IsTerminal, Read, Seek, SeekFrom, Write};
use std::mem::ManuallyDrop;
use std::os::fd::AsRawFd;

use crate::prelude::*;
use crate::text::{count_characters, starts_character};

const BUFFER_SIZE: usize = 8192;

/// Where the bytes are: in a file, or else all in `buffer`.
#[derive(Default)]
pub struct Channel {
    pub file: Option<ManuallyDrop<File>>,
    /// What has been read; the part from `position` on has not yet been given.
    pub buffer: Vec<u8>,
    pub position: usize,
    unwritten: Vec<u8>,
    pub is_line_buffered: bool,
    /// Whether positions count characters, as those of a `StringIO` do.
    pub is_text: bool,
}

/// The channels that have a file.
pub static OPEN: Global<Vec<Ref<Channel>>> = Global::new(Vec::new());

impl Channel {
    pub fn flush(&mut self) -> std::io::Result<()> {
        let written = self.file.as_mut().map_or(Ok(()), |file| file.write_all(&self.unwritten));
        self.unwritten.clear();
        written
    }

    /// Returns whether there is more in the buffer now.
    pub fn fill(&mut self) -> std::io::Result<bool> {
        self.flush()?;
        let Some(file) = &mut self.file else { return Ok(false) };
        if file.as_raw_fd() == 0 && file.is_terminal() {
            flush_all();
        }
        self.buffer.drain(..std::mem::take(&mut self.position));
        let mut chunk = [0; 4 * BUFFER_SIZE];
        let count = file.read(&mut chunk)?;
        self.buffer.extend_from_slice(&chunk[..count]);
        Ok(count > 0)
    }

    pub fn unread(&self) -> &[u8] {
        self.buffer.get(self.position..).unwrap_or_default()
    }

    /// Moves in the file, which first has to be where the program thinks that it is.
    pub fn seek(&mut self, to: SeekFrom) -> std::io::Result<u64> {
        let unread = self.unread().len() as i64;
        self.flush()?;
        let Some(file) = &mut self.file else { return Ok(0) };
        let position = file.seek(SeekFrom::Current(-unread)).and_then(|_| file.seek(to))?;
        self.buffer.clear();
        self.position = 0;
        Ok(position)
    }

    pub fn write(&mut self, bytes: &[u8]) -> std::io::Result<()> {
        if self.file.is_none() {
            self.buffer.resize(self.buffer.len().max(self.position), 0);
            if self.position == self.buffer.len() {
                self.position += bytes.len();
                return Ok(self.buffer.extend_from_slice(bytes));
            }
            let replaced = self.offset_of(self.unread(), self.count(bytes));
            self.buffer.splice(self.position..self.position + replaced, bytes.iter().copied());
            self.position += bytes.len();
            return Ok(());
        } else if !self.unread().is_empty() {
            self.seek(SeekFrom::Current(0))?;
        }
        self.unwritten.extend_from_slice(bytes);
        let is_due =
            self.unwritten.len() >= BUFFER_SIZE || self.is_line_buffered && bytes.contains(&b'\n');
        if is_due { self.flush() } else { Ok(()) }
    }

    pub fn count(&self, bytes: &[u8]) -> usize {
        if self.is_text { count_characters(bytes) } else { bytes.len() }
    }

    /// Where the item at `index` starts, or else the end.
    pub fn offset_of(&self, bytes: &[u8], index: usize) -> usize {
        if !self.is_text {
            return index.min(bytes.len());
        }
        (0..bytes.len()).filter(|&at| starts_character(bytes[at])).nth(index).unwrap_or(bytes.len())
    }

    pub fn close(&mut self) -> std::io::Result<()> {
        let flushed = self.flush();
        self.file.take().filter(|file| file.as_raw_fd() > 2).map(ManuallyDrop::into_inner);
        OPEN.get().retain(|open| open.address() != &raw mut *self);
        flushed
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        _ = self.close();
    }
}

/// Returns whether all went well.
pub fn flush_all() -> bool {
    OPEN.get().iter_mut().filter_map(|channel| channel.flush().err()).count() == 0
}
