//! Finds the characters of a string that is not all ASCII.

use crate::prelude::*;

/// How many strings have landmarks at a time.
pub const RECENT: usize = 4;
/// How many characters lie between two landmarks. Their bytes are fewer than 256.
const STRIDE: usize = 32;
/// A character this near to an end is found from there.
const NEAR: usize = 8;

/// The offset of a character, and how far from it the next few are.
struct Landmark {
    offset: usize,
    distances: [u8; STRIDE + 1],
}

/// For each recent string, its landmarks as far as any has been asked for.
static LANDMARKS: Global<[Vec<Landmark>; RECENT]> = Global::new([const { Vec::new() }; RECENT]);
/// What each is worth: the work of finding it again, above what the last to be dropped was worth.
/// So a long text outlasts many short ones, but not for ever once it is no longer used.
static WORTH: Global<[usize; RECENT]> = Global::new([0; RECENT]);
static FLOOR: Global<usize> = Global::new(0);

#[inline(always)]
fn skip(bytes: &[u8], offset: usize, count: usize) -> usize {
    (0..count).fold(offset, |at, _| at + bytes[at].leading_ones().max(1) as usize)
}

/// Where the character at `index` starts, in constant time on average.
#[inline]
pub fn seek(text: Value, index: usize) -> usize {
    let known = STATE.get().indexed.iter().position(|&recent| recent == Some(text));
    if let Some(place) = known
        && let landmarks = &LANDMARKS.get()[place]
        && let Some(landmark) = landmarks.get(index / STRIDE)
    {
        WORTH.get()[place] = *FLOOR.get() + landmarks.len();
        return landmark.offset + usize::from(landmark.distances[index % STRIDE]);
    }
    survey(text, index, known)
}

#[inline(never)]
fn survey(text: Value, index: usize, known: Option<usize>) -> usize {
    let (bytes, from_end) = (text.bytes(), text.cast::<Text>().len - index);
    if index < NEAR {
        return skip(bytes, 0, index);
    } else if from_end < NEAR {
        return (0..from_end).fold(bytes.len(), |at, _| text.str().floor_char_boundary(at - 1));
    }
    let place = known.unwrap_or_else(|| admit(text));
    let landmarks = &mut LANDMARKS.get()[place];
    while landmarks.len() <= index / STRIDE {
        let offset = landmarks.last().map_or(0, |it| it.offset + usize::from(it.distances[STRIDE]));
        let (mut distances, mut count) = ([0; STRIDE + 1], 0);
        // The end of the text counts as the start of a character.
        for (distance, &byte) in bytes[offset..].iter().chain(&[0]).enumerate() {
            let Some(slot) = distances.get_mut(count) else { break };
            *slot = distance as u8;
            count += usize::from(super::starts_character(byte));
        }
        landmarks.push(Landmark { offset, distances });
    }
    seek(text, index)
}

fn admit(text: Value) -> usize {
    let place = (0..RECENT).min_by_key(|&place| WORTH.get()[place]).unwrap_or(0);
    *FLOOR.get() = WORTH.get()[place];
    STATE.get().indexed[place] = Some(text);
    LANDMARKS.get()[place].clear();
    place
}
