//! The rules language of Statewave: a whole puzzle in TOML, compiled to an ordinary
//! [`Problem`](statewave::Problem).
//!
//! ```
//! use statewave::Search;
//! use statewave::puzzle::{Params, Puzzle};
//! use statewave::text::Source;
//! use statewave_rules::Rules;
//!
//! let spec = r#"
//!     input = "target = int(1..=1000)"
//!
//!     [state]
//!     x = { in = "1..=target", start = "1" }
//!
//!     [action.grow]
//!     for = "y in [x + 1, 2 * x] if y <= target"
//!     do  = "x = y"
//!
//!     [goal]
//!     when = "x == target"
//! "#;
//! let rules = Rules::parse(&Source::new("double.toml", spec), &mut Params::new())?;
//! let instances = rules.read(&mut Source::new("input", "100").reader())?;
//! let search = Search::new();
//! let problem = rules.prepare(&instances[0], &search)?;
//! let solution = search.solve(&problem)?.into_solution()?;
//! assert_eq!(rules.answer(&problem, solution.as_ref(), &search)?, "8");
//! # Ok::<(), statewave::Error>(())
//! ```
//!
//! A spec passes through these modules, which import each other in no circle:
//!
//! | Module | Does |
//! |---|---|
//! | `value`, `types`, `syntax`, `tree` | Hold values, their types, and expressions as parsed and as checked |
//! | `check`, `spec` | Read the TOML, and check its expressions |
//! | `layout`, `packing` | Pack the variables into words, and derive ranks and bytes |
//! | `input`, `eval`, `effects`, `world` | Read an input, evaluate the constants, and define what the rules mean |
//! | `compile` | Turn the rules into tables, register bytecode and a task |
//! | `cases`, `derive` | Make a model of each case, and show it to `statewave-derive` |
//! | `model`, `resources`, `answer`, `judge`, `hints`, `picture` | Face the solvers and the user |

mod answer;
mod cases;
mod check;
mod compile;
mod derive;
mod effects;
mod eval;
mod fault;
mod hints;
mod input;
mod judge;
mod lattice;
mod layout;
mod library;
mod meter;
mod model;
mod packing;
mod picture;
mod resources;
mod rules;
mod spec;
mod survey;
mod syntax;
mod task;
mod tree;
mod types;
mod value;
mod world;

pub use cases::Instance;
pub use library::Datum;
pub use model::Model;
pub use rules::Rules;
pub use statewave_task::{Move, State};
