//! Characters that a target encoding lacks.

use super::place::Place;
use super::{Cause, Spot, Target};

pub(super) fn look(text: &str, from: usize, target: Target, spots: &mut Vec<Spot>) {
    let mut scratch = Vec::new();
    let mut first_misfit = |text: &str| match target {
        Target::Utf8mb3 => text.bytes().position(|byte| byte >= 0xF0),
        Target::Encoding(encoding) => {
            scratch.clear();
            encoding.encoder().encode(text, &mut scratch).err().map(|error| error.index)
        }
    };
    let mut place = Place { text, at: from };
    while place.at < text.len() {
        // An encoder makes room for all that it is given, so among many misfits it gets a little at a time.
        let piece = place.after();
        let Some(index) = first_misfit(piece) else {
            place.at += piece.len();
            continue;
        };
        let misfit = place.moved_to(place.at + index);
        place = misfit.next();
        match spots.last_mut() {
            Some(Spot { range, cause: Cause::Unencodable(_), .. }) if range.end == misfit.at => range.end = place.at,
            _ => spots.push(Spot::new(misfit.at..place.at, Cause::Unencodable(target))),
        }
    }
}
