//! Reads, verifies and writes MLIR.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    lapidary_fuzz::round_trip(text, lapidary::mlir::read, |module| {
        let mut written = Vec::new();
        lapidary::mlir::write(module, Default::default(), &mut written).ok().map(|()| written)
    });
});
