//! Reading people's files.
//!
//! A [`Source`] is a decoded file. A [`Reader`] takes numbers, words and grids from it, forgiving
//! what pasting and Notepad do to text, and refusing the rest with an error that shows the
//! [`Place`].
//!
//! ```
//! use statewave::text::{Alphabet, Source};
//!
//! let source = Source::new("maze.txt", "Input 1\r\n2, 4\r\n\r\n  s…\r\n  .# #.");
//! let (grid, notes) = source.read(false, |input| {
//!     let rows = input.number("the number of rows", 1..=100)?;
//!     let columns = input.number("the number of columns", 1..=100)?;
//!     input.end_line()?;
//!     input.grid(&Alphabet::new("S.#"), rows, columns)
//! })?;
//! assert_eq!(grid.cells(), b"S....##.");
//! assert_eq!(notes, ["maze.txt:1:1: skipped the title line `Input 1`"]);
//! # Ok::<(), statewave::Error>(())
//! ```

mod alphabet;
mod grid;
mod markup;
mod reader;
mod room;
mod source;
mod spacing;
mod title;

use crate::error::{place, wording};
pub use alphabet::Alphabet;
pub use grid::Grid;
pub use markup::Markup;
pub use place::Place;
pub use reader::{Reader, Token};
pub use room::Room;
pub use source::Source;
pub(crate) use wording::counted;
pub use wording::{fingerprint, quote, unknown_name};
