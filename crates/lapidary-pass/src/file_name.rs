//! Names for the files that passes write.

/// What file systems allow in a name, less room for a prefix and extensions.
const LONGEST: usize = 200;

/// A function's name, or any other text, as a part of one file's name.
pub fn as_file_name(text: &str) -> String {
    let name = text.replace(['/', '\\', '\0'], "_");
    if name.len() <= LONGEST {
        return name;
    }
    let hash = name.bytes().fold(0u64, |hash, it| hash.wrapping_mul(131).wrapping_add(it.into()));
    format!("{}-{hash:016x}", &name[..name.floor_char_boundary(LONGEST - 17)])
}
