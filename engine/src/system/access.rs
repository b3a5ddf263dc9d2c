//! What a system reads and writes, and whether two can run at once.

use std::any::TypeId;
use std::fmt;

use crate::describe::{Description, TypeLayout};

/// A thing that systems can contend for. State goes by its stable name: a world refuses to bind
/// two types under one.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Subject {
    Component(String),
    Resource(String),
    Cache(TypeId, &'static str),
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Component(name) => write!(f, "component `{name}`"),
            Self::Resource(name) => write!(f, "resource `{name}`"),
            Self::Cache(_, name) => write!(f, "cache `{name}`"),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Claim {
    pub(crate) subject: Subject,
    pub(crate) writes: bool,
    /// The components that every entity that it reaches has, and those that none of them has.
    pub(crate) with: Vec<String>,
    pub(crate) without: Vec<String>,
}

impl Claim {
    pub(crate) fn whole(subject: Subject, writes: bool) -> Self {
        Self { subject, writes, with: Vec::new(), without: Vec::new() }
    }

    fn conflicts_with(&self, other: &Self) -> bool {
        let excludes = |a: &Self, b: &Self| a.without.iter().any(|name| b.with.contains(name));
        (self.writes || other.writes)
            && self.subject == other.subject
            && !(excludes(self, other) || excludes(other, self))
    }
}

/// A thing that one system's parameters would write and borrow again.
#[derive(Clone, Debug)]
pub struct Conflict(pub(crate) Subject);

/// All that a system's parameters claim.
#[derive(Clone, Debug, Default)]
pub struct Access {
    claims: Vec<Claim>,
    /// Whether it takes the whole world.
    pub(crate) exclusive: bool,
    /// Whether it queues commands or events.
    pub(crate) defers: bool,
    /// The layouts of the types that it takes.
    pub(crate) layouts: Vec<TypeLayout>,
    /// Whether it may read any component or resource that it does not write.
    pub(super) reads_all: bool,
}

impl Access {
    /// Notes a type that a parameter takes. `role` is a word such as "component".
    pub(crate) fn takes(&mut self, role: &str, ty: &Description) {
        self.layouts.push(TypeLayout::new(role, ty));
    }

    /// Adds the claims of one parameter, unless they conflict with those of an earlier one.
    pub(crate) fn claim(&mut self, claims: Vec<Claim>) -> Result<(), Conflict> {
        let is_contested = |ours: &&Claim| claims.iter().any(|theirs| ours.conflicts_with(theirs));
        if let Some(claim) = self.claims.iter().find(is_contested) {
            return Err(Conflict(claim.subject.clone()));
        }
        self.claims.extend(claims);
        Ok(())
    }

    /// Adds what is used at another time, and so cannot conflict.
    pub(crate) fn merge(&mut self, other: Self) {
        self.claims.extend(other.claims);
        self.layouts.extend(other.layouts);
        self.exclusive |= other.exclusive;
        self.defers |= other.defers;
        self.reads_all |= other.reads_all;
    }

    /// Adds the claims of a parameter that is never used together with the others of its set.
    pub(super) fn claim_in_turn(&mut self, outside: &Self, member: Self) -> Result<(), Conflict> {
        outside.clone().claim(member.claims.clone())?;
        self.merge(member);
        Ok(())
    }

    /// `None` if it has no claim on this cache, and otherwise whether it writes it.
    pub(crate) fn on_cache(&self, cache: TypeId) -> Option<bool> {
        let is_on = |claim: &&Claim| matches!(claim.subject, Subject::Cache(id, _) if id == cache);
        self.claims.iter().filter(is_on).map(|claim| claim.writes).max()
    }

    pub(crate) fn only_reads(&self) -> bool {
        !self.exclusive && !self.defers && self.claims.iter().all(|claim| !claim.writes)
    }

    /// Its claims to write components and resources.
    pub(super) fn writes(&self) -> impl Iterator<Item = &Claim> {
        let is_state = |claim: &&Claim| !matches!(claim.subject, Subject::Cache(..));
        self.claims.iter().filter(|claim| claim.writes).filter(is_state)
    }

    /// Each thing that the two contend for, and whether each of them writes it.
    fn conflicts<'a>(&'a self, later: &'a Self) -> impl Iterator<Item = (&'a Subject, bool, bool)> {
        let named = self.claims.iter().flat_map(move |ours| {
            let theirs = later.claims.iter().filter(move |theirs| ours.conflicts_with(theirs));
            theirs.map(move |theirs| (&ours.subject, ours.writes, theirs.writes))
        });
        let read_first = later.writes().filter(|_| self.reads_all);
        let read_later = self.writes().filter(|_| later.reads_all);
        named
            .chain(read_first.map(|claim| (&claim.subject, false, true)))
            .chain(read_later.map(|claim| (&claim.subject, true, false)))
    }

    pub(crate) fn must_precede(&self, later: &Self) -> bool {
        self.exclusive || later.exclusive || self.conflicts(later).next().is_some()
    }

    /// Why a system with this access must finish before one with `later` starts.
    pub(crate) fn reasons(&self, later: &Self) -> Vec<String> {
        if self.exclusive || later.exclusive {
            return vec!["an exclusive system takes the whole world".to_owned()];
        }
        let verb = |writes| if writes { "written" } else { "read" };
        let reason = |(subject, first, second)| {
            format!("{subject} is {}, then {}", verb(first), verb(second))
        };
        let mut reasons: Vec<_> = self.conflicts(later).map(reason).collect();
        reasons.sort();
        reasons.dedup();
        reasons
    }
}
