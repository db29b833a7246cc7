//! Running a task's operators on packed states.

use statewave_task::{Bounds, Expr, Exprs, Field, Operator, State, Var, sort_by_key};

use super::draft::Draft;
use crate::work::Derived;

/// The most numbers of a variable by which operators are filed.
const MOST_KEYS: u64 = 1 << 20;

/// A move of a restated task.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stride {
    /// A walker and the place that it first walks to.
    pub walk: Option<(u32, u32)>,
    pub operator: Option<u32>,
    pub cost: i64,
}

/// Some bits of a word, and their value.
#[derive(Clone, Copy)]
struct Bits {
    word: usize,
    mask: u64,
    value: u64,
}

/// Adds a field and its number to a list that has one entry for each word.
fn include(list: &mut Vec<Bits>, field: Field, number: i64) {
    let at = list.iter().position(|bits| bits.word == field.word).unwrap_or(list.len());
    list.extend((at == list.len()).then_some(Bits { word: field.word, mask: 0, value: 0 }));
    list[at].mask |= field.mask() << field.shift;
    list[at].value = list[at].value.wrapping_add((number as u64) << field.shift);
}

/// An operator, with the common forms of conditions and effects turned into masks.
#[derive(Default)]
pub(super) struct Action {
    tests: Vec<Bits>,
    ranges: Vec<(Field, Bounds)>,
    conditions: Vec<Expr>,
    sets: Vec<Bits>,
    adds: Vec<Bits>,
    effects: Vec<(Field, Expr)>,
    cost: Option<Expr>,
    pub fails: bool,
}

impl Action {
    fn new(exprs: &Exprs, fields: &[Field], operator: &Operator) -> Self {
        let mut action =
            Self { cost: Some(operator.cost), fails: operator.fails, ..Self::default() };
        for part in exprs.conjuncts(operator.condition) {
            let (number, bounds) = exprs.as_within(part);
            match (exprs.as_variable(number), bounds.only()) {
                (Some(variable), Some(value)) => {
                    include(&mut action.tests, fields[variable], value)
                }
                (Some(variable), None) => action.ranges.push((fields[variable], bounds)),
                (None, _) => action.conditions.push(part),
            }
        }
        sort_by_key(&mut action.conditions, |&part| exprs.size(part));
        for &(variable, new) in &operator.effects {
            let (sum, field) = (exprs.as_sum(new), fields[variable]);
            match sum.terms[..] {
                [] => include(&mut action.sets, field, sum.constant),
                [(term, 1)] if term == exprs.variable(variable) => {
                    include(&mut action.adds, field, sum.constant);
                }
                _ => action.effects.push((field, new)),
            }
        }
        action
    }

    #[inline]
    pub fn applies(&self, machine: &Machine, state: &State) -> bool {
        self.tests.iter().all(|bits| state.word(bits.word) & bits.mask == bits.value)
            && self.ranges.iter().all(|(field, bounds)| bounds.contains(field.get(state) as i64))
            && self.conditions.iter().all(|&part| machine.value(part, state) != 0)
    }

    /// Whether the constants that it writes are there already, but for that of one field.
    #[inline]
    pub fn changes_only(&self, field: Field, state: &State) -> bool {
        self.sets.iter().all(|bits| {
            let spared = if bits.word == field.word { field.mask() << field.shift } else { 0 };
            (state.word(bits.word) ^ bits.value) & bits.mask & !spared == 0
        })
    }

    /// Makes `next` the state after it, and returns its cost.
    #[inline]
    pub fn perform(&self, machine: &Machine, state: &State, next: &mut State) -> i64 {
        next.clone_from(state);
        for bits in &self.sets {
            let word = next.word_mut(bits.word);
            *word = *word & !bits.mask | bits.value;
        }
        for bits in &self.adds {
            let word = next.word_mut(bits.word);
            *word = word.wrapping_add(bits.value);
        }
        for &(field, new) in &self.effects {
            field.set(next, machine.value(new, state) as u64 & field.mask());
        }
        self.cost.map_or(0, |cost| machine.value(cost, state))
    }
}

/// The operators of a task, over states that hold just the variables which it still uses.
pub(super) struct Machine {
    /// Set once the task is final.
    pub exprs: Exprs,
    pub fields: Vec<Field>,
    pub words: usize,
    /// How many bits of the last word are in use.
    pub last_bits: u32,
    pub actions: Vec<Action>,
    /// For some variables, the operators that need each of their numbers; and all the others.
    filed: Vec<(Var, Vec<Vec<u32>>)>,
    unfiled: Vec<u32>,
}

impl Machine {
    pub fn new(draft: &mut Draft<'_, '_>, walkers: &[Var]) -> Derived<Self> {
        let mut fields = vec![Field::default(); draft.task.variables.len()];
        let (mut word, mut shift) = (0, 0);
        for variable in draft.used() {
            let own = draft.task.variables[variable].field;
            if shift + own.width() > u64::BITS {
                (word, shift) = (word + 1, 0);
            }
            fields[variable] = Field { word, shift, ..own };
            shift += own.width();
        }
        let (mut actions, mut filed, mut unfiled) = (Vec::new(), Vec::new(), Vec::new());
        for (at, operator) in (0..).zip(&draft.task.operators) {
            draft.work.spend(64)?;
            actions.push(Action::new(&draft.task.exprs, &fields, operator));
            let facts = draft.facts(operator.condition).into_iter();
            let keys = facts.filter(|fact| (2..MOST_KEYS).contains(&fields[fact.0].most));
            let keys = keys
                .chain(walkers.iter().filter_map(|&it| Some((it, draft.needed(operator, it)?))));
            match keys.max_by_key(|fact| (walkers.contains(&fact.0), fields[fact.0].most)) {
                None => unfiled.push(at),
                Some((variable, number)) => {
                    let known = filed.iter().position(|it: &(Var, _)| it.0 == variable);
                    let file = known.unwrap_or(filed.len());
                    filed.extend(
                        known
                            .is_none()
                            .then(|| (variable, vec![Vec::new(); draft.places(variable)])),
                    );
                    filed[file].1[number as usize].push(at);
                }
            }
        }
        let exprs = Exprs::default();
        Ok(Self { exprs, fields, words: word + 1, last_bits: shift, actions, filed, unfiled })
    }

    /// The state in which the variables hold these numbers.
    pub fn pack(&self, numbers: &[i64]) -> State {
        let mut state = State::zeroed(self.words);
        for (field, &number) in self.fields.iter().zip(numbers) {
            field.set(&mut state, number as u64 & field.mask());
        }
        state
    }

    #[inline]
    pub fn value(&self, expr: Expr, state: &State) -> i64 {
        self.exprs.value(expr, &|variable| self.fields[variable].get(state) as i64)
    }

    /// Visits the operators that may apply in a state, but for those of the walkers that are `left_out`.
    #[inline]
    pub fn candidates(
        &self,
        state: &State,
        left_out: impl Fn(Var) -> bool,
        mut visit: impl FnMut(u32),
    ) {
        let filed = self.filed.iter().filter(|file| !left_out(file.0));
        let filed =
            filed.filter_map(|(key, lists)| lists.get(self.fields[*key].get(state) as usize));
        filed.chain([&self.unfiled]).for_each(|list| list.iter().for_each(|&at| visit(at)));
    }
}
