//! The assignment problem, by the Hungarian method. It runs for every state, so it allocates nothing.

/// The largest matching. The time is cubic.
pub(crate) const MOST_MATCHED: usize = 32;

/// The least total cost of giving each of `size` rows a column of its own.
pub(crate) fn least_matching<'a>(size: usize, row: impl Fn(usize) -> &'a [i32]) -> i32 {
    // A cost less the prices of its row and column is never negative, and is zero where matched.
    let (mut row_price, mut column_price) = ([0; MOST_MATCHED], [0; MOST_MATCHED]);
    let mut owner = [None; MOST_MATCHED];
    for new in 0..size {
        // Grows a tree of alternating paths from the new row until it meets a free column.
        let (mut distance, mut before) = ([i32::MAX; MOST_MATCHED], [None; MOST_MATCHED]);
        let (mut in_tree, mut from, mut via, mut reached) = ([false; MOST_MATCHED], new, None, 0);
        let mut end = loop {
            let mut nearest = (i32::MAX, true, 0);
            for (column, cost) in row(from).iter().enumerate().filter(|&(at, _)| !in_tree[at]) {
                let through = reached + cost - row_price[from] - column_price[column];
                if through < distance[column] {
                    (distance[column], before[column]) = (through, via);
                }
                nearest = nearest.min((distance[column], owner[column].is_some(), column));
            }
            let column = nearest.2;
            reached = distance[column];
            let Some(next) = owner[column] else { break column };
            (in_tree[column], from, via) = (true, usize::from(next), Some(column as u8));
        };
        row_price[new] = reached;
        for column in (0..size).filter(|&column| in_tree[column]) {
            column_price[column] -= reached - distance[column];
            row_price[owner[column].map_or(new, usize::from)] += reached - distance[column];
        }
        while let Some(earlier) = before[end].map(usize::from) {
            (owner[end], end) = (owner[earlier], earlier);
        }
        owner[end] = Some(new as u8);
    }
    (0..size).filter_map(|column| Some(row(usize::from(owner[column]?))[column])).sum()
}
