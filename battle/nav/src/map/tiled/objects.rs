//! The objects on an object layer, each completed by its template and its tile as Tiled does it.

use std::collections::{BTreeMap, HashMap};
use std::f32::consts::PI;
use std::rc::Rc;

use roxmltree::Node;

use super::budget::Budget;
use super::properties::{self, Properties, Value};
use super::tileset::Tile;
use super::xml::{Pixels, Source, class};
use crate::map::{MapError, MapObject};
use crate::math::{Vec2, min};

/// The corners of the polygon that stands for an ellipse or a capsule.
const ROUND_CORNERS: u8 = 32;
/// The longest name that stands for an object in a property. It is copied for each reference.
const MAX_NAME_BYTES: usize = 64;

/// How much of a file is heeded.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reading {
    Whole,
    /// No tileset, tile layer's offset, capsule or type of a property. The first release's saves
    /// know their map only by the digest of this reading.
    FirstRelease,
}

#[derive(Clone, Default)]
enum Shape {
    #[default]
    Rectangle,
    Point,
    Ellipse,
    Capsule,
    Polygon(Rc<[Vec2]>),
    Polyline(Rc<[Vec2]>),
}

/// An object in pixels, but for its position. It shares what it takes from a template or a tile.
#[derive(Default)]
pub(super) struct Object {
    name: Rc<str>,
    class: Rc<str>,
    size: Vec2,
    degrees: f32,
    shape: Shape,
    properties: Properties,
    template: Option<Rc<Object>>,
    tile: Option<Rc<Tile>>,
}

fn points(file: &Source, node: Node) -> Result<Rc<[Vec2]>, MapError> {
    let pixels = |text: &str| text.parse().ok().map(|Pixels(value)| value);
    let point = |pair: &str| {
        let both = pair.split_once(',').and_then(|(x, y)| Some(Vec2::new(pixels(x)?, pixels(y)?)));
        both.ok_or_else(|| file.error(node, format!("{pair:?} is no point")))
    };
    file.required::<String>(node, "points")?.split_whitespace().map(point).collect()
}

impl Object {
    pub(super) fn read(
        file: &Source,
        node: Node,
        template: Option<Rc<Self>>,
        tile: Option<Rc<Tile>>,
        reading: Reading,
    ) -> Result<Self, MapError> {
        let blank = Self::default();
        let base = template.as_deref().unwrap_or(&blank);
        let own_or = |own: &str, inherited: &Rc<str>| match own {
            "" => inherited.clone(),
            own => own.into(),
        };
        let inherited_class = match (&template, &tile) {
            (None, Some(tile)) => &tile.class,
            _ => &base.class,
        };
        let size = file.pair(node, "width", "height")?;
        let mut shape = base.shape.clone();
        for part in node.children() {
            shape = match part.tag_name().name() {
                "point" => Shape::Point,
                "ellipse" => Shape::Ellipse,
                "capsule" if reading == Reading::Whole => Shape::Capsule,
                "text" => Shape::Rectangle,
                "polygon" => Shape::Polygon(points(file, part)?),
                "polyline" => Shape::Polyline(points(file, part)?),
                _ => continue,
            };
        }
        Ok(Self {
            name: own_or(node.attribute("name").unwrap_or_default(), &base.name),
            class: own_or(class(node), inherited_class),
            size: if template.is_none() || size.x > 0.0 && size.y > 0.0 { size } else { base.size },
            degrees: file.optional(node, "rotation")?.map_or(base.degrees, |Pixels(it)| it),
            shape,
            properties: properties::read(file, node, reading == Reading::Whole)?,
            tile: tile.or_else(|| base.tile.clone()),
            template,
        })
    }

    pub(super) fn facing(&self) -> Vec2 {
        Vec2::from_angle(self.degrees / 180.0 * PI)
    }

    pub(super) fn is_closed(&self) -> bool {
        self.tile.is_some() || !matches!(self.shape, Shape::Polyline(_))
    }

    /// The corners, before the object is turned and moved into place.
    pub(super) fn corners(&self) -> Vec<Vec2> {
        let scaled = |unit: Vec2, size: Vec2| Vec2::new(unit.x * size.x, unit.y * size.y);
        let square = [Vec2::ZERO, Vec2::X, Vec2::splat(1.0), Vec2::Y];
        let circle = (0..ROUND_CORNERS)
            .map(|corner| Vec2::from_angle(f32::from(corner) / f32::from(ROUND_CORNERS / 2) * PI));
        let size = self.size;
        match (&self.tile, &self.shape) {
            (Some(tile), _) => {
                let side = |own: f32, natural: f32| if own == 0.0 { natural } else { own };
                let size = Vec2::new(side(size.x, tile.size.x), side(size.y, tile.size.y));
                let zoom =
                    |side: f32, natural: f32| if natural < 1.0 { 1.0 } else { side / natural };
                let zoom = Vec2::new(zoom(size.x, tile.size.x), zoom(size.y, tile.size.y));
                let offset = scaled(tile.offset, zoom);
                square.map(|unit| scaled(unit - tile.anchor, size) + offset).into()
            }
            (_, Shape::Rectangle) => square.map(|unit| scaled(unit, size)).into(),
            (_, Shape::Ellipse) => {
                circle.map(|unit| scaled((unit + Vec2::splat(1.0)) / 2.0, size)).collect()
            }
            (_, Shape::Capsule) => {
                let radius = min(size.x, size.y) / 2.0;
                let reach = size / 2.0 - Vec2::splat(radius);
                // Each quarter of the circle has both its ends, with a straight side between them.
                let circle: Vec<Vec2> = circle.collect();
                let quarter = usize::from(ROUND_CORNERS / 4);
                let signs = [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]].into_iter();
                let arcs = signs.enumerate().flat_map(|(turn, sign)| {
                    let centre = size / 2.0 + scaled(sign.into(), reach);
                    let arc = circle.iter().cycle().skip(turn * quarter).take(quarter + 1);
                    arc.map(move |&unit| centre + unit * radius)
                });
                arcs.collect()
            }
            (_, Shape::Polygon(points) | Shape::Polyline(points)) if !points.is_empty() => {
                points.to_vec()
            }
            _ => vec![Vec2::ZERO],
        }
    }

    /// The tile's properties, the template's and its own. A later one replaces an earlier one.
    fn properties(&self) -> impl Iterator<Item = &(String, Value)> {
        let tile = self.tile.iter().flat_map(|tile| &tile.properties);
        tile.chain(self.template.iter().flat_map(|it| &it.properties)).chain(&self.properties)
    }
}

/// An object with its bounding box on the map, in cells.
pub(super) struct Placed {
    pub(super) object: Object,
    pub(super) id: u32,
    pub(super) centre: Vec2,
    pub(super) size: Vec2,
    pub(super) is_wall: bool,
}

/// The objects that are not walls, as the map's named places.
pub(super) fn places(all: &[Placed], budget: &mut Budget) -> Result<Vec<MapObject>, String> {
    let places = || all.iter().filter(|placed| !placed.is_wall);
    let mut namesakes = HashMap::<&str, usize>::new();
    for Placed { object, .. } in places() {
        budget.keep(object.name.len() + object.class.len())?;
        *namesakes.entry(&object.name).or_default() += 1;
    }
    let by_id: HashMap<u32, &Placed> = all.iter().map(|placed| (placed.id, placed)).collect();
    let refer = |id: u32| {
        let Some(Placed { object: Object { name, .. }, centre, is_wall, .. }) = by_id.get(&id)
        else {
            return Value::Text(format!("deleted object {id}"));
        };
        let is_word = name.len() <= MAX_NAME_BYTES && name.starts_with(char::is_alphabetic);
        match !is_wall && is_word && namesakes[&**name] == 1 {
            true => Value::Text(name.to_string()),
            false => Value::Plain(format!("[{}, {}]", centre.x, centre.y)),
        }
    };
    let mut place = |Placed { object, centre, size, .. }: &Placed| {
        let mut properties = BTreeMap::new();
        for (name, value) in object.properties() {
            let text = value.text(&refer);
            budget.keep(size_of::<(String, String)>() + name.len() + text.len())?;
            match value.is_set() {
                true => properties.insert(name.clone(), text),
                false => properties.remove(name),
            };
        }
        let (name, class) = (object.name.to_string(), object.class.to_string());
        let properties = properties.into_iter().collect();
        Ok(MapObject { name, class, position: *centre, size: *size, properties })
    };
    places().map(&mut place).collect()
}
