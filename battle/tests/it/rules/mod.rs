//! Each rule of the fight, against a result worked out from the rule. There are 60 ticks a second,
//! and steps are counted from 1.

mod buffs;
mod buildings;
mod bullets;
mod caches;
mod caps;
mod changed_rules;
mod crowds;
mod damage;
mod extending;
mod fog;
mod items;
mod keys;
mod legions;
mod modifiers;
mod monsters;
mod near;
mod operations;
mod order_queues;
mod orders;
mod players;
mod saves;
mod seams;
mod sight;
mod skills;
mod stage;
mod story;
mod stress;
mod terrain;
mod time;
mod world;
