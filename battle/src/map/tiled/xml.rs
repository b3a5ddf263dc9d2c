//! An XML file whose errors name their line.

use std::fmt::Display;
use std::path::Path;
use std::str::FromStr;

use roxmltree::{Document, Node, ParsingOptions};

use crate::map::MapError;

/// The deepest nesting of elements. The parser recurses, so this bounds its stack.
const MAX_DEPTH: usize = 100;

pub(super) struct Source<'x> {
    path: &'x Path,
    name: String,
    document: Document<'x>,
}

/// Whether elements nest too deeply, counting every tag that does not end itself as open.
fn is_too_deep(text: &str) -> bool {
    let mut depth = 0_usize;
    text.split('<').skip(1).any(|tag| {
        let mut quote = None;
        let end = tag.find(|c| {
            match quote {
                None if c == '"' || c == '\'' => quote = Some(c),
                Some(opening) if c == opening => quote = None,
                _ => {}
            }
            c == '>' && quote.is_none()
        });
        if tag.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !tag.starts_with(['!', '?']) && !tag[..end.unwrap_or(0)].ends_with('/') {
            depth += 1;
        }
        depth > MAX_DEPTH
    })
}

impl<'x> Source<'x> {
    /// Parses a file whose root element must be `root`.
    pub(super) fn parse(path: &'x Path, text: &'x str, root: &str) -> Result<Self, MapError> {
        let name = path.display().to_string();
        if is_too_deep(text) {
            return Err(MapError::new(&name, format!("elements nest more than {MAX_DEPTH} deep")));
        }
        if text.contains("<!ENTITY") {
            return Err(MapError::new(&name, "the file declares entities, which Tiled never does"));
        }
        // Old versions of Tiled wrote a DOCTYPE.
        let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
        let text = if text.trim_start().starts_with("<?") { text.trim_start() } else { text };
        let document = Document::parse_with_options(text, options)
            .map_err(|error| MapError::new(&name, format!("the XML is malformed: {error}")))?;
        let file = Self { path, name, document };
        let found = file.root().tag_name().name();
        if found != root {
            return Err(
                file.error(file.root(), format!("expected a Tiled <{root}>, not <{found}>"))
            );
        }
        Ok(file)
    }

    pub(super) fn path(&self) -> &Path {
        self.path
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn root(&self) -> Node<'_, 'x> {
        self.document.root_element()
    }

    pub(super) fn error(&self, node: Node, cause: impl Display) -> MapError {
        let line = self.document.text_pos_at(node.range().start).row;
        MapError::at(&self.name, line as usize, cause)
    }

    pub(super) fn optional<T: FromStr>(
        &self,
        node: Node,
        key: &str,
    ) -> Result<Option<T>, MapError> {
        let Some(text) = node.attribute(key) else { return Ok(None) };
        let tag = node.tag_name().name();
        let bad = |_| self.error(node, format!("{text:?} is no valid `{key}` for <{tag}>"));
        text.trim().parse().map(Some).map_err(bad)
    }

    pub(super) fn required<T: FromStr>(&self, node: Node, key: &str) -> Result<T, MapError> {
        let tag = node.tag_name().name();
        self.optional(node, key)?.ok_or_else(|| self.error(node, format!("<{tag}> has no `{key}`")))
    }
}

pub(super) fn child<'a, 'x>(parent: Node<'a, 'x>, tag: &str) -> Option<Node<'a, 'x>> {
    parent.children().find(|node| node.has_tag_name(tag))
}
