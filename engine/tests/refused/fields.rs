use std::cell::Cell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Mutex;

use retick::prelude::*;

#[derive(Component)]
struct Counted {
    count: usize, //~ replace `usize` with `u32` or `u64`
}

#[derive(Resource)]
struct Unordered {
    scores: HashMap<u32, u32>, //~ with `BTreeMap` or `BTreeSet`
}

#[derive(Resource)]
struct Smuggled {
    #[retick(serde)]
    teams: Vec<std::collections::HashSet<u32>>, //~ differs from run to run
}

#[derive(Event)]
struct Borrowed {
    name: &'static str, //~ replace a reference, pointer, `Rc` or `Arc`
}

#[derive(Component)]
struct Locked {
    inner: Vec<Mutex<u32>>, //~ a `Cell` or lock with what it holds
}

#[derive(Component)]
struct Foreign {
    since: std::time::Duration, //~ mark the field `#[retick(serde)]`
}

#[derive(Component)]
struct NotSend { //~ cannot be sent between threads safely
    shared: Rc<u32>, //~ replace a reference, pointer, `Rc` or `Arc`
}

#[derive(Component)]
struct NotSync { //~ cannot be shared between threads safely
    inner: Cell<u32>, //~ a `Cell` or lock with what it holds
}

#[derive(Component)]
#[retick(version = 0)] //~ versions start at 1
struct Unborn;

fn main() {}
