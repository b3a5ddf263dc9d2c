//! Maps, navigation and crowds, without the rules of a fight.

mod crowds;
mod detours;
mod map_files;
mod navigation;
mod paths;
mod rewinding;
mod searches;
mod terrain;
mod vision;
mod walls;
mod yard;
