//! Keeping a host's sprites or nodes in step with entities, whatever time does.

use std::sync::{Mutex, PoisonError};

use retick::dynamic::{Mode, Type};
use retick::prelude::*;
use retick_battle::crowd::Position;
use retick_battle::math::Vec2;
use retick_battle::{Battle, Facing};
use retick_rewind::Session;

use crate::arguments::{Blank, Growing, Out, null};
use crate::components::{RetickEntity, RetickType, RetickVec2};
use crate::handles::{RetickBattle, enter, in_battle};
use crate::status::*;

/// Gives a slot to each entity that has a position and a chosen component. A slot is a small number
/// that stays with its entity through ticks, seeks and rollbacks, even if the entity's id changes.
/// So a host keeps its nodes in a plain array.
pub struct RetickMirror(Mutex<Mirror>);

/// Where to draw an entity. This struct never changes.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RetickPose {
    /// Its id in this frame.
    pub entity: RetickEntity,
    /// Its place between the last two ticks, by the clock.
    pub position: RetickVec2,
    /// The unit vector along which it looks, likewise. It is (1, 0) if it has none.
    pub facing: RetickVec2,
    /// Its slot.
    pub slot: u32,
    /// Whether it has appeared since the last sync.
    pub is_new: bool,
}

/// What a mirror shows. Its arrays last until its next sync.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct RetickScene {
    /// `sizeof` this struct.
    pub size: usize,
    /// One for each entity.
    pub poses: *const RetickPose,
    /// How many.
    pub pose_count: usize,
    /// The slots whose entities have gone since the last sync. None of them is in `poses`.
    pub gone: *const u32,
    /// How many.
    pub gone_count: usize,
    /// Every slot is less than this.
    pub slot_count: usize,
}

// SAFETY: it is numbers and raw pointers after its `size`, and ends in no padding.
unsafe impl Growing for RetickScene {}

#[derive(Default)]
struct Mirror {
    ty: RetickType,
    slots: SideTable<u32>,
    slot_count: u32,
    free: Vec<u32>,
    poses: Vec<RetickPose>,
    gone: Vec<u32>,
}

impl Mirror {
    fn sync(&mut self, session: &Session<Battle>, ty: &Type) -> Outcome {
        self.free.append(&mut self.gone);
        self.poses.clear();
        let changes = session.sync::<With<Position>, _>(&mut self.slots);
        self.gone.extend(changes.vanished.into_iter().filter_map(|(_, slot)| slot));
        let fraction = session.fraction();
        for (entity, _) in session.shown::<&Position>() {
            let world = session.world_of(entity);
            if !world.lookup().view().has(entity, ty) {
                self.gone.extend(self.slots.remove(entity));
                continue;
            }
            let known = self.slots.get(entity).copied();
            let slot = known.or_else(|| self.free.pop()).unwrap_or(self.slot_count);
            if known.is_none() {
                self.slot_count = self.slot_count.max(slot + 1);
                self.slots.insert(world, entity, slot)?;
            }
            let at = session.between::<Position>(entity).map(|(a, b)| a.0.lerp(b.0, fraction));
            let facing = session.between::<Facing>(entity);
            let facing = facing.map(|(a, b)| a.0.lerp(b.0, fraction).normalize_or(b.0));
            self.poses.push(RetickPose {
                entity: entity.to_bits(),
                position: at.unwrap_or_default().into(),
                facing: facing.unwrap_or(Vec2::new(1.0, 0.0)).into(),
                slot,
                is_new: known.is_none(),
            });
        }
        Ok(())
    }
}

/// Makes a mirror of the entities that have a position and this component, which may be opaque.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_mirror_create(
    r#type: RetickType,
    mirror: *mut *mut RetickMirror,
) -> RetickStatus {
    // SAFETY: the host promises that `mirror` is null or writable.
    let out = unsafe { Out::new(mirror, "mirror") };
    guard(|| {
        let mirror = RetickMirror(Mutex::new(Mirror { ty: r#type, ..Mirror::default() }));
        out.map(|out| out.set(Box::into_raw(Box::new(mirror))))
    })
}

/// Frees a mirror. Null is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_mirror_destroy(mirror: *mut RetickMirror) -> RetickStatus {
    // SAFETY: it is null or came from `Box::into_raw`, and the lock shows that no call is using it.
    guard(|| unsafe {
        if let Some(handle) = mirror.as_ref() {
            drop(enter(&handle.0)?);
            drop(Box::from_raw(mirror));
        }
        Ok(())
    })
}

/// Brings a mirror up to date with a battle, and fills `scene`. Call it after each advance.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_mirror_sync(
    mirror: *mut RetickMirror,
    battle: *mut RetickBattle,
    scene: *mut RetickScene,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `mirror` is a live handle, `battle` is a live
    // handle, and `scene` is writable for its `size`.
    let (mirror, battle, out) =
        unsafe { (mirror.as_ref(), battle.as_ref(), Blank::new(scene, "scene")) };
    in_battle(battle, |instance| {
        let (out, mut mirror) = (out?, enter(&mirror.ok_or_else(|| null("mirror"))?.0)?);
        let catalog = instance.catalog.read().unwrap_or_else(PoisonError::into_inner);
        let ty = catalog.entry(mirror.ty)?.component(Mode::Read)?;
        if !std::mem::replace(&mut instance.is_interpolating, true) {
            instance.session.interpolate::<Position>();
            instance.session.interpolate::<Facing>();
        }
        mirror.sync(&instance.session, ty)?;
        out.fill(RetickScene {
            size: 0,
            poses: mirror.poses.as_ptr(),
            pose_count: mirror.poses.len(),
            gone: mirror.gone.as_ptr(),
            gone_count: mirror.gone.len(),
            slot_count: mirror.slot_count as usize,
        });
        Ok(())
    })
}
