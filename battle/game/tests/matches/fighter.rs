//! A battle that can be given a fault, and that shows what its last step was given.

use retick::{Rules, StepError, Tick, World};
use retick_battle::{Battle, Command, Inventory};
use retick_rewind::{Game, Input, Near, PlayerId};

pub(crate) struct Fighter {
    pub(crate) battle: Battle,
    pub(crate) last_inputs: Vec<Input<Command>>,
    /// The tick at which this copy alone gives the second player a coin.
    fault: Option<Tick>,
}

impl Fighter {
    pub(crate) fn new(mut battle: Battle, fault: Option<Tick>) -> Self {
        battle.schedule_mut().set_threads(1).unwrap();
        Self { battle, last_inputs: Vec::new(), fault }
    }
}

impl Game for Fighter {
    type Input = Command;

    fn world(&self) -> &World {
        self.battle.world()
    }

    fn world_mut(&mut self) -> &mut World {
        self.battle.world_mut()
    }

    fn step(&mut self, inputs: &[Input<Command>]) -> Result<(), StepError> {
        if self.fault == Some(self.world().tick()) {
            let hero = self.battle.hero(PlayerId(1)).unwrap().id();
            self.world_mut().get_mut::<Inventory>(hero).unwrap().earn(1);
        }
        inputs.clone_into(&mut self.last_inputs);
        self.battle.step(inputs)
    }

    fn rules(&self) -> Rules {
        self.battle.rules()
    }

    fn prepare_input(&self, command: Command) -> Command {
        self.battle.prepare_input(command)
    }

    fn prepare_near_input(&self, predicted: &Self, command: Command) -> Command {
        self.battle.prepare_near_input(&predicted.battle, command)
    }

    fn fork(&self) -> Option<Self> {
        Some(Self { battle: self.battle.fork()?, last_inputs: Vec::new(), fault: None })
    }

    fn near(&self, near: &mut Near<'_, Command>) {
        self.battle.near(near);
    }

    fn trim(&mut self, whole: &Self) {
        self.battle.trim(&whole.battle);
    }
}
