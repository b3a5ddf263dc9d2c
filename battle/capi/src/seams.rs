//! The small rules that a game swaps for callbacks, without replacing a system.

use std::ffi::{c_char, c_void};
use std::sync::{Arc, RwLock};

use retick::{Entity, Lookup, World};
use retick_battle::data::{Effect, EffectId, SkillId};
use retick_battle::{Candidate, CustomEffect, Death, Hit, standard_damage, standard_rewards};

use crate::arguments::{Growing, bits_of, given, null, text, unused};
use crate::catalog::Catalog;
use crate::components::{RETICK_NO_OWNER, RetickEntity, RetickVec2};
use crate::direct::{self, Reach};
use crate::events::RETICK_NO_ROW;
use crate::handles::{RetickBattle, RetickWorld, in_battle};
use crate::operations::{RETICK_HIT_CRITICAL, RETICK_HIT_PURE, RETICK_HIT_TRIGGERED};
use crate::status::*;

/// `source` hits `target` for `amount`. `result` is what shields and health lose, and starts as the
/// built-in formula's. With 0 or less the hit does not happen. The callback may only read.
pub const RETICK_SEAM_DAMAGE: u32 = 1;
/// `source` could go for or touch `target`, as far as teams and the skill's filter go. `result`
/// starts as 1, and 0 forbids it. The callback runs on several threads at once. It may only read
/// rows, the game's own types, and a unit's position, `RetickUnit`, `RetickHealth` and `RetickStats`.
pub const RETICK_SEAM_TARGETING: u32 = 2;
/// The custom `effect` of `source`, with its `amount`, has reached `target`, which stands `at`. The
/// callback may make any call, as with `RETICK_USES_WORLD`.
pub const RETICK_SEAM_EFFECT: u32 = 3;
/// `target` was killed by `source`, if by anyone, to the credit of `player`. The callback may make
/// any call. `result` starts as 1, and 0 withholds the built-in loot, bounty and quest kills.
pub const RETICK_SEAM_REWARDS: u32 = 4;

/// What a seam is asked. Its `RETICK_SEAM_` says which fields count. The library makes it, and it
/// may gain fields at its end.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RetickSeamCall {
    /// `sizeof` this struct.
    pub size: usize,
    /// Who acts. It may be gone, as the source of a bullet may.
    pub source: RetickEntity,
    /// On whom.
    pub target: RetickEntity,
    /// A point.
    pub at: RetickVec2,
    /// The skill that led to it, or `RETICK_NO_ROW`.
    pub skill: u32,
    /// The row of the effects table, or `RETICK_NO_ROW`.
    pub effect: u32,
    /// A player, or `RETICK_NO_OWNER`.
    pub player: u32,
    /// For damage, `RETICK_HIT_` bits. For targeting, 1 if the source is choosing the unit, and 0 if
    /// an area, a bullet or an aura meets it.
    pub flags: u32,
    /// An amount before criticals, armour and shields.
    pub amount: i32,
    /// The callback's answer.
    pub result: i32,
}

/// A seam's code. It must give the same result from the same world. Any status but `RETICK_OK` fails
/// the step. It must not throw or `longjmp`.
pub type RetickSeamCallback = Option<
    unsafe extern "C" fn(
        world: *mut RetickWorld,
        call: *mut RetickSeamCall,
        user: *mut c_void,
    ) -> RetickStatus,
>;

/// A rule of the game's own. Of these pointers the library keeps only `run` and `user`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct RetickSeam {
    /// `sizeof` this struct.
    pub size: usize,
    /// All that replays and peers know of it, so change it when the code changes.
    pub label: *const c_char,
    /// For `RETICK_SEAM_EFFECT`, the name in the `custom` column of the effects table.
    pub name: *const c_char,
    /// Its code.
    pub run: RetickSeamCallback,
    /// Passed to `run`. Nothing that changes and affects the fight may be kept there.
    pub user: *mut c_void,
    /// A `RETICK_SEAM_`.
    pub kind: u32,
    /// Must be 0.
    pub reserved: u32,
}

// SAFETY: it is numbers and nullable pointers after its `size`, and ends in no padding.
unsafe impl Growing for RetickSeam {}

fn call(source: Option<Entity>, target: Entity, skill: Option<SkillId>) -> RetickSeamCall {
    RetickSeamCall {
        size: size_of::<RetickSeamCall>(),
        source: source.map_or(0, Entity::to_bits),
        target: target.to_bits(),
        at: RetickVec2::default(),
        skill: skill.map_or(RETICK_NO_ROW, |skill| skill.0.into()),
        effect: RETICK_NO_ROW,
        player: RETICK_NO_OWNER,
        flags: 0,
        amount: 0,
        result: 1,
    }
}

struct Callback {
    label: String,
    run: unsafe extern "C" fn(*mut RetickWorld, *mut RetickSeamCall, *mut c_void) -> RetickStatus,
    user: *mut c_void,
    catalog: Arc<RwLock<Catalog>>,
}

// SAFETY: the header tells the host that `run` is called with `user` on any thread.
unsafe impl Send for Callback {}
// SAFETY: it also tells the host that calls may overlap.
unsafe impl Sync for Callback {}

impl Callback {
    fn ask(&self, reach: Reach<'_>, mut call: RetickSeamCall) -> i32 {
        let answered = direct::lend(reach, &self.catalog, || {
            // SAFETY: the host vouches for its callback, and both pointers outlive the call.
            unsafe { (self.run)(RetickWorld::direct(), &mut call, self.user) }
        });
        if let Err(cause) = answered {
            let message = format!("{SEAM_FAILED}`{}` failed: {cause}", self.label);
            Failure::new(RETICK_ERROR_SYSTEM, message).fail_step();
        }
        call.result
    }

    fn damage(&self, world: &World, hit: &Hit) -> i32 {
        let call = RetickSeamCall {
            effect: hit.effect.map_or(RETICK_NO_ROW, |EffectId(row)| row.into()),
            flags: bits_of([
                (RETICK_HIT_CRITICAL, hit.critical),
                (RETICK_HIT_PURE, hit.pure),
                (RETICK_HIT_TRIGGERED, hit.triggered),
            ]),
            amount: hit.amount,
            result: standard_damage(world, hit),
            ..call(Some(hit.source.entity()), hit.target, hit.source.skill())
        };
        self.ask(Reach::Read(world), call)
    }

    fn targeting(&self, lookup: Lookup<'_>, it: &Candidate) -> bool {
        let call = RetickSeamCall {
            flags: it.is_aimed.into(),
            ..call(Some(it.source), it.target, it.skill)
        };
        self.ask(Reach::LookUp(lookup), call) != 0
    }

    fn effect(&self, world: &mut World, it: &CustomEffect) {
        let call = RetickSeamCall {
            at: it.at.into(),
            effect: it.effect.0.into(),
            amount: it.amount,
            ..call(Some(it.source.entity()), it.target, it.source.skill())
        };
        self.ask(Reach::Write(world), call);
    }

    fn rewards(&self, world: &mut World, death: &Death) {
        let player = death.player().map_or(RETICK_NO_OWNER, |player| player.0);
        let call = RetickSeamCall { player, ..call(death.killer(), death.unit(), None) };
        if self.ask(Reach::Write(world), call) != 0 {
            standard_rewards(world, death);
        }
    }
}

/// Sets a seam, in the place of any earlier one. A save does not hold seams, so set them again on a
/// new battle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_battle_set_seam(
    battle: *mut RetickBattle,
    seam: *const RetickSeam,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `battle` is a live handle and `seam` is as large
    // as its `size` says.
    let (battle, seam) = unsafe { (battle.as_ref(), given(seam, "seam")) };
    in_battle(battle, |instance| {
        let seam = seam?;
        unused(seam.reserved, "reserved")?;
        // SAFETY: each text is null or ends in a NUL, and `name` is read only for an effect.
        let (label, name) = unsafe { (text(seam.label, "label")?, || text(seam.name, "name")) };
        let (run, catalog) = (seam.run.ok_or_else(|| null("run"))?, Arc::clone(&instance.catalog));
        let own = Callback { label: label.to_owned(), run, user: seam.user, catalog };
        let battle = instance.edit()?;
        match seam.kind {
            RETICK_SEAM_DAMAGE => battle.set_damage(label, move |world, it| own.damage(world, it)),
            RETICK_SEAM_TARGETING => {
                battle.set_targeting(label, move |lookup, it| own.targeting(lookup, it));
            }
            RETICK_SEAM_EFFECT => {
                let name = name()?;
                let is_it = |it: &Effect| matches!(it, Effect::Custom { name: n, .. } if n == name);
                if !battle.tables().effects.iter().any(|(_, row)| is_it(&row.effect)) {
                    let message = format!("no custom effect is named `{}`", name.escape_debug());
                    return Err(Failure::new(RETICK_ERROR_NAME, message));
                }
                battle.set_effect(name, label, move |world, it| own.effect(world, it));
            }
            RETICK_SEAM_REWARDS => {
                battle.set_rewards(label, move |world, it| own.rewards(world, it))
            }
            kind => return Err(Failure::unknown(kind, "RETICK_SEAM_")),
        }
        Ok(())
    })
}
