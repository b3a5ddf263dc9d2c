//! Rows that lead to other rows. Nothing here recurses, since a chain may be as long as its table.

use std::collections::{HashMap, HashSet, VecDeque};

/// The successors of each node.
pub(super) struct Graph(pub(super) Vec<Vec<usize>>);

impl Graph {
    /// Adds to `order` the nodes that `root` leads to and that were not seen before, each after its
    /// successors, as far as cycles allow.
    pub(super) fn walk(&self, root: usize, seen: &mut [bool], order: &mut Vec<usize>) {
        let mut enter = |node: usize| {
            (!std::mem::replace(&mut seen[node], true)).then(|| (node, self.0[node].iter()))
        };
        let mut path = Vec::from_iter(enter(root));
        while let Some((_, successors)) = path.last_mut() {
            match successors.next() {
                Some(&next) => path.extend(enter(next)),
                None => order.extend(path.pop().map(|(node, _)| node)),
            }
        }
    }

    /// The strongly connected components, by Kosaraju's algorithm. Each comes after those that it
    /// leads to, and has its nodes in the order of a [`walk`](Self::walk).
    pub(super) fn components(&self) -> Vec<Vec<usize>> {
        let nodes = self.0.len();
        let mut reversed = Self(vec![Vec::new(); nodes]);
        for (node, successors) in self.0.iter().enumerate() {
            successors.iter().for_each(|&next| reversed.0[next].push(node));
        }
        let (mut seen, mut roots) = (vec![false; nodes], Vec::new());
        (0..nodes).for_each(|node| reversed.walk(node, &mut seen, &mut roots));
        seen.fill(false);
        let components = roots.into_iter().rev().map(|root| {
            let mut component = Vec::new();
            self.walk(root, &mut seen, &mut component);
            component
        });
        components.filter(|component| !component.is_empty()).collect()
    }

    pub(super) fn is_cyclic(&self, component: &[usize]) -> bool {
        component.len() > 1 || self.0[component[0]].contains(&component[0])
    }

    /// The shortest cycle through `start`, which is in a cyclic component, as `a → b → a`.
    pub(super) fn cycle(
        &self,
        start: usize,
        component: &[usize],
        name: impl Fn(usize) -> String,
    ) -> String {
        const SHOWN: usize = 8;
        let inside: HashSet<usize> = component.iter().copied().collect();
        let (mut came_from, mut queue) = (HashMap::new(), VecDeque::from([start]));
        while let Some(node) = queue.pop_front() {
            for &next in self.0[node].iter().filter(|next| inside.contains(next)) {
                came_from.entry(next).or_insert_with(|| {
                    queue.push_back(next);
                    node
                });
            }
        }
        let before = |node: &usize| (*node != start).then(|| came_from[node]);
        let back: Vec<usize> = std::iter::successors(Some(came_from[&start]), before).collect();
        let mut steps: Vec<String> = back.iter().rev().take(SHOWN).map(|&it| name(it)).collect();
        steps.extend((back.len() > SHOWN).then(|| "…".to_owned()));
        steps.push(name(start));
        steps.join(" → ")
    }
}
