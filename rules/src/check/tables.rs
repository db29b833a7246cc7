//! The ways to make a table: `distances`, a `[let]` with a key in brackets, and a search.

use std::sync::Arc;

use super::{Checker, expected, member};
use crate::fault::{Fault, Result};
use crate::syntax::{self, Construct, Name, Syntax};
use crate::tree::{Distances, Expr, Kind, Recurrence, Survey};
use crate::types::Type;

/// The type of a table's entries is found by trying, and settles within so many rounds.
const ROUNDS: usize = 8;
/// The places to which `distances` rounds a decimal cost.
const PLACES: u32 = 12;

impl Checker {
    pub(super) fn distances(&mut self, starts: &Syntax, graph: &Syntax, at: usize) -> Result<Expr> {
        let (starts, node) = (self.check(starts)?, self.locals.len());
        let (step, binders) = match &graph.form {
            Construct::For(step, binders) if binders[0].iterates => (step, binders),
            _ => {
                let message =
                    "expected the steps from each node: `p + d for p in cells, d in DIRS`";
                return Err(Fault::at(graph.at, message));
            }
        };
        let (mut binders, step) = (self.binders(binders)?, self.check(step)?);
        self.locals.truncate(node);
        let nodes = binders.remove(0);
        let key = member(&nodes.source)?;
        if starts.ty.member().and_then(|start| start.join(&key)).is_none() {
            return Err(expected(format!("the starts, as {}", key.list()), &starts));
        }
        let field = |name: &str, wanted: &Type| {
            let Type::Record(names, types) = &step.ty else { return None };
            let place = names.iter().position(|other| other == name)?;
            types[place].join(wanted).map(|_| place)
        };
        let fields = match (step.ty.join(&key), field("to", &key).zip(field("cost", &Type::Int))) {
            (_, Some(fields)) => Some(fields),
            (Some(_), None) => None,
            (None, None) => {
                let wanted = format!("{key} like the nodes, or a record with `to` and `cost`");
                return Err(expected(wanted, &step));
            }
        };
        let (cost, places) = match (&step.ty, fields) {
            (Type::Record(_, types), Some((_, cost))) if types[cost] == Type::Decimal => {
                (Type::Decimal, PLACES)
            }
            _ => (Type::Int, 0),
        };
        let graph = Distances { starts, nodes, node, binders, step, fields, places };
        self.make(Kind::Distances(Box::new(graph)), key.table(cost), at)
    }

    pub(super) fn survey(
        &mut self,
        survey: Survey,
        name: &str,
        argument: &Syntax,
        at: usize,
    ) -> Result<Expr> {
        let Some((state, cost)) = self.searched.take() else {
            let place = "`found` and `none`, where moves have costs and no chance";
            return Err(Fault::at(at, format!("`{name}` can be used only in {place}")));
        };
        let argument = match survey {
            Survey::Within => self.typed(argument, &Type::Decimal),
            _ => self.function(&[], &[], argument),
        };
        self.searched = Some((state.clone(), cost.clone()));
        let argument = argument?;
        let ty = match survey {
            Survey::Within => state.table(cost),
            _ if !argument.needs.state => {
                return Err(expected("what tells states apart, such as a variable", &argument));
            }
            Survey::Costs => argument.ty.clone().table(cost),
            Survey::Origins => argument.ty.clone().table(state),
        };
        self.make(Kind::Survey(survey, Box::new(argument)), ty, at)
    }

    /// The table `name[key in collection] = entry`, in which `name` is the table so far.
    pub fn recurrence(
        &mut self,
        name: &Name,
        key: &syntax::Clause,
        entry: &Syntax,
    ) -> Result<Expr> {
        let source = &key.source;
        let keys = match (&key.filter, key.iterates) {
            (None, true) => source.clone(),
            (Some(_), true) => {
                let item = Syntax { form: Construct::Name(key.name.text.clone()), at: source.at };
                Syntax { form: Construct::For(Box::new(item), vec![key.clone()]), at: source.at }
            }
            (_, false) => return Err(Fault::at(key.name.at, "expected `key in collection`")),
        };
        let ((keys, key_type), mut guess) = (self.collection(&keys)?, Type::Unknown);
        for _ in 0..ROUNDS {
            let ty = Type::Table(Arc::new(key_type.clone()), Arc::new(guess.clone()));
            let names = [name.clone(), key.name.clone()];
            let entry = self.function(&names, &[ty.clone(), key_type.clone()], entry)?;
            if entry.ty.fits(&guess) {
                let table = Box::new(Recurrence { keys, entry });
                return self.make(Kind::Recurrence(table), ty, name.at);
            }
            guess = entry.ty.join(&guess).ok_or_else(|| expected(&guess, &entry))?;
        }
        Err(Fault::at(entry.at, "the entries of a table must all have one type"))
    }
}
