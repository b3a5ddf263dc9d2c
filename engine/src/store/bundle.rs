//! Sets of components that are spawned, inserted and removed together.

use std::any::TypeId;
use std::marker::PhantomData;
use std::sync::Arc;

use super::Store;
use super::registry::ComponentId;
use super::table::TableId;
use super::type_map::TypeMap;
use crate::describe::{Component, ComponentType, TrackingKind};
use crate::error::WorldError;

/// A component, a tuple of bundles, or a struct of bundles with `#[derive(Bundle)]`.
///
/// # Safety
/// `list`, `visit` and `assemble` each go through the same components in the same order, once each,
/// and the bundle owns nothing else. The derive sees to it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component or a bundle",
    note = "add `#[derive(Component)]`, or `#[derive(Bundle)]` to a struct of components"
)]
pub unsafe trait Bundle: Sized + Send + Sync + 'static {
    #[doc(hidden)]
    fn list(out: &mut Vec<ComponentType>);
    #[doc(hidden)]
    fn visit<V: Visitor>(bundle: &mut Self, visitor: &mut V);
    #[doc(hidden)]
    fn assemble<S: Supplier>(supplier: &mut S) -> Self;
    #[doc(hidden)]
    fn duplicate(bundle: &Self) -> Self;
}

/// Is shown each component of a bundle in turn.
pub trait Visitor {
    /// Handles the next component.
    fn visit<C: Component>(&mut self, component: &mut C);
}

/// Provides each component of a bundle in turn.
pub trait Supplier {
    /// Provides the next component.
    fn supply<C: Component>(&mut self) -> C;
}

// SAFETY: each method handles the one component.
unsafe impl<C: Component> Bundle for C {
    fn list(out: &mut Vec<ComponentType>) {
        out.push(ComponentType::of::<C>());
    }
    #[inline(always)]
    fn visit<V: Visitor>(bundle: &mut Self, visitor: &mut V) {
        visitor.visit(bundle);
    }
    #[inline(always)]
    fn assemble<S: Supplier>(supplier: &mut S) -> Self {
        supplier.supply()
    }
    #[inline]
    fn duplicate(bundle: &Self) -> Self {
        C::copy(bundle)
    }
}

macro_rules! tuple {
    ($($B:ident $i:tt),*) => {
        // SAFETY: each method goes through the fields from first to last.
        #[allow(unused_variables, clippy::unused_unit)]
        unsafe impl<$($B: Bundle),*> Bundle for ($($B,)*) {
            fn list(out: &mut Vec<ComponentType>) {
                $($B::list(out);)*
            }
            #[inline(always)]
            fn visit<V: Visitor>(bundle: &mut Self, visitor: &mut V) {
                $($B::visit(&mut bundle.$i, visitor);)*
            }
            #[inline(always)]
            fn assemble<S: Supplier>(supplier: &mut S) -> Self {
                ($($B::assemble(supplier),)*)
            }
            #[inline]
            fn duplicate(bundle: &Self) -> Self {
                ($($B::duplicate(&bundle.$i),)*)
            }
        }
    };
}

for_each_tuple!(tuple);

/// Proof that a store has registered `B` and found no component in it twice.
///
/// It is used only with the store that made it, in the same call on the world.
pub(crate) struct BundleId<B> {
    pub(super) index: u32,
    /// Whether the world must hear of one of its components coming or going.
    pub(crate) watched: bool,
    bundle: PhantomData<fn(B)>,
}

impl<B> Clone for BundleId<B> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<B> Copy for BundleId<B> {}

#[derive(Clone)]
pub(super) struct BundleInfo {
    /// In the bundle's own order.
    pub(super) components: Box<[ComponentId]>,
    /// The archetype with just these components, once it is needed.
    pub(super) table: TableId,
    pub(super) plain: bool,
    watched: bool,
}

#[derive(Clone, Default)]
pub(super) struct Bundles {
    by_type: TypeMap<u32>,
    infos: Vec<BundleInfo>,
}

impl Bundles {
    #[inline]
    pub(super) fn info<B>(&self, id: BundleId<B>) -> &BundleInfo {
        &self.infos[id.index as usize]
    }

    pub(super) fn set_table(&mut self, index: u32, table: TableId) {
        self.infos[index as usize].table = table;
    }

    pub(super) fn components(&self, index: u32) -> &[ComponentId] {
        &self.infos[index as usize].components
    }
}

impl Store {
    /// Looks `B` up, and registers it if it is new.
    #[inline]
    pub(crate) fn bundle<B: Bundle>(&mut self) -> Result<BundleId<B>, WorldError> {
        let index = match self.bundles.by_type.get(TypeId::of::<B>()) {
            Some(index) => index,
            None => self.register_bundle(TypeId::of::<B>(), B::list)?,
        };
        Ok(BundleId {
            index,
            watched: self.bundles.infos[index as usize].watched,
            bundle: PhantomData,
        })
    }

    #[cold]
    fn register_bundle(
        &mut self,
        bundle: TypeId,
        list: fn(&mut Vec<ComponentType>),
    ) -> Result<u32, WorldError> {
        let mut types = Vec::new();
        list(&mut types);
        let mut components = Vec::new();
        for ty in types {
            let ty = Arc::new((ty.describe)());
            let component = ty.name.clone();
            if ty.tracking == TrackingKind::Managed {
                return Err(WorldError::Managed { component });
            }
            let id = self.registry.register(ty)?;
            if components.contains(&id) {
                return Err(WorldError::DuplicateComponent { component });
            }
            components.push(id);
        }
        let index = self.bundles.infos.len() as u32;
        self.bundles.infos.push(BundleInfo {
            plain: components.iter().all(|&id| self.registry.describe(id).plain),
            watched: components.iter().any(|&id| self.registry.is_watched(id)),
            components: components.into(),
            table: TableId::NONE,
        });
        self.bundles.by_type.insert(bundle, index);
        Ok(index)
    }

    /// The components of a bundle, in its own order.
    pub(crate) fn components_of<B>(&self, bundle: BundleId<B>) -> &[ComponentId] {
        self.bundles.components(bundle.index)
    }

    /// Flags every bundle and archetype with this component as watched, now and later.
    pub(crate) fn watch(&mut self, component: ComponentId) {
        self.registry.watch(component);
        for info in &mut self.bundles.infos {
            info.watched |= info.components.contains(&component);
        }
        for table in &mut self.tables {
            table.watched |= table.has(component);
        }
    }
}
