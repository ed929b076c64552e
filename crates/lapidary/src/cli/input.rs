//! Reading the text of a module.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, PoisonError};
use std::{fs, thread};

use lapidary_ir::{Diagnostic, Module, Registry};
use lapidary_mlir::ReadOptions;
use lapidary_toolchain::find_llvm_tool;

use super::failure::{Blame, Failure};
use super::format::Format;

/// How LLVM bitcode starts, bare or in its wrapper.
const BITCODE_MAGIC: [&[u8]; 2] = [b"BC\xc0\xde", b"\xde\xc0\x17\x0b"];

/// The bytes from which a file's text is worth freeing.
const LARGE: usize = 1 << 20;

/// Offsets have 32 bits, so an input is smaller than this.
const MEBIBYTES: u64 = 4096;

/// Runs `work` on a pool whose threads can take the deepest input.
pub(crate) fn with_deep_stacks<T: Send>(
    threads: Option<usize>,
    work: impl FnOnce() -> Result<T, Failure> + Send,
) -> Result<T, Failure> {
    lapidary_os::threads::run(threads, lapidary_ir::STACK_SIZE, work)
        .map_err(|error| Failure::io("start a thread", error))?
}

/// Standard input as a file, which may know its size.
fn standard_input() -> io::Result<File> {
    #[cfg(unix)]
    let copy = std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned();
    #[cfg(windows)]
    let copy = std::os::windows::io::AsHandle::as_handle(&io::stdin()).try_clone_to_owned();
    copy.map(File::from)
}

/// Makes a module of files that are not IR.
type FrontEnd = Box<dyn Fn(Arc<Registry>) -> Result<Module, Failure> + Send + Sync>;

/// The text of a module, and what diagnostics call it.
pub(crate) struct Source {
    pub(crate) name: String,
    pub(crate) translated_from: Option<String>,
    format: Format,
    pub(crate) len: usize,
    /// The text, unless it has been [released](Self::release).
    held: Mutex<Option<Arc<Vec<u8>>>>,
    /// The file from which it can be read again.
    path: Option<PathBuf>,
    /// The files that are linked with it. Their offsets go on where those of the one before end.
    pub(crate) linked: Vec<Source>,
    /// What makes one module of it and those, if they are not IR.
    pub(crate) front_end: Option<FrontEnd>,
}

impl Source {
    pub(crate) fn new(name: String, text: Vec<u8>) -> Self {
        let (format, len) = (Format::of(&name, &text), text.len());
        Self {
            name,
            translated_from: None,
            format,
            len,
            held: Mutex::new(Some(Arc::new(text))),
            path: None,
            linked: Vec::new(),
            front_end: None,
        }
    }

    /// The names and texts of a program in another language. There must be at least one.
    #[cfg(feature = "python")]
    pub(crate) fn of_front_end(
        files: impl Iterator<Item = (String, Vec<u8>)>,
        front_end: FrontEnd,
    ) -> Self {
        let mut linked: Vec<_> = files.map(|(name, text)| Self::new(name, text)).collect();
        let main = linked.remove(0);
        Self { format: Format::Llvm, linked, front_end: Some(front_end), ..main }
    }

    /// What a front end has made of the file `name`.
    pub(crate) fn translated(name: &str, text: Vec<u8>) -> Self {
        let source = Self::new(format!("{name} (as LLVM IR)"), text);
        Self { translated_from: Some(name.to_owned()), ..source }
    }

    /// The file that the user knows it as.
    pub(crate) fn title(&self) -> &str {
        self.translated_from.as_ref().unwrap_or(&self.name)
    }

    pub(crate) fn text(&self) -> Arc<Vec<u8>> {
        let read_again = || {
            let mut text =
                self.path.as_ref().and_then(|path| fs::read(path).ok()).unwrap_or_default();
            // Should the file have changed, offsets into it must still be valid.
            text.resize(self.len, b' ');
            Arc::new(text)
        };
        self.held
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .get_or_insert_with(read_again)
            .clone()
    }

    /// Frees the text of large files. Once they are parsed, only a diagnostic needs it.
    pub(crate) fn release(&self) {
        for (file, _) in self.files().filter(|(file, _)| file.path.is_some() && file.len > LARGE) {
            *file.held.lock().unwrap_or_else(PoisonError::into_inner) = None;
        }
    }

    /// This file and those linked with it, each with the offset of its first byte.
    pub(crate) fn files(&self) -> impl Iterator<Item = (&Source, Option<u32>)> {
        std::iter::once(self).chain(&self.linked).scan(0, |next: &mut usize, file| {
            let start = std::mem::replace(next, *next + file.len + 1);
            Some((file, start.try_into().ok()))
        })
    }

    /// The file that an offset lies in, and the offset within that.
    pub(crate) fn locate(&self, origin: Option<u32>) -> (&Source, Option<u32>) {
        let within =
            |(file, start): (_, Option<u32>)| Some((file, Some(origin?.checked_sub(start?)?)));
        self.files().map_while(within).last().unwrap_or((self, None))
    }

    /// Reads a file, or standard input for `-`. Bitcode is turned into text.
    pub(crate) fn open(path: &Path) -> Result<Self, Failure> {
        let (name, file) = if path == "-" {
            ("<stdin>".to_owned(), standard_input())
        } else {
            (path.display().to_string(), File::open(path))
        };
        let text = file.and_then(|file| lapidary_os::files::read_below(file, MEBIBYTES));
        let text = text.map_err(|error| Failure::io(format!("read {name}"), error))?;
        let source = Self::new(name, text);
        if BITCODE_MAGIC.iter().any(|magic| source.text().starts_with(magic)) {
            source.disassemble()
        } else {
            Ok(Self { path: (path != "-" && path.is_file()).then(|| path.to_owned()), ..source })
        }
    }

    fn disassemble(self) -> Result<Self, Failure> {
        let refuse = |cause: String| {
            let help = "convert it to text with `llvm-dis`, or compile with `-S -emit-llvm`";
            self.bad_input(
                &Diagnostic::new(None, format!("this is LLVM bitcode, and {cause}"))
                    .with_help(help),
            )
        };
        let tool =
            find_llvm_tool("llvm-dis").map_err(|missing| refuse(format!("Lapidary {missing}")))?;
        let run = || {
            let (reader, writer) = io::pipe()?;
            thread::scope(|threads| {
                // If it stops reading, it says why itself.
                threads.spawn(|| io::Write::write_all(&mut { writer }, &self.text()));
                Command::new(&tool).args(["-", "-o", "-"]).stdin(reader).output()
            })
        };
        let output = run().map_err(|error| refuse(format!("`llvm-dis` cannot be run: {error}")))?;
        if !output.status.success() {
            return Err(refuse(format!(
                "`llvm-dis` cannot read it: {}",
                String::from_utf8_lossy(&output.stderr).trim()
            )));
        }
        Ok(Self::new(format!("{} (disassembled)", self.name), output.stdout))
    }

    pub(crate) fn format(&self) -> Format {
        self.format
    }

    /// Reads and verifies the module, on the current thread pool. The options apply to MLIR.
    pub(crate) fn parse(
        &self,
        registry: Arc<Registry>,
        options: &ReadOptions<'_>,
    ) -> Result<Module, Failure> {
        if let Some(front_end) = &self.front_end {
            let module = front_end(registry)?;
            lapidary_ir::verify_module(&module)
                .map_err(|fault| self.failure(Blame::Lapidary, &fault))?;
            return Ok(module);
        }
        let module = match self.format() {
            Format::Llvm => lapidary_llvm::read(&self.text(), registry),
            Format::Mlir => lapidary_mlir::read_with(&self.text(), registry, options),
        };
        let module = module.map_err(|error| self.bad_input(&error))?;
        lapidary_ir::verify_module(&module).map_err(|error| self.bad_input(&error))?;
        Ok(module)
    }

    /// Reads and verifies the module, for a command that has no threads of its own.
    pub(crate) fn parse_alone(&self) -> Result<Module, Failure> {
        with_deep_stacks(None, || {
            self.parse(super::toolbox().registry.into(), &ReadOptions::default())
        })
    }

    pub(crate) fn bad_input(&self, diagnostic: &Diagnostic) -> Failure {
        self.failure(Blame::Input, diagnostic)
    }

    pub(crate) fn failure(&self, blame: Blame, diagnostic: &Diagnostic) -> Failure {
        Failure::rendered(blame, self.render(diagnostic))
    }

    pub(crate) fn render(&self, diagnostic: &Diagnostic) -> String {
        let (file, origin) = self.locate(diagnostic.origin);
        let diagnostic = Diagnostic { origin, ..diagnostic.clone() };
        crate::messages::render(&diagnostic, &file.name, &file.text())
    }
}
