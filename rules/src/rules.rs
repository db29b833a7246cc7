use std::sync::Arc;

use statewave::puzzle::{Expected, Explanation, Params, Puzzle, Rejection, SolutionOf, Summary};
use statewave::text::{Reader, Source};
use statewave::{Cost, Error, Expectation, Score, Search};

use crate::answer::Line;
use crate::cases::{Instance, instances};
use crate::fault::Fault;
use crate::judge::{Listing, Shown};
use crate::model::Model;
use crate::spec::{Figure, Spec, mistakes, schema};

/// A puzzle written in the rules language. See the [crate documentation](crate) for an example.
#[derive(Clone, Debug)]
pub struct Rules(Arc<Spec>);

impl Rules {
    /// The top-level keys of a spec that belong to the language.
    pub fn keys() -> impl Iterator<Item = &'static str> {
        schema::names()
    }

    /// Each of the [keys](Self::keys), with its JSON schema.
    pub fn schema() -> impl Iterator<Item = (&'static str, impl serde::Serialize)> {
        schema::top()
    }

    /// The name of each built-in function and constant, and a function's parameters.
    pub fn builtins() -> impl Iterator<Item = (&'static str, Option<&'static str>)> {
        crate::check::builtins::signatures()
    }

    /// The error of [`parse`](Self::parse), and further ones that do not follow from it. Nothing is
    /// found past a mistake in an `input`, and only one in each value.
    pub fn mistakes(spec: &Source, params: &Params) -> Vec<Error> {
        mistakes::all(spec, params)
    }

    /// Parses a spec and checks its names and types. Top-level keys that are not
    /// [its own](Self::keys) are ignored. It asks `params` for every constant of `[let]`.
    ///
    /// # Errors
    /// [`Error::Input`], which points into the spec or names the setting.
    pub fn parse(spec: &Source, params: &mut Params) -> Result<Self, Error> {
        Ok(Self(Arc::new(Spec::parse(spec, params).map_err(|fault| fault.into_error(spec))?)))
    }

    fn error(&self, fault: Fault) -> Error {
        fault.into_error(&self.0.source)
    }
}

impl Puzzle for Rules {
    type Instance = Instance;
    type Problem = Model;

    fn read(&self, input: &mut Reader<'_>) -> Result<Vec<Instance>, Error> {
        if let Some(at) = self.0.ignored_cost {
            input.note_at(&self.0.source.place(at), "a game counts plies, so `cost` is ignored");
        }
        instances(&self.0, input).map_err(|fault| self.error(fault))
    }

    fn prepare(&self, instance: &Instance, search: &Search) -> Result<Model, Error> {
        let model = instance.model(&self.0, search).map_err(|fault| self.error(fault))?;
        model.save_patterns(search).map(|()| model)
    }

    fn answer(
        &self,
        model: &Model,
        solution: Option<&SolutionOf<Self>>,
        search: &Search,
    ) -> Result<String, Error> {
        let (output, mut line) = (&self.0.output, Line::default());
        let template = match solution.map(|solution| solution.score()) {
            None => &output.none,
            Some(Some(Score::Unbounded)) => &output.unbounded,
            Some(_) => &output.found,
        };
        if let Some(solution) = solution {
            line.score = solution.score().and_then(Score::finite).unwrap_or(0);
            (line.cost, line.outcome) = (solution.cost(), solution.outcome());
            line.expectation = solution.expectation().map_or(0.0, Expectation::value);
            line.states = solution.states();
            if template.needs_path() && line.states.is_empty() {
                return Err(Error::Unsupported("this spec's answer needs the path".into()));
            }
            if template.names(Figure::Moves) {
                let steps = self.steps(model, solution, search)?;
                line.labels = steps.into_iter().map(|(label, _)| label).collect();
            }
        }
        template.fill(model, &line, search).map_err(|fault| self.error(fault))
    }

    fn hints(&self, model: &Model, _: &Search) -> Vec<String> {
        crate::hints::hints(model)
    }

    fn explain(&self, model: &Model, search: &Search) -> Result<Explanation, Error> {
        match self.0.ending.is_plain_path() {
            true => statewave_derive::Erased::new(model).explain(search),
            false => Ok(Explanation::default()),
        }
    }

    fn needs_path(&self) -> bool {
        self.0.output.found.needs_path()
    }

    fn needs_plies(&self) -> bool {
        self.0.output.found.names(Figure::Cost)
    }

    fn places(&self) -> u32 {
        self.0.ending.unit_places()
    }

    fn steps(
        &self,
        model: &Model,
        solution: &SolutionOf<Self>,
        search: &Search,
    ) -> Result<Vec<(String, Cost)>, Error> {
        let steps = solution.steps().map(|step| {
            search.check_limits()?;
            Ok((
                model.try_label(step.from, *step.mv).map_err(|fault| self.error(fault))?,
                step.cost,
            ))
        });
        steps.collect()
    }

    fn check(
        &self,
        model: &Model,
        output: &mut Reader<'_>,
        expected: &Expected<'_>,
    ) -> Result<(), Rejection> {
        let (spec, is_unbounded) = (&self.0, expected.score() == Some(Score::Unbounded));
        let may_be_unbounded = spec.ending.is_scored && spec.ending.stuck.is_none();
        match (Listing::of(model), spec.output.none_beside_a_number()) {
            (Some(listing), _) if !is_unbounded || spec.output.accepts_any => {
                listing.judge(output, expected)
            }
            _ if self.needs_path() && expected.cost().is_some() && !is_unbounded => {
                Shown::judge(model, output, expected)
            }
            _ if let Some(tolerance) = spec.output.tolerance => {
                crate::judge::tokens(expected.answer(), output, tolerance)
            }
            (_, Some(none)) if !may_be_unbounded => expected.number(output, &none),
            _ => expected.tokens(output),
        }
    }

    fn summary(&self) -> Option<&dyn Summary> {
        self.0.output.summing.as_ref().map(|_| &*self.0 as &dyn Summary)
    }
}
