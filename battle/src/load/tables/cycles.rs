//! Finds rows that lead back to themselves.

/// One cycle, as a list of nodes, from each tangle in a graph. `next` gives a node's successors.
pub(super) fn cycles(nodes: usize, next: impl Fn(usize) -> Vec<usize>) -> Vec<Vec<usize>> {
    #[derive(Clone, Copy, PartialEq)]
    enum Mark {
        New,
        /// On the path that is being followed, at this depth.
        Open(usize),
        Done,
    }
    let mut marks = vec![Mark::New; nodes];
    let mut found = Vec::new();
    for root in 0..nodes {
        if marks[root] != Mark::New {
            continue;
        }
        // A stack of our own, since a chain may be as long as its table.
        let mut path = vec![(root, next(root))];
        marks[root] = Mark::Open(0);
        while let Some((node, successors)) = path.last_mut() {
            let Some(successor) = successors.pop() else {
                marks[*node] = Mark::Done;
                path.pop();
                continue;
            };
            match marks[successor] {
                Mark::New => {
                    marks[successor] = Mark::Open(path.len());
                    path.push((successor, next(successor)));
                }
                Mark::Open(depth) => {
                    let cycle: Vec<usize> = path.drain(depth..).map(|(node, _)| node).collect();
                    cycle.iter().for_each(|&node| marks[node] = Mark::Done);
                    found.push(cycle);
                }
                Mark::Done => {}
            }
        }
    }
    found
}
