//! The vector registers that the `target-cpu` and `target-features` of a function stand for.

use crate::{Context, Dict, VectorShape};

/// The last x86 feature that matters here of the processors whose names start so. rustc names a
/// processor without listing its features.
const X86_PROCESSORS: &[(&str, &[&str])] = &[
    (
        "avx512vl",
        &[
            "x86-64-v4",
            "skylake-avx512",
            "cascadelake",
            "cooperlake",
            "cannonlake",
            "rocketlake",
            "diamondrapids",
            "icelake",
            "tigerlake",
            "sapphirerapids",
            "emeraldrapids",
            "graniterapids",
            "znver4",
            "znver5",
        ],
    ),
    (
        "avx2",
        &[
            "x86-64-v3",
            "haswell",
            "broadwell",
            "skylake",
            "alderlake",
            "raptorlake",
            "meteorlake",
            "arrowlake",
            "lunarlake",
            "pantherlake",
            "sierraforest",
            "core-avx2",
            "znver",
        ],
    ),
    ("avx", &["sandybridge", "ivybridge", "bdver", "btver2"]),
    (
        "sse2",
        &[
            "x86-64",
            "core2",
            "nehalem",
            "pentium4",
            "penryn",
            "westmere",
            "silvermont",
            "goldmont",
            "tremont",
        ],
    ),
];

/// Each includes those after it.
const X86_LEVELS: [&str; 4] = ["avx512vl", "avx2", "avx", "sse2"];

impl VectorShape {
    /// Those of an x86 or Arm function with these attributes.
    pub fn of_function(cx: &Context, attrs: Dict) -> Option<Self> {
        let text = |key| {
            std::str::from_utf8(cx.string_attr(attrs, key).unwrap_or_default()).unwrap_or_default()
        };
        let (cpu, features) = (text("target-cpu"), text("target-features"));
        let setting = |name: &str| {
            features.rsplit(',').find(|it| it.get(1..) == Some(name)).map(|it| it.starts_with('+'))
        };
        if setting("soft-float") == Some(true)
            || text("use-soft-float") == "true"
            || setting("sse") == Some(false)
        {
            return None;
        }
        if setting("neon").or(setting("v8a").filter(|_| setting("fp-armv8") != Some(false)))
            == Some(true)
        {
            // The 32-bit instruction set flushes denormals in its vectors, which would change results.
            let is_64_bit = cx.data_layout().pointer(0).bits == 64;
            return is_64_bit.then_some(Self::new(128, 32));
        }
        let named = X86_PROCESSORS
            .iter()
            .position(|(_, names)| names.iter().any(|name| cpu.starts_with(name)));
        let has = |&level: &usize| {
            let is_off = X86_LEVELS[level..].iter().any(|name| setting(name) == Some(false));
            !is_off
                && (setting(X86_LEVELS[level]) == Some(true)
                    || named.is_some_and(|named| named <= level))
        };
        // The widest registers slow many processors down, so they must be asked for.
        let (bits, registers) =
            match ((0..X86_LEVELS.len()).find(has)?, text("prefer-vector-width")) {
                (3, _) => {
                    return Some(Self { is_complete: false, ..Self::new(128, 16) });
                }
                (2, _) | (_, "128") => (128, 16),
                (0, "512") => (512, 32),
                (0, _) => (256, 32),
                _ => (256, 16),
            };
        Some(Self { masks: true, ..Self::new(bits, registers) })
    }
}
