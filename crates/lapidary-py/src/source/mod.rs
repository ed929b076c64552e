//! Finding and parsing the modules of a program.

mod library;
mod survey;

use std::ops::Range;
use std::path::{Path, PathBuf};

use lapidary_ir::Diagnostic;
use lapidary_py_runtime::abi::MODULES;
use ruff_python_ast::{PySourceType, PythonVersion, Stmt};
use ruff_python_parser::{ParseOptions, parse_unchecked};

use self::survey::Import;
pub(crate) use self::survey::Survey;

/// The most bytes of source, so that one offset can name any of them.
const MAX_SIZE: usize = 1 << 30;

/// One module's text.
pub struct File {
    /// What messages and tracebacks call it.
    pub path: String,
    /// Its content.
    pub text: String,
    /// What is added to its offsets to give the origins of ops and diagnostics.
    pub start: u32,
    /// Whether it ships with Lapidary.
    pub is_library: bool,
}

pub(crate) struct Unit {
    pub(crate) name: String,
    pub(crate) is_package: bool,
    pub(crate) body: Vec<Stmt>,
}

/// A Python program: its main module, and all that that imports.
#[derive(Default)]
pub struct Program {
    pub(crate) files: Vec<File>,
    /// The syntax of each file.
    pub(crate) units: Vec<Unit>,
    pub(crate) natives: Vec<&'static str>,
    /// What is mentioned anywhere.
    pub(crate) survey: Survey,
}

pub(crate) fn unsupported(what: &str, origin: u32) -> Diagnostic {
    Diagnostic::new(Some(origin), format!("{what} is not supported"))
}

impl Program {
    /// Reads a program. The error is a rendered diagnostic.
    pub fn load(path: &Path) -> Result<Self, String> {
        let mut program = Self::default();
        let folder = path.canonicalize().ok().and_then(|it| Some(it.parent()?.to_owned()));
        let loaded = program.load_all(path, &folder.unwrap_or_default());
        loaded.map_err(|error| program.render(&error))?;
        library::prune(&mut program);
        Ok(program)
    }

    /// The files, of which the first is the main module.
    pub fn files(&self) -> &[File] {
        &self.files
    }

    /// The origins that each loop and comprehension of its own modules spans, outer ones first.
    pub fn loops(&self) -> Vec<(&File, Range<u32>)> {
        let own = self.files.iter().zip(&self.units).filter(|it| !it.0.is_library);
        let mut loops = Vec::new();
        for (file, unit) in own {
            let survey =
                Survey::of(unit, file.start, &unit.body).map(|it| it.0).unwrap_or_default();
            loops.extend(survey.loops.into_iter().map(|range| (file, range)));
        }
        loops
    }

    /// A diagnostic as `file:line:column`, with its line.
    pub fn render(&self, error: &Diagnostic) -> String {
        let file = error.origin.and_then(|at| self.files.iter().rfind(|file| file.start <= at));
        let Some(file) = file else { return format!("lapidary: error: {}", error.message) };
        let origin = error.origin.map(|at| at - file.start);
        Diagnostic { origin, ..error.clone() }.render(&file.path, file.text.as_bytes())
    }

    pub(crate) fn unit(&self, name: &str) -> Option<usize> {
        self.units.iter().position(|unit| unit.name == name)
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.natives.contains(&name) || self.unit(name).is_some()
    }

    fn load_all(&mut self, main: &Path, folder: &Path) -> Result<(), Diagnostic> {
        // The library's imports come last, and find only those of the program's modules that it uses.
        let mut pending = [self.read("__main__", main, false)?, Vec::new()];
        while let Some((side, import)) = (0..2).find_map(|side| Some((side, pending[side].pop()?)))
        {
            let ends = import.module.match_indices('.').map(|it| it.0).chain([import.module.len()]);
            for name in ends.map(|end| &import.module[..end]) {
                if name == "__main__" {
                    return Err(unsupported("importing the main module", import.origin));
                } else if !self.has(name) {
                    let more = self.find(name, (side == 0).then_some(folder), &import)?;
                    let is_library = self.files.last().is_some_and(|it| it.is_library);
                    pending[usize::from(is_library)].extend(more);
                }
            }
        }
        Ok(())
    }

    fn find(
        &mut self,
        name: &str,
        folder: Option<&Path>,
        import: &Import,
    ) -> Result<Vec<Import>, Diagnostic> {
        if let Some(native) = MODULES.iter().find(|&&native| native == name) {
            self.natives.push(native);
            return Ok(Vec::new());
        }
        let parent = name.rsplit_once('.').map(|it| self.unit(it.0));
        let is_ours = |unit: usize| self.units[unit].is_package && !self.files[unit].is_library;
        if let Some(folder) = folder
            && parent.is_none_or(|parent| parent.is_some_and(is_ours))
        {
            let stem: PathBuf = folder.join(name.replace('.', "/"));
            for (path, is_package) in
                [(stem.join("__init__.py"), true), (stem.with_extension("py"), false)]
            {
                if path.is_file() {
                    return self.read(name, &path, is_package);
                }
            }
            if stem.is_dir() && !library::is_standard(name) {
                return self.add(name, stem.display().to_string(), String::new(), true, false);
            }
        }
        if let Some(text) = library::text(name) {
            return self.add(name, format!("<{name}>"), text.to_owned(), false, true);
        }
        match library::is_standard(name) {
            _ if import.may_be_attribute => Ok(Vec::new()),
            true => Err(unsupported(&format!("the module '{name}'"), import.origin)),
            false if import.is_optional => Ok(Vec::new()),
            false => Err(Diagnostic::new(Some(import.origin), format!("no module named '{name}'"))
                .with_help(
                    "modules are looked for beside the main file, and must be written in Python",
                )),
        }
    }

    fn read(
        &mut self,
        name: &str,
        path: &Path,
        is_package: bool,
    ) -> Result<Vec<Import>, Diagnostic> {
        let shown = path.display().to_string();
        let bytes = std::fs::read(path)
            .map_err(|error| Diagnostic::new(None, format!("cannot read {shown}: {error}")))?;
        let text = String::from_utf8_lossy(&bytes).into_owned();
        if let Err(error) = str::from_utf8(&bytes) {
            let start = self.add_file(shown, text, false)?;
            return Err(Diagnostic::new(
                Some(start + error.valid_up_to() as u32),
                "the source is not UTF-8",
            ));
        }
        self.add(name, shown, text.replace("\r\n", "\n").replace('\r', "\n"), is_package, false)
    }

    fn add_file(
        &mut self,
        path: String,
        text: String,
        is_library: bool,
    ) -> Result<u32, Diagnostic> {
        let start = self.files.last().map_or(0, |last| last.start + last.text.len() as u32 + 1);
        if start as usize + text.len() > MAX_SIZE {
            return Err(Diagnostic::new(
                None,
                format!("with {path}, the program is larger than 1 GiB"),
            ));
        }
        self.files.push(File { path, text, start, is_library });
        Ok(start)
    }

    fn add(
        &mut self,
        name: &str,
        path: String,
        text: String,
        is_package: bool,
        is_library: bool,
    ) -> Result<Vec<Import>, Diagnostic> {
        let start = self.add_file(path, text, is_library)?;
        let text = &self.files[self.files.len() - 1].text;
        let options =
            ParseOptions::from(PySourceType::Python).with_target_version(PythonVersion::PY311);
        // Dropping a tree recurses, so one is dropped only once its depth is known.
        let parsed = std::mem::ManuallyDrop::new(parse_unchecked(text, options));
        let errors = parsed.errors().iter().map(|it| (it.location.start(), it.error.to_string()));
        let newer =
            parsed.unsupported_syntax_errors().iter().map(|it| (it.range.start(), it.to_string()));
        if let Some((at, message)) = errors.chain(newer).min_by_key(|error| error.0) {
            return Err(Diagnostic::new(
                Some(start + at.to_u32()),
                format!("invalid syntax: {message}"),
            ));
        }
        let mut unit = Unit { name: name.to_owned(), is_package, body: Vec::new() };
        let body = parsed.syntax().as_module().map_or(&[][..], |module| &module.body);
        let (survey, imports) = Survey::of(&unit, start, body)?;
        if !is_library {
            self.survey.absorb(survey);
        }
        let module = std::mem::ManuallyDrop::into_inner(parsed).into_syntax().module();
        unit.body = module.into_iter().flat_map(|module| module.body).collect();
        self.units.push(unit);
        Ok(imports)
    }
}

impl Unit {
    /// The module that `from` names with `level` dots, unless that leaves the packages.
    pub(crate) fn absolute(&self, level: u32, module: Option<&str>) -> Option<String> {
        let mut parts: Vec<&str> =
            if level == 0 { Vec::new() } else { self.name.split('.').collect() };
        let dropped = (level as usize).saturating_sub(usize::from(self.is_package));
        parts.truncate(parts.len().checked_sub(dropped).filter(|&kept| kept > 0 || level == 0)?);
        parts.extend(module);
        Some(parts.join("."))
    }
}
