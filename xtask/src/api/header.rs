//! What the C header of plugins promises: each declaration, and the position of each member.

use super::Promises;

pub fn promises(header: &str) -> Promises {
    let mut pieces = header.split("/*");
    let mut code = pieces.next().unwrap_or_default().to_owned();
    code.extend(pieces.filter_map(|piece| Some(piece.split_once("*/")?.1)));
    let lines = code.lines().filter_map(|line| line.split("//").next());
    let (directives, rest): (Vec<_>, Vec<_>) = lines.partition(|line| line.starts_with('#'));
    let tidy = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let definitions = directives.into_iter().filter(|line| line.starts_with("#define"));
    let mut found: Promises = definitions.map(tidy).collect();

    let mut open: Option<(String, usize)> = None;
    let rest = rest.join(" ").replace("extern \"C\" {", "");
    for piece in rest.split_inclusive([';', '{', '}']) {
        let text = tidy(piece.trim_end_matches([';', '{', '}']));
        if piece.ends_with('{') {
            open = Some((text, 0));
        } else if let Some((owner, position)) = open.as_mut().filter(|_| !text.is_empty()) {
            found.insert(format!("{owner}: {position:02}: {text}"));
            *position += 1;
        } else if !text.is_empty() {
            found.insert(text);
        }
        open.take_if(|_| piece.ends_with('}'));
    }
    found
}

#[cfg(test)]
mod tests {
    #[test]
    fn members_have_positions_and_comments_do_not_count() {
        let header =
            "#define V 1 /* a; */\ntypedef struct S {\n int a; // b\n int (*f)(int,\n int);\n} S;";
        let expected = [
            "#define V 1",
            "S",
            "typedef struct S: 00: int a",
            "typedef struct S: 01: int (*f)(int, int)",
        ];
        assert!(super::promises(header).iter().eq(expected));
    }
}
