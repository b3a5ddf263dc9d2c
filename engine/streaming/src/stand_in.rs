//! Components that are stored as something else.

use std::marker::PhantomData;

use retick::WorldError;
use retick::prelude::*;

/// A pair of component types and the conversions between them, with the types erased.
pub(crate) trait StandIn: Send + Sync {
    /// The name of the component that is not stored.
    fn replaced(&self) -> String;
    fn register(&self, world: &mut World) -> Result<(), WorldError>;
    /// Gives `copy` the stand-in for the component of `original`, if that has one.
    fn encode(&self, original: (&World, Entity), copy: (&mut World, Entity));
    /// Turns an entity's stand-in, if it has one, back into the component.
    fn decode(&self, contents: &mut World, entity: Entity);
}

pub(crate) struct Swap<C, S, E, D> {
    encode: E,
    decode: D,
    types: PhantomData<fn(C, S)>,
}

impl<C, S, E, D> Swap<C, S, E, D> {
    pub(crate) fn new(encode: E, decode: D) -> Self {
        Self { encode, decode, types: PhantomData }
    }
}

impl<C, S, E, D> StandIn for Swap<C, S, E, D>
where
    C: Component,
    S: Component,
    E: Fn(&C) -> S + Send + Sync,
    D: Fn(S) -> C + Send + Sync,
{
    fn replaced(&self) -> String {
        C::stable_name()
    }

    fn register(&self, world: &mut World) -> Result<(), WorldError> {
        world.register::<C>().and_then(|()| world.register::<S>())
    }

    fn encode(&self, (world, original): (&World, Entity), (contents, copy): (&mut World, Entity)) {
        if let Some(stand_in) = world.get(original).map(&self.encode) {
            contents.insert(copy, (stand_in,)).expect("the copy is alive, and the type is known");
        }
    }

    fn decode(&self, contents: &mut World, entity: Entity) {
        if contents.get::<S>(entity).is_some()
            && let Ok((stand_in,)) = contents.remove::<(S,)>(entity)
        {
            let component = ((self.decode)(stand_in),);
            contents.insert(entity, component).expect("it is alive, and the type is known");
        }
    }
}
