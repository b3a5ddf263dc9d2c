//! An archetype ECS in which time runs both ways.
