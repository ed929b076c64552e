//! The text formats, and how a file's is told.

use bstr::ByteSlice;

#[derive(Clone, Copy, PartialEq, Eq, Debug, clap::ValueEnum)]
pub(crate) enum Format {
    Llvm,
    Mlir,
}

impl Format {
    /// By the extension, or else by how the text starts.
    pub(crate) fn of(name: &str, text: &[u8]) -> Self {
        let is_mlir = name.ends_with(".mlir") || (!name.ends_with(".ll") && starts_like_mlir(text));
        if is_mlir { Self::Mlir } else { Self::Llvm }
    }

    pub(crate) fn file_name(self, stem: &str) -> String {
        format!("{stem}.{}", if self == Self::Mlir { "mlir" } else { "ll" })
    }
}

fn starts_like_mlir(text: &[u8]) -> bool {
    let start = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).trim_ascii_start();
    let line = start.lines().next().unwrap_or_default();
    let defined = line.split_once_str("=").map(|(_, defined)| defined.trim_ascii_start());
    let defines =
        |leads: &[&str]| defined.map(|it| leads.iter().any(|lead| it.starts_with_str(lead)));
    let word = line.split(|&byte| !byte.is_ascii_alphanumeric() && !b"._".contains(&byte)).next();
    match line.first() {
        Some(b'%') => defines(&["type"]) == Some(false),
        Some(b'!') => defines(&["!{", "! {", "!DI", "!Generic", "distinct"]) == Some(false),
        Some(b'#') => defined.is_some(),
        _ if ["//", "\"", "{-#"].iter().any(|lead| line.starts_with_str(lead)) => true,
        _ if line.starts_with(b"ML\xefR") => true,
        _ => {
            word.is_some_and(|word| word == b"module" || word.contains(&b'.'))
                && !line.starts_with(b"module asm")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_extension_decides_before_the_content() {
        assert_eq!(Format::of("a.mlir", b"define void @f()"), Format::Mlir);
        assert_eq!(Format::of("a.ll", b"module {}"), Format::Llvm);
    }

    #[test]
    fn the_first_line_tells_the_formats_apart() {
        let mlir = [
            "// a",
            "\n module {",
            "func.func @f",
            "\"a.b\"()",
            "#m = 1",
            "!t = i8",
            "%0 = ub.poison",
        ];
        let llvm = [
            "",
            "; a",
            "module asm \"\"",
            "define i8 @f.g()",
            "!0 = !{}",
            "%t = type {}",
            "@a.b = global",
        ];
        for (texts, format) in [(mlir, Format::Mlir), (llvm, Format::Llvm)] {
            texts
                .iter()
                .for_each(|text| assert_eq!(Format::of("-", text.as_bytes()), format, "{text}"));
        }
    }
}
