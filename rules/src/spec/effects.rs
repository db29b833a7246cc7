//! `do` and `[effect]`: how a move changes the state.

use statewave::text::unknown_name;

use super::entry::Section;
use super::play::stored;
use super::{Variable, Write};
use crate::check::{Checker, wrong_arguments};
use crate::fault::{Fault, Result};
use crate::syntax::{self, Assignment, Construct, Head, Name, Statement, Syntax};
use crate::tree::{Binder, Expr};
use crate::types::Type;
use crate::value::Op;

/// A change of the state. Its expressions read the state that it is applied to.
#[derive(Debug)]
pub(crate) enum Effect {
    /// Simultaneous assignments.
    Assign(Vec<Write>),
    /// Effects on different variables, each applied to the same state.
    Together(Vec<Effect>),
    /// Each is applied to the state that the one before it left.
    Then(Vec<Effect>),
    If(Expr, Box<[Effect; 2]>),
    /// A round for each member, one after another. The collection is evaluated before the first,
    /// and the filter before each.
    For(Box<Binder>, Box<Effect>),
    /// An effect whose local names are these arguments.
    Call(Vec<Expr>, Box<Effect>),
}

impl Effect {
    fn parts(&self) -> &[Self] {
        match self {
            Self::Assign(_) => &[],
            Self::Together(parts) | Self::Then(parts) => parts,
            Self::If(_, branches) => &**branches,
            Self::For(_, body) | Self::Call(_, body) => std::slice::from_ref(body),
        }
    }

    /// Every assignment within it.
    pub fn writes(&self) -> Vec<&Write> {
        match self {
            Self::Assign(writes) => writes.iter().collect(),
            _ => self.parts().iter().flat_map(Self::writes).collect(),
        }
    }

    /// Every expression within it.
    pub fn exprs(&self) -> Vec<&Expr> {
        let own: Vec<_> = match self {
            Self::Assign(writes) => {
                writes.iter().flat_map(|write| write.index.iter().chain([&write.value])).collect()
            }
            Self::If(condition, _) => vec![condition],
            Self::For(binder, _) => binder.parts().collect(),
            Self::Call(arguments, _) => arguments.iter().collect(),
            Self::Together(_) | Self::Then(_) => Vec::new(),
        };
        own.into_iter().chain(self.parts().iter().flat_map(Self::exprs)).collect()
    }
}

/// One of `[effect]`. It is checked anew wherever it is used, for the types of its arguments.
pub(super) struct NamedEffect {
    name: Name,
    parameters: Vec<Name>,
    body: Statement,
}

/// What an effect can write, and the others that it can use.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub variables: &'a [Variable],
    pub effects: &'a [NamedEffect],
}

/// All of `[effect]`. Each can use those above it.
pub(super) fn named(
    checker: &mut Checker,
    top: &Section<'_>,
    variables: &[Variable],
) -> Result<Vec<NamedEffect>> {
    let mut effects = Vec::<NamedEffect>::new();
    for entry in top.named("effect")? {
        let (name, parameters) = match syntax::signature(&entry.key_snippet())? {
            (name, Head::Plain) => (name, Vec::new()),
            (name, Head::Function(parameters)) => (name, parameters),
            (name, Head::Table(_)) => return Err(Fault::at(name.at, "expected `name(a, b)`")),
        };
        if effects.iter().any(|other| other.name.text == name.text) {
            return Err(Fault::at(name.at, format!("`{}` is defined twice", name.text)));
        }
        let (body, scope) =
            (syntax::effect(&entry.snippet()?)?, Scope { variables, effects: &effects });
        let types = vec![Type::Unknown; parameters.len()];
        checker.with_locals(&parameters, &types, |checker| scope.check(checker, &body))?;
        effects.push(NamedEffect { name, parameters, body });
    }
    Ok(effects)
}

impl Scope<'_> {
    pub fn check(self, checker: &mut Checker, statement: &Statement) -> Result<Effect> {
        let mut all = |parts: &[Statement]| -> Result<Vec<_>> {
            parts.iter().map(|part| self.check(checker, part)).collect()
        };
        Ok(match statement {
            Statement::Assign(assignment) => Effect::Assign(vec![self.write(checker, assignment)?]),
            Statement::Named(name, arguments) => {
                checker.nested(name.at, |checker| self.call(checker, name, arguments))?
            }
            Statement::Together(parts) => self.together(all(parts)?)?,
            Statement::Then(stages) => only(all(stages)?, Effect::Then),
            Statement::If(condition, branches) => checker.nested(condition.at, |checker| {
                let condition = checker.typed(condition, &Type::Bool)?;
                let branches =
                    [self.check(checker, &branches[0])?, self.check(checker, &branches[1])?];
                Ok(Effect::If(condition, Box::new(branches)))
            })?,
            Statement::For(binders, body) => self.rounds(checker, binders, body)?,
        })
    }

    fn rounds(
        self,
        checker: &mut Checker,
        binders: &[syntax::Clause],
        body: &Statement,
    ) -> Result<Effect> {
        let Some((first, rest)) = binders.split_first() else { return self.check(checker, body) };
        checker.nested(first.name.at, |checker| {
            let binder = checker.binders(std::slice::from_ref(first))?.remove(0);
            let body = self.rounds(checker, rest, body)?;
            checker.locals.pop();
            Ok(Effect::For(Box::new(binder), Box::new(body)))
        })
    }

    /// Gathers the plain assignments among some simultaneous effects.
    fn together(self, effects: Vec<Effect>) -> Result<Effect> {
        let (mut writes, mut blocks) = (Vec::<Write>::new(), Vec::new());
        // For each variable so far, whether only plain assignments to its elements write it.
        let mut written = vec![None; self.variables.len()];
        for effect in effects {
            let is_plain = matches!(effect, Effect::Assign(_));
            let own = effect.writes().into_iter().map(|it| (it, is_plain && it.index.is_some()));
            let own: Vec<_> = own.collect();
            let clashes = |(write, is_element): &&(&Write, bool)| {
                written[write.variable].is_some_and(|others: bool| !(others && *is_element))
            };
            if let Some((write, _)) = own.iter().find(clashes) {
                let name = &self.variables[write.variable].name;
                let advice = "assignments are simultaneous, unless `then` stands between them";
                return Err(Fault::at(write.at, format!("`{name}` is written twice; {advice}")));
            }
            own.iter().for_each(|&(write, is_element)| written[write.variable] = Some(is_element));
            match effect {
                Effect::Assign(more) => writes.extend(more),
                block => blocks.push(block),
            }
        }
        if blocks.is_empty() || !writes.is_empty() {
            blocks.insert(0, Effect::Assign(writes));
        }
        Ok(only(blocks, Effect::Together))
    }

    fn call(self, checker: &mut Checker, name: &Name, arguments: &[Syntax]) -> Result<Effect> {
        let Some(place) = self.effects.iter().position(|it| it.name.text == name.text) else {
            let valid: Vec<_> = self.effects.iter().map(|it| &it.name.text).collect();
            let message = match valid.is_empty() {
                true => format!("expected an assignment, as in `{} = value`", name.text),
                false => unknown_name("effect", &name.text, &valid),
            };
            return Err(Fault::at(name.at, message));
        };
        let NamedEffect { parameters, body, .. } = &self.effects[place];
        if parameters.len() != arguments.len() {
            let names: Vec<_> = parameters.iter().map(|name| name.text.as_str()).collect();
            return Err(wrong_arguments(&name.text, &names.join(", "), arguments.len(), name.at));
        }
        let arguments = checker.all(arguments)?;
        let types: Vec<_> = arguments.iter().map(|argument| argument.ty.clone()).collect();
        let earlier = Self { effects: &self.effects[..place], ..self };
        let writes = match checker.with_locals(parameters, &types, |it| earlier.check(it, body))? {
            Effect::Assign(writes) => writes,
            body => return Ok(Effect::Call(arguments, Box::new(body))),
        };
        // Plain assignments stay plain, which is what most can be derived from.
        let mut called = |body| checker.calling(body, &arguments);
        let writes = writes.into_iter().map(|Write { variable, index, value, at }| {
            Ok(Write {
                variable,
                index: index.map(&mut called).transpose()?,
                value: called(value)?,
                at,
            })
        });
        writes.collect::<Result<_>>().map(Effect::Assign)
    }

    fn write(self, checker: &mut Checker, assignment: &Assignment) -> Result<Write> {
        let (Assignment { name, index, op, value }, variables) = (assignment, self.variables);
        let at = name.at;
        let Some(variable) = variables.iter().position(|variable| variable.name == name.text)
        else {
            let valid: Vec<_> = variables.iter().map(|variable| &variable.name).collect();
            return Err(Fault::at(at, unknown_name("state variable", &name.text, &valid)));
        };
        if checker.locals.iter().any(|(local, _)| *local == name.text) {
            return Err(Fault::at(
                at,
                format!("`{}` is hidden by a parameter of `for`", name.text),
            ));
        }
        let mut place = Syntax { form: Construct::Name(name.text.clone()), at };
        if let Some(index) = index {
            if variables[variable].index.is_none() {
                return Err(Fault::at(at, format!("`{}` is not an array", name.text)));
            }
            place = Syntax { form: Construct::Apply(Op::Index, vec![place, index.clone()]), at };
        }
        let (old, mut value) = (checker.check(&place)?, checker.check(value)?);
        let ty = old.ty.clone();
        if let Some(op) = op {
            value = checker.apply(op.clone(), vec![old, value], at)?;
        }
        let index = index.as_ref().map(|index| checker.check(index)).transpose()?;
        Ok(Write { variable, index, value: stored(checker, value, &ty)?, at })
    }
}

/// The effect if there is one, and else what `join` makes of them.
fn only(effects: Vec<Effect>, join: fn(Vec<Effect>) -> Effect) -> Effect {
    <[Effect; 1]>::try_from(effects).map_or_else(join, |[effect]| effect)
}
