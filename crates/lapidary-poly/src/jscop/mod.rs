//! JScop, Polly's format for a model: one JSON file for each region, which people edit.

mod read;
mod refusal;

use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use lapidary_ir::Diagnostic;
use lapidary_os::files;
use lapidary_pass::{Pass, PassResult, Role, as_file_name, pass};
use serde_json::{Value, json};

pub(crate) use self::read::read_schedule;
pub use self::refusal::Refusal;
use crate::model::{Access, Array, Statement, type_text};
use crate::{ScopContext, ScopUnit};

const BUDGET: u64 = 10_000_000;

/// A file is smaller than this. As a tree of JSON it can take fifty times as much.
const MEBIBYTES: u64 = 4;

pass! {
    /// Writes each polyhedral model to a JScop file.
    pub struct Export("export-jscop", "polly-export-jscop") {
        /// The directory of the files.
        directory: String = ".".to_owned(),
    }
    const EXPORTED = "Regions exported";
}

pass! {
    /// Gives each polyhedral model the context, schedules, arrays and accesses of its JScop file.
    pub struct Import("import-jscop", "polly-import-jscop") {
        /// The directory of the files.
        directory: String = ".".to_owned(),
        /// What follows `.jscop.` in their names.
        postfix: String = String::new(),
        /// The most operations that isl may spend on one region.
        budget: u64 = BUDGET,
    }
    const IMPORTED = "Regions imported";
    const ACCESSES = "Accesses changed";
    const ARRAYS = "Arrays added";
}

fn path_of(unit: &ScopUnit, cx: &ScopContext, directory: &str, postfix: &str) -> PathBuf {
    let function = cx.symbols().display_name(cx.function());
    let name = as_file_name(&format!("{function}___{}", unit.name()));
    let dot = if postfix.is_empty() { "" } else { "." };
    Path::new(directory).join(format!("{name}.jscop{dot}{postfix}"))
}

fn failure(path: &Path, cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(None, format!("{}: {cause}", path.display()))
}

impl Pass<ScopUnit> for Export {
    fn run(&self, unit: &mut ScopUnit, cx: &mut ScopContext) -> PassResult {
        let path = path_of(unit, cx, &self.directory, "");
        let model = unit.scop().isl.within(BUDGET, || to_json(unit, cx));
        let text = format!("{:#}\n", model.map_err(|error| failure(&path, error))?);
        files::write(&path, text)
            .map_err(|error| failure(&path, format_args!("cannot write it: {error}")))?;
        cx.print(&format!("Writing JScop '{}'\n", path.display()));
        cx.count(EXPORTED);
        Ok(())
    }

    fn role(&self) -> Role {
        Role::Required
    }
}

impl Pass<ScopUnit> for Import {
    fn run(&self, unit: &mut ScopUnit, cx: &mut ScopContext) -> PassResult {
        let path = path_of(unit, cx, &self.directory, &self.postfix);
        let text = match File::open(&path).and_then(|file| files::read_below(file, MEBIBYTES)) {
            // A user may have edited the file of only one region.
            Err(error)
                if error.kind() == ErrorKind::NotFound && Path::new(&self.directory).is_dir() =>
            {
                cx.print(&format!(
                    "warning: there is no JScop '{}', so that region imports nothing\n",
                    path.display()
                ));
                return Ok(());
            }
            text => {
                text.map_err(|error| failure(&path, format_args!("cannot read it: {error}")))?
            }
        };
        let file =
            serde_json::from_slice(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text));
        let file = file.map_err(|error| failure(&path, format_args!("it is not JSON: {error}")))?;
        match unit.scop().isl.within(self.budget, || read::read(unit, cx, &file)) {
            Ok((scop, accesses)) => {
                cx.count(IMPORTED);
                cx.add(ACCESSES, accesses);
                cx.add(ARRAYS, scop.arrays.len() - unit.scop().arrays.len());
                *unit.edit() = scop;
                cx.remark(&unit.body, unit.anchor, || {
                    format!("ordered as '{}' says", path.display())
                });
            }
            Err(Refusal::Budget) => unit.abandon(cx, "while importing, the work budget ran out"),
            Err(refusal) => return Err(failure(&path, refusal).into()),
        }
        Ok(())
    }

    fn role(&self) -> Role {
        Role::Required
    }
}

fn to_json(unit: &ScopUnit, cx: &ScopContext) -> lapidary_isl::Result<Value> {
    let scop = unit.scop();
    let array = |it: &Array| json!({"name": it.name, "sizes": it.size_texts(), "type": type_text(cx.ir(), it.element)});
    let statement = |(it, time): (&Statement, lapidary_isl::Map)| {
        let access = |kind, access: &Access| json!({"kind": kind, "relation": scop.plain_relation(it, access).to_string()});
        let accesses =
            it.reads().map(|read| access("read", read.1)).chain([access("write", &it.write)]);
        json!({
            "accesses": accesses.collect::<Vec<_>>(),
            "domain": it.domain.to_string(),
            "name": it.name,
            "schedule": time.to_string(),
        })
    };
    let mut file = json!({
        "arrays": scop.arrays.iter().filter(|it| !it.is_scalar()).map(array).collect::<Vec<_>>(),
        "context": scop.context.to_string(),
        "name": scop.name,
        "statements": scop.statements.iter().zip(scop.times()?).map(statement).collect::<Vec<_>>(),
    });
    if let Some(location) = location(unit, cx) {
        file["location"] = location.into();
    }
    Ok(file)
}

/// `file:first-last`.
fn location(unit: &ScopUnit, cx: &ScopContext) -> Option<String> {
    let scop = unit.scop();
    let ops = scop.loops.iter().map(|it| it.op).chain(scop.statements.iter().map(|it| it.source));
    let places = ops.filter_map(|op| {
        let place = cx.ir().describe_location(unit.body.location(op)?)?;
        let (file, line) = place.rsplit_once(':')?.0.rsplit_once(':')?;
        Some((file.to_owned(), line.parse::<u32>().ok().filter(|&line| line > 0)?))
    });
    let places: Vec<_> = places.collect();
    let file = &places.first()?.0;
    let lines = || places.iter().filter(|it| it.0 == *file).map(|it| it.1);
    Some(format!("{file}:{}-{}", lines().min()?, lines().max()?))
}
