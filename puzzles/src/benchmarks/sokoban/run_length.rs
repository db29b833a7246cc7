//! The run-length encoding of the .sok format, for rows and for moves: `3#` is `###`, and `2(#-)`
//! is `#-#-`.

/// A character, and the offset at which it is written.
pub(crate) type Written = (char, usize);

/// The characters that a text at `offset` stands for, or the place and cause of a mistake.
pub(crate) fn expand(
    text: &str,
    offset: usize,
    most: usize,
) -> Result<Vec<Written>, (usize, String)> {
    let mut out = Vec::new();
    // For each open bracket: its offset, where its characters begin, and its count.
    let (mut groups, mut count) = (Vec::new(), None::<usize>);
    for (at, ch) in text.char_indices().map(|(at, ch)| (offset + at, ch)) {
        if let Some(digit) = ch.to_digit(10) {
            count = Some(count.unwrap_or(0).saturating_mul(10).saturating_add(digit as usize));
            continue;
        }
        let (start, times) = match (ch, count.take()) {
            (_, Some(0)) => return Err((at - 1, "expected a count of at least 1, found 0".into())),
            ('(', count) => {
                groups.push((at, out.len(), count.unwrap_or(1)));
                continue;
            }
            (')', Some(_)) => return Err((at, "expected something to repeat, found `)`".into())),
            (')', None) => {
                let (_, start, times) = groups.pop().ok_or((at, "found `)` with no `(`".into()))?;
                (start, times)
            }
            (_, count) => {
                out.push((ch, at));
                (out.len() - 1, count.unwrap_or(1))
            }
        };
        let (end, len) = (out.len(), out.len() - start);
        if len.saturating_mul(times) > most - start {
            return Err((
                at,
                format!("expected at most {most} characters once the runs are written out"),
            ));
        }
        (1..times).take_while(|_| len > 0).for_each(|_| out.extend_from_within(start..end));
    }
    match (groups.pop(), count) {
        (Some((at, ..)), _) => Err((at, "found `(` with no `)`".into())),
        (_, Some(_)) => {
            Err((offset + text.len(), "expected something to repeat after the count".into()))
        }
        _ => Ok(out),
    }
}
