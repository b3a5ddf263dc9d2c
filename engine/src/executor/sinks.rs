//! Outputs of a parallel loop, which come out in row order whichever thread made them.

/// An output that a stretch of rows can have to itself, and that is merged back afterwards.
pub trait Fork: Send {
    /// An empty output.
    fn fork(&mut self) -> Self;
    /// Appends what `part` holds.
    fn join(&mut self, part: Self);
}

impl<T: Send> Fork for Vec<T> {
    fn fork(&mut self) -> Self {
        Self::new()
    }
    fn join(&mut self, mut part: Self) {
        self.append(&mut part);
    }
}

/// The references to a loop's outputs that its body gets. The default argument makes `Self` outlive
/// `'a` in a `for<'a>` bound, which a generic associated type cannot yet express.
pub trait Lend<'a, Outlives = &'a Self> {
    /// `&mut T`, or a tuple of them.
    type Lent;
}

/// Where a parallel loop sends things: `&mut commands`, `&mut event_writer`, `&mut vec`, or a tuple
/// of those. See [`Query::par_for_each_with`](crate::Query::par_for_each_with).
pub trait Sinks: for<'a> Lend<'a> {
    #[doc(hidden)]
    type Parts: Send;
    #[doc(hidden)]
    fn lend<'a>(&'a mut self) -> <Self as Lend<'a>>::Lent;
    #[doc(hidden)]
    fn lend_parts<'a>(parts: &'a mut Self::Parts) -> <Self as Lend<'a>>::Lent;
    #[doc(hidden)]
    fn fork_parts(&mut self) -> Self::Parts;
    #[doc(hidden)]
    fn join_parts(&mut self, parts: Self::Parts);
}

impl<'a, T: Fork> Lend<'a> for &mut T {
    type Lent = &'a mut T;
}

impl<T: Fork> Sinks for &mut T {
    type Parts = T;

    #[inline]
    fn lend<'a>(&'a mut self) -> <Self as Lend<'a>>::Lent {
        &mut **self
    }
    #[inline]
    fn lend_parts<'a>(parts: &'a mut T) -> <Self as Lend<'a>>::Lent {
        parts
    }
    fn fork_parts(&mut self) -> T {
        self.fork()
    }
    fn join_parts(&mut self, parts: T) {
        self.join(parts);
    }
}

macro_rules! tuple {
    ($($S:ident $i:tt),*) => {
        impl<'a, $($S: Sinks),*> Lend<'a> for ($($S,)*) {
            type Lent = ($(<$S as Lend<'a>>::Lent,)*);
        }

        #[allow(unused_variables, clippy::unused_unit)]
        impl<$($S: Sinks),*> Sinks for ($($S,)*) {
            type Parts = ($($S::Parts,)*);

            #[inline]
            fn lend<'a>(&'a mut self) -> <Self as Lend<'a>>::Lent {
                ($(self.$i.lend(),)*)
            }
            #[inline]
            fn lend_parts<'a>(parts: &'a mut Self::Parts) -> <Self as Lend<'a>>::Lent {
                ($($S::lend_parts(&mut parts.$i),)*)
            }
            fn fork_parts(&mut self) -> Self::Parts {
                ($(self.$i.fork_parts(),)*)
            }
            fn join_parts(&mut self, parts: Self::Parts) {
                $(self.$i.join_parts(parts.$i);)*
            }
        }
    };
}

for_each_tuple!(tuple);

/// Contents that a system gathers, whose memory is kept from tick to tick.
pub(crate) trait Buffer: Default + Send {
    /// Moves the contents of `other` to the end, and leaves it ready for reuse.
    fn absorb(&mut self, other: &mut Self);
}

impl<T: Send> Buffer for Vec<T> {
    fn absorb(&mut self, other: &mut Self) {
        self.append(other);
    }
}

/// A system's buffer, held by value so that its forks can be of the same type.
pub(crate) struct Lease<'w, B: Buffer> {
    pub(crate) buffer: B,
    /// Where the buffer returns to, and the idle buffers for forks. A fork has neither.
    home: Option<&'w mut (B, Vec<B>)>,
}

impl<'w, B: Buffer> Lease<'w, B> {
    #[inline]
    pub(crate) fn new(home: &'w mut (B, Vec<B>)) -> Self {
        Self { buffer: std::mem::take(&mut home.0), home: Some(home) }
    }

    pub(crate) fn fork(&mut self) -> Self {
        let buffer = self.home.as_mut().and_then(|home| home.1.pop()).unwrap_or_default();
        Self { buffer, home: None }
    }

    pub(crate) fn join(&mut self, mut part: Self) {
        self.buffer.absorb(&mut part.buffer);
        if let Some(home) = &mut self.home {
            home.1.push(std::mem::take(&mut part.buffer));
        }
    }
}

impl<B: Buffer> Drop for Lease<'_, B> {
    #[inline]
    fn drop(&mut self) {
        if let Some(home) = &mut self.home {
            std::mem::swap(&mut home.0, &mut self.buffer);
        }
    }
}
