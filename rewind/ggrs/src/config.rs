//! The types that a GGRS session is built with.

use std::fmt::Debug;
use std::hash::Hash;
use std::marker::PhantomData;
use std::net::SocketAddr;

use ggrs::{InputPredictor, PredictRepeatLast};
use retick::Tick;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// A saved state, as GGRS holds it: a handle to a frame in an [`Adapter`](crate::Adapter)'s ring.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SavedFrame {
    pub(crate) tick: Tick,
    pub(crate) checksum: u128,
}

/// A [`ggrs::Config`] whose states are [`SavedFrame`]s.
///
/// `I` is what each player sends every frame, such as the buttons held, `A` is a peer's address,
/// and `P` guesses an input that is late.
#[derive(Debug)]
pub struct GgrsConfig<I, A = SocketAddr, P = PredictRepeatLast>(PhantomData<fn(I, A, P)>);

// `Send + Sync` is asked for always, so that another crate may turn on GGRS's `sync-send`.
impl<I, A, P> ggrs::Config for GgrsConfig<I, A, P>
where
    I: Copy + PartialEq + Default + Serialize + DeserializeOwned + Send + Sync + 'static,
    A: Clone + Eq + Hash + Debug + Send + Sync + 'static,
    P: InputPredictor<I> + 'static,
{
    type Input = I;
    type InputPredictor = P;
    type State = SavedFrame;
    type Address = A;
}
