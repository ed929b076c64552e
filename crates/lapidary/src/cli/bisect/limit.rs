//! The optimizer's side of bisection: it numbers the executions of optimizations, and leaves out
//! those past a limit.
//!
//! `lapidary bisect` names a directory in an environment variable. Each module that is optimized
//! finds its limit in the plan there, and leaves a record. Modules are told apart by what they
//! hold, so neither the order of a build nor its temporary names matter.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{env, fs, io};

use lapidary_ir::Module;
use lapidary_pass::{Gate, Ir};
use serde_json::{Value, json};

use crate::cli::failure::{Failure, write_to_stderr};
use crate::cli::opt::{Namer, function_text};

pub(super) const VARIABLE: &str = "LAPIDARY_BISECT";
const PLAN: &str = "plan";
const RECORD_PREFIX: &str = "record-";

pub(super) const UNLIMITED: u64 = u64::MAX;

/// How many executions each module gets.
pub(super) struct Plan {
    /// By the module's key.
    pub(super) limits: BTreeMap<String, u64>,
    pub(super) others: u64,
}

impl Plan {
    pub(super) fn write(&self, directory: &Path) -> io::Result<()> {
        let plan = json!({ "limits": self.limits, "others": self.others });
        fs::write(directory.join(PLAN), plan.to_string())
    }

    fn limit_of(key: &str, directory: &Path) -> io::Result<u64> {
        let plan: Value = serde_json::from_slice(&fs::read(directory.join(PLAN))?)?;
        let limit = plan["limits"][key].as_u64().or(plan["others"].as_u64());
        limit.ok_or_else(|| io::Error::other("it holds no plan"))
    }
}

/// The execution whose number is the limit.
#[derive(Clone, Default)]
pub(super) struct Execution {
    pub(super) pass: String,
    pub(super) function: Option<String>,
    pub(super) before: String,
    pub(super) after: String,
}

impl Execution {
    pub(super) fn describe(&self) -> String {
        let function = self.function.as_ref().map(|name| format!("function '{name}'"));
        format!("pass '{}' on {}", self.pass, function.as_deref().unwrap_or("the module"))
    }
}

/// What became of one module.
#[derive(Default)]
pub(super) struct Record {
    pub(super) key: String,
    pub(super) name: String,
    /// The numbers of the executions that changed something.
    pub(super) changes: Vec<u64>,
    pub(super) last: Option<Execution>,
}

impl Record {
    fn write(&self, directory: &Path) -> io::Result<()> {
        let last = self.last.as_ref().map(|it| json!([it.pass, it.function, it.before, it.after]));
        let record =
            json!({ "key": self.key, "name": self.name, "changes": self.changes, "last": last });
        // Renamed once whole, since a build that runs out of time is ended wherever it is.
        let file = tempfile::Builder::new().prefix("part-").tempfile_in(directory)?;
        fs::write(&file, record.to_string())?;
        let unique = file.path().file_name().unwrap_or_default().display().to_string();
        file.persist(directory.join(format!("{RECORD_PREFIX}{unique}")))?;
        Ok(())
    }

    fn from_json(record: &Value) -> Option<Self> {
        let text = |value: &Value| value.as_str().map(str::to_owned);
        let execution = |parts: &Value| {
            let (pass, before, after) = (text(&parts[0])?, text(&parts[2])?, text(&parts[3])?);
            Some(Execution { pass, function: text(&parts[1]), before, after })
        };
        Some(Self {
            key: text(&record["key"])?,
            name: text(&record["name"])?,
            changes: record["changes"].as_array()?.iter().filter_map(Value::as_u64).collect(),
            last: execution(&record["last"]),
        })
    }

    /// One for each module, in the order of their names. Modules that are alike count as one.
    pub(super) fn read_all(directory: &Path) -> io::Result<Vec<Self>> {
        let mut records = Vec::new();
        for entry in fs::read_dir(directory)? {
            let entry = entry?;
            if entry.file_name().as_encoded_bytes().starts_with(RECORD_PREFIX.as_bytes()) {
                records.extend(Self::from_json(&serde_json::from_slice(&fs::read(entry.path())?)?));
            }
        }
        records.sort_by(|a, b| (&a.key, &a.name).cmp(&(&b.key, &b.name)));
        records.dedup_by(|twin, first| {
            let is_twin = twin.key == first.key;
            first.changes.extend(twin.changes.iter().filter(|_| is_twin));
            is_twin
        });
        for record in &mut records {
            record.changes.sort_unstable();
            record.changes.dedup();
        }
        records.sort_by(|a, b| (&a.name, &a.key).cmp(&(&b.name, &b.key)));
        Ok(records)
    }
}

/// It leaves out the initializers of variables, which may hold the time or the place of the build.
fn key_of(module: &Module, pipeline: &str) -> String {
    let (mut hasher, symbols) = (DefaultHasher::new(), module.symbols());
    pipeline.hash(&mut hasher);
    symbols.all().iter().for_each(|&symbol| symbols.display_name(symbol).hash(&mut hasher));
    for (symbol, body) in module.bodies() {
        function_text(body, symbols, symbol).hash(&mut hasher);
    }
    format!("{:016x}", hasher.finish())
}

#[derive(Default)]
struct State {
    limit: u64,
    count: u64,
    /// The numbers of the executions that have begun and not ended.
    open: Vec<u64>,
    namer: Namer,
    record: Record,
}

/// The gate. It needs a pool of one thread.
pub(crate) struct Limiter {
    stated: Option<u64>,
    directory: Option<PathBuf>,
    state: Mutex<State>,
}

impl Limiter {
    /// There is one if `--bisect-limit` has `stated` a limit, or if a bisection is under way.
    pub(crate) fn new(stated: Option<u64>) -> Option<Arc<Self>> {
        let directory = env::var_os(VARIABLE).filter(|it| !it.is_empty()).map(PathBuf::from);
        let is_needed = stated.is_some() || directory.is_some();
        is_needed.then(|| Arc::new(Self { stated, directory, state: Mutex::default() }))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn unusable(directory: &Path, error: io::Error) -> Failure {
        Failure::io(format!("use the directory {} in {VARIABLE}", directory.display()), error)
            .with_note("`lapidary bisect --test CMD` sets that variable for its test")
    }

    /// Starts counting for a module.
    pub(crate) fn start(&self, name: &str, module: &Module, pipeline: &str) -> Result<(), Failure> {
        let mut state = State { limit: self.stated.unwrap_or(UNLIMITED), ..State::default() };
        if let Some(directory) = &self.directory {
            (state.record.key, state.record.name) = (key_of(module, pipeline), name.to_owned());
            let planned = Plan::limit_of(&state.record.key, directory);
            state.limit = state.limit.min(planned.map_err(|it| Self::unusable(directory, it))?);
        }
        *self.state() = state;
        Ok(())
    }

    /// Tells what ran.
    pub(crate) fn finish(&self) -> Result<(), Failure> {
        let State { limit, count, record, .. } = std::mem::take(&mut *self.state());
        match (&self.directory, &record.last) {
            (Some(directory), _) => {
                return record.write(directory).map_err(|error| Self::unusable(directory, error));
            }
            (None, Some(last)) => {
                write_to_stderr(format!("the last execution is {limit}, {}\n", last.describe()));
            }
            (None, None) => write_to_stderr(format!("{count} executions ran\n")),
        }
        Ok(())
    }
}

impl Gate for Limiter {
    fn enter(&self, pass: &'static str, ir: Ir<'_>) -> bool {
        let state = &mut *self.state();
        if state.count == state.limit {
            return false;
        }
        state.count += 1;
        state.open.push(state.count);
        if state.count == state.limit {
            let (pass, function, before) = (pass.into(), ir.function_name(), state.namer.text(ir));
            state.record.last = Some(Execution { pass, function, after: before.clone(), before });
        }
        true
    }

    fn leave(&self, ir: Ir<'_>, changed: bool) {
        let state = &mut *self.state();
        let Some(number) = state.open.pop().filter(|_| changed) else { return };
        state.record.changes.push(number);
        if let Some(last) = state.record.last.as_mut().filter(|_| number == state.limit) {
            last.after = state.namer.text(ir);
        }
    }
}
