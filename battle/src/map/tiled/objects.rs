//! The shapes on an object layer.

use std::collections::BTreeMap;
use std::f32::consts::PI;

use roxmltree::Node;

use super::xml::{Source, child};
use crate::map::{Bits, MapError, MapObject, source};
use crate::math::{Vec2, floor, in_polygon, max, min};

/// The corners of the polygon that stands for an ellipse.
const ELLIPSE_CORNERS: u8 = 32;
/// No coordinate is further than this many pixels from the origin.
const MAX_PIXELS: f32 = 1e9;

#[derive(Default)]
enum Shape {
    #[default]
    Rectangle,
    Ellipse,
    Polygon(Vec<Vec2>),
    Polyline(Vec<Vec2>),
}

/// An object as written, in pixels. It is filled from its template first, then from itself.
#[derive(Default)]
struct Written {
    name: String,
    class: String,
    position: Vec2,
    size: Vec2,
    degrees: f32,
    is_tile: bool,
    shape: Shape,
    properties: BTreeMap<String, String>,
}

fn pixels(text: &str) -> Option<f32> {
    text.trim().parse().ok().filter(|value: &f32| value.abs() <= MAX_PIXELS)
}

/// Replaces `value` if `node` has the attribute.
fn update(file: &Source, node: Node, key: &str, value: &mut f32) -> Result<(), MapError> {
    if let Some(text) = node.attribute(key) {
        let bad = || file.error(node, format!("{text:?} is no valid `{key}`"));
        *value = pixels(text).ok_or_else(bad)?;
    }
    Ok(())
}

fn points(file: &Source, node: Node) -> Result<Vec<Vec2>, MapError> {
    let point = |pair: &str| {
        let both = pair.split_once(',').and_then(|(x, y)| Some(Vec2::new(pixels(x)?, pixels(y)?)));
        both.ok_or_else(|| file.error(node, format!("{pair:?} is no point")))
    };
    file.required::<String>(node, "points")?.split_whitespace().map(point).collect()
}

impl Written {
    fn overlay(&mut self, file: &Source, node: Node) -> Result<(), MapError> {
        if let Some(name) = node.attribute("name") {
            name.clone_into(&mut self.name);
        }
        if let Some(class) = node.attribute("class").or(node.attribute("type")) {
            class.clone_into(&mut self.class);
        }
        update(file, node, "x", &mut self.position.x)?;
        update(file, node, "y", &mut self.position.y)?;
        update(file, node, "width", &mut self.size.x)?;
        update(file, node, "height", &mut self.size.y)?;
        update(file, node, "rotation", &mut self.degrees)?;
        self.is_tile |= node.has_attribute("gid");
        for part in node.children() {
            match part.tag_name().name() {
                "ellipse" => self.shape = Shape::Ellipse,
                "polygon" => self.shape = Shape::Polygon(points(file, part)?),
                "polyline" => self.shape = Shape::Polyline(points(file, part)?),
                "properties" => {
                    for property in part.children().filter(|node| node.has_tag_name("property")) {
                        let value = property.attribute("value").or(property.text()).unwrap_or("");
                        self.properties.insert(file.required(property, "name")?, value.to_owned());
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn overlay_template(&mut self, file: &Source, relative: &str) -> Result<(), MapError> {
        let path = file.path().with_file_name(relative);
        let bytes = source::read(&path)?;
        let text = source::decode(&bytes);
        let template = Source::parse(&path, &text, "template")?;
        let missing = || template.error(template.root(), "<template> has no <object>");
        self.overlay(&template, child(template.root(), "object").ok_or_else(missing)?)
    }

    /// The corners, before the object is turned and moved into place.
    fn outline(&self) -> Vec<Vec2> {
        // A tile hangs from its bottom left corner, and every other shape from its top left.
        let top = if self.is_tile { -self.size.y } else { 0.0 };
        let scaled = |unit: Vec2| Vec2::new(unit.x * self.size.x, top + unit.y * self.size.y);
        match &self.shape {
            Shape::Rectangle => [Vec2::ZERO, Vec2::X, Vec2::splat(1.0), Vec2::Y].map(scaled).into(),
            Shape::Ellipse => (0..ELLIPSE_CORNERS)
                .map(|corner| {
                    Vec2::from_angle(f32::from(corner) / f32::from(ELLIPSE_CORNERS / 2) * PI)
                })
                .map(|unit| scaled((unit + Vec2::splat(1.0)) / 2.0))
                .collect(),
            Shape::Polygon(points) | Shape::Polyline(points) => points.clone(),
        }
    }
}

/// An object placed on the map, in cells.
pub(super) struct Object {
    written: Written,
    outline: Vec<Vec2>,
    low: Vec2,
    high: Vec2,
}

impl Object {
    /// `tile` is a cell's size in pixels, and `origin` the map's first column and row.
    pub(super) fn read(
        file: &Source,
        node: Node,
        tile: Vec2,
        origin: Vec2,
    ) -> Result<Self, MapError> {
        let mut written = Written::default();
        if let Some(template) = node.attribute("template") {
            (written.overlay_template(file, template))
                .map_err(|error| file.error(node, format!("in its template: {error}")))?;
        }
        written.overlay(file, node)?;
        for layer in node.ancestors() {
            let mut offset = Vec2::ZERO;
            update(file, layer, "offsetx", &mut offset.x)?;
            update(file, layer, "offsety", &mut offset.y)?;
            written.position += offset;
        }
        let facing = Vec2::from_angle(written.degrees / 180.0 * PI);
        let place = |corner: Vec2| {
            let pixel = written.position + corner.rotate(facing);
            Vec2::new(pixel.x / tile.x, pixel.y / tile.y) - origin
        };
        let outline: Vec<_> = written.outline().into_iter().map(place).collect();
        let bound = |pick: fn(f32, f32) -> f32| {
            let both = |a: Vec2, b: Vec2| Vec2::new(pick(a.x, b.x), pick(a.y, b.y));
            outline.iter().copied().reduce(both).unwrap_or(place(Vec2::ZERO))
        };
        Ok(Self { low: bound(min), high: bound(max), written, outline })
    }

    /// Blocks the cells whose centre is inside the shape and those that its outline passes through,
    /// so that a wall thinner than a cell still has no gap.
    pub(super) fn block(&self, cells: &mut Bits) {
        let is_closed = !matches!(self.written.shape, Shape::Polyline(_));
        let closing = self.outline.last().zip(self.outline.first()).filter(|_| is_closed);
        let edges = self.outline.iter().zip(self.outline.iter().skip(1)).chain(closing);
        // A line on a border between cells has no inside, so touching a cell is enough.
        let is_flat = !is_closed || self.low.x == self.high.x || self.low.y == self.high.y;
        let half = if is_flat { 0.5 } else { 0.499 };
        for y in floor(self.low.y).max(0)..=floor(self.high.y).min(cells.height() - 1) {
            for x in floor(self.low.x).max(0)..=floor(self.high.x).min(cells.width() - 1) {
                let centre = Vec2::new(x as f32 + 0.5, y as f32 + 0.5);
                if is_closed && in_polygon(centre, &self.outline)
                    || edges.clone().any(|(&a, &b)| crosses_square(a - centre, b - centre, half))
                {
                    cells.fill(x, y, 1, 1, true);
                }
            }
        }
    }

    pub(super) fn into_place(self) -> MapObject {
        MapObject {
            name: self.written.name,
            class: self.written.class,
            position: (self.low + self.high) / 2.0,
            size: self.high - self.low,
            properties: self.written.properties.into_iter().collect(),
        }
    }
}

/// Whether a segment touches the square with this half-side around the origin.
fn crosses_square(a: Vec2, b: Vec2, half: f32) -> bool {
    let overlaps = |a: f32, b: f32| min(a, b) <= half && max(a, b) >= -half;
    let along = b - a;
    overlaps(a.x, b.x)
        && overlaps(a.y, b.y)
        && along.cross(a).abs() <= half * (along.x.abs() + along.y.abs())
}
