//! Which car is the red one. Michael Fogleman's database calls it `A`, the boxed game `X`, and some
//! solvers `r`.

use super::model::Car;

/// The row of the exit in the boxed game.
pub(crate) const EXIT_ROW: usize = 2;

/// The index of the red car among these, each with its offset in its lane; and the letter of another
/// that might have been meant. `has_small_r` tells whether `R` is written as `r`.
pub(crate) fn guess(parked: &[(Car, usize)], has_small_r: bool) -> Option<(usize, Option<char>)> {
    let claim = |&(car, offset): &(Car, usize)| {
        let is_named = match car.letter {
            'A' => true,
            'X' | 'r' => car.length == 2,
            'R' => car.length == 2 && has_small_r,
            _ => false,
        };
        // Of two on the exit's row, only the one in front can leave.
        let place = (car.lane == EXIT_ROW).then_some(offset);
        let is_plausible = is_named || car.letter == 'R' && car.length == 2 && place.is_some();
        (car.is_horizontal && is_plausible).then_some((is_named, place, car.letter == 'A'))
    };
    let claims = (0..parked.len()).filter_map(|index| Some((claim(&parked[index])?, index)));
    let mut claims = Vec::from_iter(claims);
    claims.sort_unstable();
    let ((_, place, is_a), red) = claims.pop()?;
    // `A` on the exit's row has a rival only in front of it, which would have been chosen.
    let is_rival = |&((_, other, is_other_a), _): &_| is_other_a || other > place;
    let rival = claims.into_iter().rfind(is_rival).filter(|_| !(is_a && place.is_some()));
    Some((red, rival.map(|(_, index)| parked[index].0.letter)))
}
