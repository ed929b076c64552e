//! Ways to make a pipeline shorter.

use lapidary_pass::Outline;

use super::edits::Pick;

pub(super) type Edit = fn(&mut Outline, Pick<'_>);

pub(super) const EDITS: &[(&str, Edit)] =
    &[("passes", passes), ("nests", nests), ("options", options)];

/// Removes passes that hold no others, and the nests that this empties.
fn passes(outline: &mut Outline, pick: Pick<'_>) {
    outline.0.retain_mut(|pass| match pass.nested.as_mut().filter(|it| !it.0.is_empty()) {
        None => !pick(),
        Some(nested) => {
            passes(nested, pick);
            // One with options, such as the inliner, may do something by itself.
            !nested.0.is_empty() || !pass.options.is_empty()
        }
    });
}

/// Puts what a nest holds in its place.
fn nests(outline: &mut Outline, pick: Pick<'_>) {
    for mut pass in std::mem::take(&mut outline.0) {
        pass.nested.iter_mut().for_each(|nested| nests(nested, pick));
        match pass.nested.take_if(|_| pick()) {
            Some(nested) => outline.0.extend(nested.0),
            None => outline.0.push(pass),
        }
    }
}

fn options(outline: &mut Outline, pick: Pick<'_>) {
    for pass in &mut outline.0 {
        if !pass.options.is_empty() && pick() {
            pass.options.clear();
        }
        pass.nested.iter_mut().for_each(|nested| options(nested, pick));
    }
}
