//! Workers, who gather ore and raise buildings.

use retick::prelude::*;
use retick_battle::{Order, Source, UnitView, Units, heal, order, remove};

use crate::production::Production;
use crate::treasury::{balance, set_balance};

/// The cells from a worker's centre to the edge of what it works on.
const REACH: f32 = 1.0;
const LOAD: u32 = 10;
const SECONDS_TO_DIG: f32 = 0.5;

/// The ore that is left in a mine.
#[derive(Component)]
pub(crate) struct Ore(pub(crate) u32);

/// The ore that a worker carries. It keeps it when it is called away.
#[derive(Component)]
pub(crate) struct Cargo(u32);

/// A building that is still going up. Its health rises with the work.
#[derive(Component)]
pub(crate) struct Site {
    pub(crate) seconds: f32,
    pub(crate) worked: f32,
}

/// A worker's job at a mine or a site.
#[derive(Component, Clone, Copy)]
pub(crate) struct Job {
    at: Entity,
    /// The order that the job gave last. Any other is the player's, and ends the job.
    order: Order,
    dug: f32,
}

/// Puts workers to work at a mine or a site.
pub(crate) fn assign(world: &mut World, workers: &[Entity], at: Entity) {
    order(world, workers, Order::Hold).expect("any unit can hold");
    for &worker in workers {
        world.insert(worker, Job { at, order: Order::Hold, dug: 0.0 }).expect("it exists");
    }
}

pub(crate) fn workers(world: &mut World) {
    let jobs: Vec<_> = world.query::<(Entity, &Job)>().iter().map(|(id, job)| (id, *job)).collect();
    for (worker, job) in jobs {
        if work(world, worker, job).is_none() {
            _ = world.remove::<Job>(worker);
        }
    }
}

/// Does one tick of a job. `None` ends the job.
fn work(world: &mut World, id: Entity, job: Job) -> Option<()> {
    let worker = UnitView::new(world, id).filter(|it| it.is_alive() && it.order() == job.order)?;
    let (at, player) = (worker.position(), worker.owner()?);
    let is_site = world.get::<Site>(job.at).is_some();
    let cargo = world.get::<Cargo>(id).map(|cargo| cargo.0).filter(|_| !is_site);
    let place = match cargo {
        Some(_) => nearest_depot(world, &worker)?,
        None => UnitView::new(world, job.at).filter(UnitView::is_alive)?,
    };
    if place.gap(at) > REACH {
        if job.order == Order::Hold || worker.has_finished_order() {
            let walk = Order::Move(place.place_beside(at, worker.radius()));
            command(world, id, walk)?;
        }
        return Some(());
    }
    if job.order != Order::Hold {
        command(world, id, Order::Hold)?;
    }
    match cargo {
        Some(ore) => {
            set_balance(world, player, balance(world, player) + ore);
            world.remove::<Cargo>(id).ok().map(drop)
        }
        None if is_site => build(world, id, job.at),
        None => dig(world, id, job.at),
    }
}

fn command(world: &mut World, worker: Entity, given: Order) -> Option<()> {
    order(world, &[worker], given).ok()?;
    world.get_mut::<Job>(worker)?.order = *world.get(worker)?;
    Some(())
}

fn nearest_depot<'w>(world: &'w World, worker: &UnitView) -> Option<UnitView<'w>> {
    let depots = Units::new(world).owned_by(worker.owner()?).filter(|it| {
        it.row().extra.flag("x_depot") == Some(true) && world.get::<Site>(it.id()).is_none()
    });
    depots.min_by(|a, b| a.gap(worker.position()).total_cmp(&b.gap(worker.position())))
}

fn dig(world: &mut World, worker: Entity, mine: Entity) -> Option<()> {
    let (ore, passed) = (world.get::<Ore>(mine)?.0, world.time().delta_seconds());
    let dug = &mut world.get_mut::<Job>(worker)?.dug;
    *dug += passed;
    if *dug >= SECONDS_TO_DIG {
        *dug = 0.0;
        world.insert(worker, Cargo(ore.min(LOAD))).ok()?;
        match ore.saturating_sub(LOAD) {
            0 => remove(world, mine).ok()?,
            left => world.get_mut::<Ore>(mine)?.0 = left,
        }
    }
    Some(())
}

fn build(world: &mut World, worker: Entity, building: Entity) -> Option<()> {
    let (full, passed) =
        (UnitView::new(world, building)?.health().max, world.time().delta_seconds());
    let site = world.get_mut::<Site>(building)?;
    let health = |site: &Site| (full as f32 * site.worked / site.seconds) as i32;
    let before = health(site);
    site.worked += passed;
    let (gained, is_done) = (health(site) - before, site.worked >= site.seconds);
    heal(world, &Source::of(world, worker)?, building, gained, None);
    if is_done {
        world.remove::<Site>(building).ok()?;
        world.insert(building, Production::default()).ok()?;
    }
    Some(())
}
