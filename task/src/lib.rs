//! Ground tasks: a search problem as plain data, between the front end that states it and the
//! code that reasons about it.
//!
//! A [`Task`] has [`Variable`]s, which hold small numbers or large ones, and [`Operator`]s, whose
//! conditions, effects and costs are [`Expr`]essions of them.
//!
//! ```
//! use statewave_task::{Bounds, Expr, Field, Operator, Task, Values, Variable};
//!
//! let mut task = Task::default();
//! let field = Field { word: 0, shift: 0, most: 9 };
//! let count = task.declare(Variable { name: "count".into(), field, values: Values::Integers(0) });
//! let old = task.exprs.variable(count);
//! let (fits, new) = (task.exprs.within(old, Bounds::at_most(6)), task.exprs.offset(old, 3));
//! let add = Operator::new(&task.exprs, fits, vec![(count, new)], Expr::TRUE, &Default::default());
//!
//! assert_eq!(task.show(fits), "count <= 6");
//! assert_eq!(task.apply(&add, &[5]), Some((1, vec![8])));
//! assert_eq!(task.apply(&add, &[7]), None);
//! ```

mod arith;
mod bounds;
mod expr;
mod field;
mod lookup;
mod show;
mod sort;
mod state;
mod task;

pub use arith::{Arith, floor_div, floor_mod, gcd};
pub use bounds::Bounds;
pub use expr::{Expr, Exprs, Form, Substitution, Sum, Var};
pub use field::Field;
pub use lookup::Lookup;
pub use sort::{sort, sort_by, sort_by_key};
pub use state::{Move, State};
pub use task::{Grouping, Operator, Origin, Task, Values, Variable};
