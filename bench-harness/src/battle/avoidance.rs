//! ORCA alone, on the bodies of a fight in progress and the same neighbours for both sides.

use std::borrow::Cow;

use retick_battle::crowd::{
    Agent, Body, Heading, Horizons, Motion, Position, VectorWidth, Velocity, avoid_given_neighbours,
};
use retick_battle::math::Vec2;

use super::stack::{AVOIDANCE, Grid, NEIGHBOURS};
use super::stress::{Stress, THREADS, UNITS, in_turns};
use crate::race::{Report, Row, timed};

pub(super) fn run(report: &mut Report) {
    let name = "avoidance: 10,000 units, given the neighbours";
    if !report.wants(name) {
        return;
    }
    let stress = Stress::new(UNITS, THREADS);
    let query = stress.battle.world().query::<(&Position, &Velocity, &Body, &Motion, &Heading)>();
    let bodies: Vec<_> = query.iter().filter(|it| it.2.present && it.3.speed > 0.0).collect();
    let theirs = |vector: Vec2| dodgy_2d::Vec2::new(vector.x, vector.y);
    let (mut agents, mut peers, mut wishes) = (Vec::new(), Vec::new(), Vec::new());
    for (at, velocity, body, motion, heading) in bodies {
        agents.push(Agent::new(at.0, velocity.0, body.radius, motion.speed, heading.0));
        wishes.push((theirs(heading.0), motion.speed));
        let (position, velocity, radius) = (theirs(at.0), theirs(velocity.0), body.radius);
        peers.push(dodgy_2d::Agent { position, velocity, radius, avoidance_responsibility: 1.0 });
    }
    let mut grid = Grid::new(stress.battle.map().width() as f32);
    grid.fill((0_u32..).zip(&peers).map(|(index, peer)| (peer.position, index)));
    let mut lists = Vec::new();
    for (own, peer) in (0..).zip(&peers) {
        let mut found = grid.neighbours(peer.position, |&other| other != own);
        lists.push([(); NEIGHBOURS].map(|()| found.next().map_or(own, |&other| other)));
    }

    let horizons = Horizons {
        collision: AVOIDANCE.time_horizon,
        step: 1.0,
        overlap: 1.0,
        swerve: 0.0,
        insistence: 0.0,
        push: 0.0,
        squeeze: 0.0,
        give: 1.0,
    };
    let (mut ours, mut dodged) = (vec![Vec2::ZERO; agents.len()], Vec::new());
    let mut retick = || {
        timed(|| {
            avoid_given_neighbours(VectorWidth::default(), &agents, &lists, horizons, &mut ours);
        })
    };
    let mut near = Vec::new();
    let mut dodgy = || {
        dodged.clear();
        timed(|| {
            for (own, (list, &(wish, speed))) in lists.iter().zip(&wishes).enumerate() {
                let others = list.iter().map(|&it| it as usize).take_while(|&it| it != own);
                near.clear();
                near.extend(others.map(|other| Cow::Borrowed(&peers[other])));
                let peer = &peers[own];
                dodged.push(peer.compute_avoiding_velocity(
                    &near,
                    &[],
                    wish,
                    speed,
                    1.0,
                    &AVOIDANCE,
                ));
            }
        })
    };
    let [time, peer] = in_turns((50, 4), [("retick", &mut retick), ("dodgy_2d", &mut dodgy)]);

    // The two differ by design where no velocity is safe, and in how much of the room between two
    // bodies that are not on course to collide each may take.
    let alike =
        ours.iter().zip(&dodged).zip(&wishes).filter(|&((&ours, &dodged), &(_, speed))| {
            theirs(ours).distance(dodged) < speed / 10.0
        });
    let alike = alike.count();
    assert!(alike > ours.len() * 3 / 4, "only {alike} of {} velocities agree", ours.len());
    report.rows.push(Row::new(name, time, peer, 4.0));
}
