//! Types and systems that are known only at run time, for bindings to other languages.
//!
//! A type from a [`Definition`] is checksummed, recorded, blended, saved and inspected exactly as
//! the Rust struct with the same name and fields is. A system from a [`Declaration`] is scheduled
//! like any other. Values are reached through raw pointers into the store's columns.
//!
//! ```
//! use retick::dynamic::{Declaration, Definition, Mode, Terms, View};
//! use retick::{Schedule, Shape, World};
//!
//! let heat = Definition::new("Heat").field("degrees", Shape::I32).build()?;
//! let mut world = World::new();
//! let oven = world.spawn_dynamic(&[heat.instance(&20_i32.to_le_bytes())?])?;
//!
//! let terms = Terms::new().column(&heat, Mode::Write);
//! let warm = Declaration::new().query(terms.clone()).into_system(move |view: View, _| {
//!     for batch in view.batches(&terms)? {
//!         let degrees = batch.column(0).ok_or("no column")?.cast::<i32>();
//!         // SAFETY: the column holds an `i32` for each entity, and was declared as written.
//!         (0..batch.entities().len()).for_each(|row| unsafe { *degrees.add(row).as_ptr() += 5 });
//!     }
//!     Ok(())
//! });
//! let mut schedule = Schedule::new();
//! schedule.add("warm", warm)?;
//! schedule.step(&mut world)?;
//! assert_eq!(world.field(oven, "Heat", "degrees")?.to_string(), "25");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod declaration;
mod definition;
mod editing;
mod error;
mod memory;
mod terms;
mod view;

pub use self::declaration::{Declaration, Params};
pub use self::definition::{Definition, Type};
pub use self::error::DynamicError;
pub use self::terms::{Mode, Terms};
pub use self::view::{Batch, View};
pub use crate::describe::Instance;
