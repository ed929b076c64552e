//! Dataflow analysis, for accesses whose order is that of nested loops.

use std::ffi::{c_int, c_void};

use crate::binding::{Argument, Raw, Returned};
use crate::{Map, Result};

/// The accesses that last touched what the instances of another access touch.
pub struct Flow {
    /// Positions in the list of sources, each with a map from its instances to those of the sink.
    pub dependences: Vec<(usize, Map)>,
    /// The part of the sink that may have no source.
    pub without_source: Map,
}

/// What isl hands back to say which access it means.
struct Tag {
    index: usize,
    /// For each access, isl's code for how this one is ordered before it.
    levels: Vec<c_int>,
}

type Level = unsafe extern "C" fn(*const Tag, *const Tag) -> c_int;
type Visit = unsafe extern "C" fn(Raw, c_int, *const Tag, *mut c_void) -> c_int;

#[expect(improper_ctypes, reason = "isl never looks inside a tag")]
unsafe extern "C" {
    fn isl_access_info_alloc(sink: Raw, tag: *const Tag, level: Level, sources: c_int) -> Raw;
    fn isl_access_info_add_source(info: Raw, source: Raw, must: c_int, tag: *const Tag) -> Raw;
    fn isl_access_info_compute_flow(info: Raw) -> Raw;
    fn isl_flow_foreach(flow: Raw, visit: Visit, user: *mut c_void) -> c_int;
    fn isl_flow_get_no_source(flow: Raw, must: c_int) -> Raw;
    fn isl_flow_free(flow: Raw) -> Raw;
}

unsafe extern "C" fn level(first: *const Tag, second: *const Tag) -> c_int {
    // SAFETY: both are tags of one call of `Flow::compute`.
    let (first, second) = unsafe { (&*first, &*second) };
    first.levels[second.index]
}

unsafe extern "C" fn note(map: Raw, _: c_int, tag: *const Tag, found: *mut c_void) -> c_int {
    // SAFETY: `Flow::compute` passes its tags and this kind of vector.
    unsafe { (*found.cast::<Vec<(usize, Raw)>>()).push(((*tag).index, map)) };
    0
}

impl Flow {
    /// `isl_access_info_compute_flow`. A source that is certain hides those before it.
    ///
    /// `order` takes two positions in `sources`, where the one past the end is the sink. It says
    /// how many loops they share, and whether the first stands before the second.
    pub fn compute(
        sink: &Map,
        sources: &[(Map, bool)],
        order: impl Fn(usize, usize) -> (usize, bool),
    ) -> Result<Self> {
        let (ctx, count) = (sink.ctx(), sources.len());
        let code = |(shared, is_before)| 2 * shared as c_int + c_int::from(is_before);
        let tag =
            |index| Tag { index, levels: (0..=count).map(|it| code(order(index, it))).collect() };
        let tags: Vec<Tag> = (0..=count).map(tag).collect();
        let mut found: Vec<(usize, Raw)> = Vec::new();
        // SAFETY: the tags outlive the flow, each function takes null, and what they give is ours.
        unsafe {
            let mut info =
                isl_access_info_alloc(<&Map>::take(&sink), &tags[count], level, count as c_int);
            for ((source, is_certain), tag) in sources.iter().zip(&tags) {
                let must = c_int::from(*is_certain);
                info = isl_access_info_add_source(info, <&Map>::take(&source), must, tag);
            }
            let flow = isl_access_info_compute_flow(info);
            let status = isl_flow_foreach(flow, note, (&raw mut found).cast());
            let [never, maybe] =
                [1, 0].map(|must| Map::from_raw(ctx, isl_flow_get_no_source(flow, must)));
            isl_flow_free(flow);
            let dependences = found.iter().map(|it| (it.0, Map::from_raw(ctx, it.1))).collect();
            let without_source = never.union(&maybe);
            ctx.check(status >= 0).map(|()| Self { dependences, without_source })
        }
    }
}
