//! Errors as text, at the line of the source program where debug information gives one.

use std::fs;
use std::path::Path;

use lapidary_ir::Diagnostic;
use lapidary_pass::PassError;

const EXTENSIONS: [&str; 21] = [
    "c", "c++", "cc", "cpp", "cxx", "def", "f", "f03", "f08", "f90", "f95", "h", "hh", "hpp",
    "hxx", "inc", "ll", "mlir", "py", "rs", "tcc",
];

const MAX_FILE_BYTES: u64 = 1 << 28;

/// Laying out each reads a file, so that all would take quadratic time.
const MAX_ERRORS: usize = 200;

/// Debug information can name any file, so only one that is named like source code is read.
pub(crate) fn read_source(path: &Path) -> Option<Vec<u8>> {
    let path = path.canonicalize().ok()?;
    let extension = path.extension()?.to_str()?.to_ascii_lowercase();
    let file = fs::metadata(&path).ok()?;
    let is_source = EXTENSIONS.contains(&&*extension) && file.is_file();
    (is_source && file.len() <= MAX_FILE_BYTES).then(|| fs::read(path).ok())?
}

/// Shows the line of the source program if that can be read, and else the line of `text`.
pub(crate) fn render(diagnostic: &Diagnostic, file: &str, text: &[u8]) -> String {
    let in_program = diagnostic.place.as_ref().and_then(|place| {
        diagnostic.render_in_program(&read_source(&Path::new(&place.directory).join(&place.file))?)
    });
    in_program.unwrap_or_else(|| diagnostic.render(file, text))
}

/// All that an error has to say, with each part laid out by `render`.
pub(crate) fn render_each(error: &PassError, render: impl Fn(&Diagnostic) -> String) -> String {
    let mut parts: Vec<_> = error.diagnostics().take(MAX_ERRORS).map(|it| render(&it)).collect();
    if let left @ 1.. = 1 + error.further.len() - parts.len() {
        parts.push(format!("note: {left} more errors are not shown"));
    }
    parts.join("\n")
}

/// Lays out why a pipeline stopped, as `lapidary opt` does. `text` is the input, which is called `file`.
pub fn render_error(error: &PassError, file: &str, text: &[u8]) -> String {
    render_each(error, |diagnostic| render(diagnostic, file, text))
}
