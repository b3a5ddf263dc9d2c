//! An XML file whose errors name their line.

use std::fmt::Display;
use std::path::Path;
use std::str::FromStr;

use roxmltree::{Document, Node, ParsingOptions};

use crate::map::MapError;
use crate::math::Vec2;

/// The deepest nesting of elements. The parser recurses, so this bounds its stack.
const MAX_DEPTH: usize = 100;
/// Tags in a file, and attributes too. The parser takes up to 250 bytes for one of each.
const MAX_TAGS: usize = 4_000_000;
/// Attributes of one element. The parser compares each with all the others.
const MAX_ATTRIBUTES: usize = 64;
/// No coordinate is further than this many pixels from the origin.
const MAX_PIXELS: f32 = 1e9;

/// A length or a coordinate.
pub(super) struct Pixels(pub(super) f32);

impl FromStr for Pixels {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        text.parse().ok().filter(|value: &f32| value.abs() <= MAX_PIXELS).map(Self).ok_or(())
    }
}

pub(super) struct Source<'x> {
    path: &'x Path,
    name: String,
    document: Document<'x>,
}

/// Refuses what would cost the parser more stack, memory or time than any file of Tiled's does.
fn screen(text: &str) -> Result<(), String> {
    if text.starts_with('{') {
        return Err("this is JSON; in Tiled, save it as .tmx, .tsx or .tx".to_owned());
    }
    if text.contains("<!ENTITY") || text.matches("xmlns").nth(MAX_ATTRIBUTES).is_some() {
        return Err("the file declares entities or many namespaces, which Tiled never does".into());
    }
    // The parser sets room aside for each of these signs, wherever it stands.
    if ['<', '='].iter().any(|&sign| text.matches(sign).nth(MAX_TAGS).is_some()) {
        return Err(format!(
            "the file is past the limit of {MAX_TAGS} tags or attributes; save its tile layers as \
             CSV or base64"
        ));
    }
    let (mut rest, mut depth) = (text, 0_usize);
    while let Some((_, tag)) = rest.split_once('<') {
        let mut unparsed = [("!--", "-->"), ("![CDATA[", "]]>"), ("?", "?>")].into_iter();
        if let Some((start, end)) = unparsed.find(|(start, _)| tag.starts_with(start)) {
            rest = tag[start.len()..].split_once(end).map_or("", |(_, after)| after);
            continue;
        }
        let (mut quote, mut attributes) = (None, 0);
        let end = tag.find(|c| {
            match quote {
                None if c == '"' || c == '\'' => (quote, attributes) = (Some(c), attributes + 1),
                Some(opening) if c == opening => quote = None,
                _ => {}
            }
            quote.is_none() && (c == '>' || c == '<')
        });
        let (tag, after) = tag.split_at(end.unwrap_or(tag.len()));
        if tag.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if tag.starts_with('!') && !tag.starts_with("!DOCTYPE") {
            return Err("the file declares its own elements, which Tiled never does".to_owned());
        } else if !tag.starts_with('!') && !tag.ends_with('/') {
            depth += 1;
        }
        if depth > MAX_DEPTH {
            return Err(format!("elements nest more than {MAX_DEPTH} deep"));
        }
        if attributes > MAX_ATTRIBUTES {
            return Err(format!("an element has more than {MAX_ATTRIBUTES} attributes"));
        }
        rest = after;
    }
    Ok(())
}

impl<'x> Source<'x> {
    /// Parses a file whose root element must be `root`.
    pub(super) fn parse(path: &'x Path, text: &'x str, root: &str) -> Result<Self, MapError> {
        let name = path.display().to_string();
        screen(text.trim_start()).map_err(|cause| MapError::new(&name, cause))?;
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

    /// Two attributes in pixels, each 0 if it is left out.
    pub(super) fn pair(&self, node: Node, x: &str, y: &str) -> Result<Vec2, MapError> {
        let pixels = |key| Ok(self.optional::<Pixels>(node, key)?.map_or(0.0, |it| it.0));
        Ok(Vec2::new(pixels(x)?, pixels(y)?))
    }
}

pub(super) fn children<'a, 'x>(
    parent: Node<'a, 'x>,
    tag: &'static str,
) -> impl Iterator<Item = Node<'a, 'x>> {
    parent.children().filter(move |node| node.has_tag_name(tag))
}

/// The class of an object or a tile. Tiled 1.9 wrote it as `class`, and the others as `type`.
pub(super) fn class<'a>(node: Node<'a, '_>) -> &'a str {
    let class = node.attribute("class").filter(|class| !class.is_empty());
    class.or(node.attribute("type")).unwrap_or_default()
}

pub(super) fn child<'a, 'x>(parent: Node<'a, 'x>, tag: &str) -> Option<Node<'a, 'x>> {
    parent.children().find(|node| node.has_tag_name(tag))
}
