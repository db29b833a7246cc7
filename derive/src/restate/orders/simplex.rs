//! The bag's linear relaxation, by the dual simplex method with bounded variables.
//!
//! Floating point only suggests prices for the rows. The bound that they give is then worked out in
//! integers, so rounding can make it weaker but never wrong.

use statewave_task::Bounds;

use super::bag::Row;

/// Prices are fractions with this denominator.
pub(super) const ONE: i128 = 1 << 32;
const TOLERANCE: f64 = 1e-7;
/// After so many pivots the tableau is made afresh, to be rid of their errors.
const FRESH_PIVOTS: usize = 4000;

/// A lower bound on a bag's cost, in fractions: a constant, and a multiple of each count.
#[derive(Default)]
pub(super) struct Certificate {
    pub constant: i128,
    pub factors: Vec<i128>,
}

impl Certificate {
    /// Adds to the costs each row's price times what the row lacks, which is never above 0.
    pub fn new(
        costs: impl Iterator<Item = i64>,
        rows: &[Row],
        prices: impl Iterator<Item = f64>,
    ) -> Self {
        let mut this =
            Self { constant: 0, factors: costs.map(|cost| cost as i128 * ONE).collect() };
        for (Row { terms, bounds, modulus }, price) in rows.iter().zip(prices) {
            let price = ((price * ONE as f64).round() as i64) as i128;
            let end = if price > 0 { bounds.least } else { bounds.most };
            if price != 0 && modulus.is_none() && end.unsigned_abs() < 1 << 48 {
                this.constant += price * end as i128;
                terms.iter().for_each(|&(at, factor)| this.factors[at] -= price * factor as i128);
            }
        }
        this
    }

    /// The least that one count adds.
    pub fn term(&self, at: usize, count: Bounds) -> i128 {
        self.factors[at] * if self.factors[at] > 0 { count.least } else { count.most } as i128
    }

    pub fn least(&self, counts: &[Bounds]) -> i128 {
        self.constant
            + counts.iter().enumerate().map(|(at, &count)| self.term(at, count)).sum::<i128>()
    }
}

/// The variables are the counts, and then the rows' sums. Each basic one is a sum of the others.
pub(super) struct Simplex {
    rows: Vec<Row>,
    costs: Vec<i64>,
    /// What each row, and the costs, are divided by.
    scales: Vec<f64>,
    cost_scale: f64,
    limits: Vec<[f64; 2]>,
    basic: Vec<usize>,
    others: Vec<usize>,
    tableau: Vec<Vec<f64>>,
    reduced: Vec<f64>,
    pivots: usize,
    /// Each variable's value in the last solution.
    pub values: Vec<f64>,
}

impl Simplex {
    pub fn new(mut rows: Vec<Row>, costs: &[i64], most: &[i64]) -> Self {
        let largest = |numbers: &mut dyn Iterator<Item = i64>| {
            numbers.map(i64::abs).max().unwrap_or(1).max(1) as f64
        };
        let scales: Vec<_> =
            rows.iter().map(|row| largest(&mut row.terms.iter().map(|it| it.1))).collect();
        let mut limits = vec![[0.0; 2]; costs.len()];
        for (Row { terms, bounds, .. }, scale) in rows.iter_mut().zip(&scales) {
            let end = |sign: i64| {
                terms.iter().filter(|it| it.1 * sign > 0).map(|it| it.1 * most[it.0]).sum()
            };
            *bounds = bounds.meet(Bounds::new(end(-1), end(1)));
            limits.push([bounds.least, bounds.most].map(|it| it as f64 / scale));
        }
        let (cost_scale, values) = (largest(&mut costs.iter().copied()), vec![0.0; limits.len()]);
        let (basic, others, tableau, reduced) = Default::default();
        let (costs, pivots) = (costs.to_vec(), FRESH_PIVOTS);
        Self {
            rows,
            costs,
            scales,
            cost_scale,
            limits,
            basic,
            others,
            tableau,
            reduced,
            pivots,
            values,
        }
    }

    fn refresh(&mut self) {
        let count = self.costs.len();
        (self.others, self.basic) = ((0..count).collect(), (count..self.limits.len()).collect());
        let dense = |(row, scale): (&Row, &f64)| {
            let mut dense = vec![0.0; count];
            row.terms.iter().for_each(|&(at, factor)| dense[at] = factor as f64 / scale);
            dense
        };
        self.tableau = self.rows.iter().zip(&self.scales).map(dense).collect();
        // Costs that differ a little keep equal ones from stalling it.
        let nudge = |at: usize| 1e-9 * (1.0 + (at * 7919 % 1009) as f64 / 1009.0);
        self.reduced = self
            .costs
            .iter()
            .enumerate()
            .map(|(at, &it)| it as f64 / self.cost_scale + nudge(at))
            .collect();
        self.pivots = 0;
    }

    /// The work of one [`pivot`](Self::pivot).
    pub fn effort(&self) -> u64 {
        (8 + self.costs.len() * (self.rows.len() + 4) / 8) as u64
    }

    /// Sets the limits of the counts. Any basis can go on from there.
    pub fn confine(&mut self, counts: &[Bounds]) {
        if self.pivots >= FRESH_PIVOTS {
            self.refresh();
        }
        self.limits
            .iter_mut()
            .zip(counts)
            .for_each(|(own, it)| *own = [it.least as f64, it.most as f64]);
        for (&other, &reduced) in self.others.iter().zip(&self.reduced) {
            self.values[other] = self.limits[other][usize::from(reduced < 0.0)];
        }
    }

    /// Takes one step towards the optimum. Once there is none to take, gives the basic variable that
    /// cannot be brought within its limits, if there is one.
    pub fn pivot(&mut self) -> Result<(), Option<usize>> {
        let held: Vec<_> = self.others.iter().map(|&other| self.values[other]).collect();
        let mut worst = (TOLERANCE, None);
        for (at, (&variable, row)) in self.basic.iter().zip(&self.tableau).enumerate() {
            let (value, [least, most]) = (dot(row, &held), self.limits[variable]);
            self.values[variable] = value;
            if (least - value).max(value - most) > worst.0 {
                worst = ((least - value).max(value - most), Some(at));
            }
        }
        let (mut excess, at) = (worst.0, worst.1.ok_or(None)?);
        let leaving = self.basic[at];
        let is_high = self.values[leaving] > self.limits[leaving][1];
        let row = &self.tableau[at];
        let helps = |&column: &usize| {
            let (factor, [least, most]) = (row[column], self.limits[self.others[column]]);
            factor.abs() > TOLERANCE
                && least < most
                && ((factor > 0.0) != is_high) == (held[column] == least)
        };
        let mut columns: Vec<_> = (0..row.len())
            .filter(helps)
            .map(|it| ((self.reduced[it] / row[it]).abs(), it))
            .collect();
        // A variable that would pass its other limit goes there, and the next one is tried.
        let column = loop {
            let nearest = (0..columns.len()).min_by(|&a, &b| columns[a].0.total_cmp(&columns[b].0));
            let (_, column) = columns.swap_remove(nearest.ok_or(Some(at))?);
            let (variable, [least, most]) = (self.others[column], self.limits[self.others[column]]);
            excess -= row[column].abs() * (most - least);
            if excess <= TOLERANCE {
                break column;
            }
            self.values[variable] = if held[column] == least { most } else { least };
        };
        self.values[leaving] = self.limits[leaving][usize::from(is_high)];
        self.exchange(at, column);
        Ok(())
    }

    fn exchange(&mut self, at: usize, column: usize) {
        let mut own = std::mem::take(&mut self.tableau[at]);
        let inverse = 1.0 / own[column];
        own.iter_mut().for_each(|factor| *factor *= -inverse);
        own[column] = inverse;
        for row in self.tableau.iter_mut().chain([&mut self.reduced]).filter(|row| !row.is_empty())
        {
            let times = std::mem::take(&mut row[column]);
            if times.abs() > 1e-13 {
                row.iter_mut().zip(&own).for_each(|(factor, own)| *factor += times * own);
            }
        }
        self.tableau[at] = own;
        std::mem::swap(&mut self.basic[at], &mut self.others[column]);
        self.pivots += 1;
    }

    /// A price for each row, from a number for each column.
    fn prices(&self, numbers: &[f64], times: f64) -> Vec<f64> {
        let mut prices = vec![0.0; self.rows.len()];
        for (&other, number) in self.others.iter().zip(numbers) {
            if let Some(row) = other.checked_sub(self.costs.len()) {
                prices[row] = number * times / self.scales[row];
            }
        }
        prices
    }

    /// The bound that the present prices prove.
    pub fn certificate(&self) -> Certificate {
        let prices = self.prices(&self.reduced, self.cost_scale);
        Certificate::new(self.costs.iter().copied(), &self.rows, prices.into_iter())
    }

    /// Whether the row of a basic variable proves that no counts within these limits will do.
    pub fn refutes(&self, at: usize, counts: &[Bounds]) -> bool {
        let variable = self.basic[at];
        let sign = if self.values[variable] > self.limits[variable][1] { 1e3 } else { -1e3 };
        let mut prices = self.prices(&self.tableau[at], sign);
        if let Some(row) = variable.checked_sub(self.costs.len()) {
            prices[row] = -sign / self.scales[row];
        }
        Certificate::new(counts.iter().map(|_| 0), &self.rows, prices.into_iter()).least(counts) > 0
    }
}

/// In four lanes, which the compiler may then run side by side.
fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let lanes = a
        .iter()
        .zip(b)
        .fold([0.0; 4], |sums, (a, b)| std::array::from_fn(|at| sums[at] + a[at] * b[at]));
    lanes.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}
