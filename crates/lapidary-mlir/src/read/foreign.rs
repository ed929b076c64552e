//! Better messages for input that is not MLIR's text, in whole or in part.

use lapidary_ir::Diagnostic;

use crate::syntax::is_suffix_byte;

const LLVM_STARTS: [&str; 6] = [";", "define ", "declare ", "source_filename", "target ", "@"];

/// `fault`, unless its cause is that the module at `start` is of another kind, or a stray character.
pub(super) fn explain(fault: Diagnostic, source: &[u8], start: usize) -> Diagnostic {
    let at = fault.origin.map_or(start, |at| at as usize).min(source.len());
    let in_name = |&&byte: &&u8| is_suffix_byte(byte) || b"%@^#!".contains(&byte);
    let token_end = at + source[at..].iter().take_while(in_name).count();
    recognize(source, start)
        .or_else(|| Diagnostic::stray_character(source, token_end))
        .unwrap_or(fault)
}

fn recognize(source: &[u8], start: usize) -> Option<Diagnostic> {
    let (what, remedy) = match source[start..].trim_ascii_start() {
        [b'M', b'L', 0xef, b'R', ..] => {
            ("is MLIR bytecode, not text", "convert it with 'mlir-opt FILE -o FILE.mlir'")
        }
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => ("is encoded as UTF-16", "save it as UTF-8"),
        text if LLVM_STARTS.iter().any(|lead| text.starts_with(lead.as_bytes())) => {
            ("looks like LLVM IR, not MLIR", "give it the extension '.ll'")
        }
        _ => return None,
    };
    Some(Diagnostic::new(Some(start as u32), format!("this file {what}")).with_help(remedy))
}
