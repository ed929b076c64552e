//! `--report`: one HTML page that tells all of a run.
//!
//! The page holds nothing from the input as markup. All data is JSON, deflated and in base64, with a
//! piece for each function that the browser unpacks when it is looked at.

mod history;
mod sources;

use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};

use base64::Engine;
use lapidary_ir::Module;
use lapidary_pass::{Activity, Log, PassError, Pipeline, Settings};
use rayon::prelude::*;
use serde_json::{Value, json};

use self::history::Recorder;
use self::sources::Sources;
use super::report::{Selection, Stages};
use crate::cli::failure::Failure;
use crate::cli::input::Source;
use crate::cli::output::write_to;

const HEAD: &str =
    concat!(include_str!("head.html"), "<style>\n", include_str!("page.css"), "</style>\n");

const SCRIPT: &str = concat!(
    "<script>\n'use strict';\n",
    include_str!("dom.js"),
    include_str!("graph.js"),
    include_str!("function.js"),
    include_str!("remarks.js"),
    include_str!("page.js"),
    "</script>\n"
);

const INDEX: &str = "index.html";

/// How the page of one module among several ends.
const SUFFIX: &str = ".report.html";

const DEFLATE_LEVEL: u8 = 3;

pub(super) struct Page {
    directory: PathBuf,
    recorder: Recorder,
}

/// What a page is about.
pub(super) struct Run<'a> {
    pub(super) source: &'a Source,
    /// Where it starts, if it is one of several modules in the file.
    pub(super) part: Option<usize>,
    pub(super) module: &'a Module,
    pub(super) pipeline: &'a Pipeline,
    pub(super) log: &'a Log,
    pub(super) stages: &'a Stages,
    pub(super) error: Option<&'a PassError>,
}

fn pack(json: &str) -> String {
    let bytes = miniz_oxide::deflate::compress_to_vec(json.as_bytes(), DEFLATE_LEVEL);
    base64::engine::general_purpose::STANDARD.encode(bytes)
}

/// Whether it means only itself, in a file's name, a link and markup.
fn is_plain(character: char) -> bool {
    character.is_ascii_alphanumeric() || "-_.".contains(character)
}

impl Page {
    pub(super) fn new(directory: &Path, functions: Selection, settings: &mut Settings) -> Self {
        let recorder = Recorder::new(functions);
        settings.instruments.push(Box::new(recorder.clone()));
        (settings.remarks, settings.statistics, settings.timing) = (true, true, true);
        Self { directory: directory.to_owned(), recorder }
    }

    pub(super) fn write(&self, run: &Run<'_>) -> Result<(), Failure> {
        let (histories, mut sources) = (self.recorder.take(), Sources::new(run.source, run.module));
        let (mut remarks, mut marked) = (Vec::new(), Vec::new());
        for (function, history) in histories.iter().enumerate() {
            for noted in &history.remarks {
                let remark = &noted.remark;
                let (file, line, column) = sources.place(remark).unwrap_or_default();
                remarks.push(json!([
                    remark.pass,
                    function,
                    noted.step,
                    remark.message,
                    file,
                    line,
                    column
                ]));
                if remark.details != Default::default() {
                    let before = remark.details.before.iter().map(|text| ("old loops", &**text));
                    let texts =
                        remark.details.texts.iter().map(|(title, text)| (&**title, &**text));
                    let (remark, texts) = (remarks.len() - 1, Vec::from_iter(before.chain(texts)));
                    marked
                        .push(json!({ "remark": remark, "blocks": noted.blocks, "texts": texts }));
                }
            }
        }
        let times = run.log.times().into_iter().map(|row| {
            json!([row.name, row.activity == Activity::Analysis, row.time.as_secs_f64(), row.runs])
        });
        let stages = run.stages.finished.iter().map(|it| json!([it.0, it.2.as_secs_f64()]));
        let summary = json!({
            "title": run.source.title(),
            "pipeline": run.pipeline.to_string(),
            "error": run.error.map(PassError::to_string),
            "stages": stages.collect::<Value>(),
            "times": times.collect::<Value>(),
            "statistics": run.log.statistics(),
            "functions": histories.iter().map(|it| it.summary()).collect::<Value>(),
            "remarks": remarks,
            "details": marked,
            "files": sources.excerpts(),
        });
        let functions = histories.into_par_iter().map(|history| pack(&history.into_steps()));
        let (summary, functions) =
            rayon::join(|| pack(&summary.to_string()), || functions.collect::<Vec<_>>());

        let made = fs::create_dir_all(&self.directory);
        made.map_err(|error| Failure::io(format!("create {}", self.directory.display()), error))?;
        let name = file_name(run);
        write_to(&self.directory.join(&name), |out| {
            out.write_all(HEAD.as_bytes())?;
            for piece in std::iter::once(&summary).chain(&functions) {
                out.write_all(
                    format!("<script type=\"text/plain\">{piece}</script>\n").as_bytes(),
                )?;
            }
            Ok(out.write_all(SCRIPT.as_bytes())?)
        })?;
        if name == INDEX { Ok(()) } else { self.write_index() }
    }

    /// Lists the pages of a build, again if another compiler has added one in the meantime.
    fn write_index(&self) -> Result<(), Failure> {
        let mut listed = Vec::new();
        loop {
            let entries = fs::read_dir(&self.directory).into_iter().flatten().flatten();
            let mut names: Vec<_> =
                entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
            names.retain(|name| name.ends_with(SUFFIX) && name.chars().all(is_plain));
            names.sort();
            if names == listed {
                return Ok(());
            }
            let item = |name: &String| {
                format!("<li><a href=\"{name}\">{}</a>\n", name.trim_end_matches(SUFFIX))
            };
            let items: String = names.iter().map(item).collect();
            let text = format!("{HEAD}<main><h2>Modules</h2><ul>\n{items}</ul></main>\n");
            write_to(&self.directory.join(INDEX), |out| Ok(out.write_all(text.as_bytes())?))?;
            listed = names;
        }
    }
}

/// The units of a build, and the parts of a split file, have a page each.
fn file_name(Run { source, part, .. }: &Run<'_>) -> String {
    if source.translated_from.is_none() && part.is_none() {
        return INDEX.to_owned();
    }
    let path = Path::new(source.title());
    let whole = (std::path::absolute(path).ok(), part);
    let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(whole) as u32;
    let stem = path.file_name().unwrap_or_default().to_string_lossy();
    let stem: String =
        stem.chars().take(100).map(|it| if is_plain(it) { it } else { '_' }).collect();
    format!("{stem}-{hash:08x}{SUFFIX}")
}
