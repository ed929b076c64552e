//! What a page of the manual holds that can be checked.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::workspace::root;

pub struct Page {
    /// Its path from the root of the repository.
    pub name: String,
    pub path: PathBuf,
    pub blocks: Vec<Block>,
    pub links: Vec<String>,
    /// What follows `#` in a link to each heading.
    pub anchors: Vec<String>,
}

/// A block of code.
pub struct Block {
    pub language: String,
    /// The last inline code before it.
    pub introduction: String,
    pub text: String,
}

impl Block {
    pub fn has_commands(&self) -> bool {
        self.language == "sh" || self.language == "console"
    }
}

impl Page {
    pub fn all() -> Result<Vec<Page>> {
        let mut names = vec![super::README.to_owned()];
        for entry in fs::read_dir(root().join("docs"))? {
            names.push(format!("docs/{}", entry?.file_name().display()));
        }
        names.sort();
        names.into_iter().filter(|name| name.ends_with(".md")).map(Page::read).collect()
    }

    fn read(name: String) -> Result<Page> {
        let path = root().join(&name).canonicalize()?;
        let markdown = fs::read_to_string(&path)?;
        let (mut blocks, mut links, mut anchors) = (Vec::new(), Vec::new(), Vec::new());
        let (mut language, mut last_code, mut text) = (String::new(), String::new(), String::new());
        for event in Parser::new_ext(&markdown, Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    links.push(dest_url.into_string());
                }
                Event::Start(Tag::Heading { .. } | Tag::CodeBlock(CodeBlockKind::Indented)) => {
                    text.clear();
                }
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(label))) => {
                    (language, text) = (label.into_string(), String::new());
                }
                Event::Text(part) => text += &part,
                Event::Code(part) => {
                    text += &part;
                    last_code = part.into_string();
                }
                Event::End(TagEnd::Heading(_)) => anchors.push(anchor_of(&text)),
                Event::End(TagEnd::CodeBlock) => blocks.push(Block {
                    language: std::mem::take(&mut language),
                    introduction: last_code.clone(),
                    text: text.clone(),
                }),
                _ => {}
            }
        }
        Ok(Page { name, path, blocks, links, anchors })
    }
}

/// As GitHub makes it.
fn anchor_of(heading: &str) -> String {
    let is_dropped = |it: char| !it.is_alphanumeric() && !" -_".contains(it);
    heading.to_lowercase().replace(is_dropped, "").replace(' ', "-")
}
