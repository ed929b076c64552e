//! Reads pipeline text, and what that prints as. Nothing runs, since some passes write files.
#![no_main]

use std::sync::LazyLock;

use lapidary::Toolbox;
use lapidary::ir::Module;

static TOOLBOX: LazyLock<Toolbox> = LazyLock::new(Toolbox::standard);

/// Named pipelines print at length, and may then be past the limit.
const LONGEST: usize = 64 << 10;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let print = |text: &str| {
        let pipeline = TOOLBOX.passes.parse::<Module>(text);
        pipeline.map(|it| it.to_string()).map_err(|error| error.render("input", text))
    };
    lapidary_fuzz::with_deep_stack(|| {
        if let Ok(printed) = print(text)
            && printed.len() <= LONGEST
            && let Err(fault) = print(&printed)
        {
            assert!(fault.contains("nest more than"), "our own output is refused\n{fault}");
        }
    });
});
