//! Deep, long and damaged input.

use lapidary_ir::MAX_NESTING;

use crate::{FIXTURES, load, on_threads, print, valid};

fn nest(open: &str, core: &str, close: &str, depth: usize) -> String {
    format!("{}{core}{}", open.repeat(depth), close.repeat(depth))
}

#[test]
fn nesting_is_read_up_to_the_limit_and_refused_past_it() {
    let shapes: [fn(usize) -> String; 6] = [
        |n| format!("@a = global {} zeroinitializer", nest("[1 x ", "i8", "]", n)),
        |n| format!("@a = external global {}", nest("{", "i8", "}", n)),
        |n| format!("@a = global {}", nest("ptr getelementptr (i8, ", "ptr @a", ", i8 1)", n)),
        |n| format!("!n = !{{!0}} !0 = {}", nest("!{", "", "}", n)),
        |n| format!("@a = external global {}", nest("target(\"t\", ", "i8", ")", n)),
        |n| {
            let chain: String =
                (1..=n).map(|i| format!("%t{} = type {{ %t{i} }}\n", i - 1)).collect();
            format!("{chain}%t{n} = type {{}} @a = global %t0 zeroinitializer")
        },
    ];
    on_threads(2, || {
        for shape in shapes {
            let written = print(&valid(shape(MAX_NESTING)));
            assert_eq!(print(&valid(&written)), written);
            for depth in [MAX_NESTING + 2, 100_000] {
                assert!(load(shape(depth)).err().unwrap().message.contains("nesting is deeper"));
            }
        }
    });
}

#[test]
fn aliases_of_types_may_not_double_without_end() {
    let doubling = |len| {
        let link = |n| format!("%t{n} = type [1 x {{ %t{0}, %t{0} }}]\n", n - 1);
        let chain: String = (1..=len).map(link).collect();
        format!("%t0 = type i8\n{chain}@g = external global %t{len}")
    };
    assert_eq!(print(&valid(doubling(10))).matches("i8").count(), 1 << 10);
    assert!(load(doubling(100)).err().unwrap().message.contains("more than 65536 types"));
}

#[test]
fn long_chains_need_no_stack() {
    const LEN: usize = 1_000_000;
    let chain = |len, link: fn(usize) -> String| (1..=len).map(link).collect::<String>();
    let blocks = chain(LEN, |n| format!("  br label %{n}\n\n{n}:\n"));
    let nodes = chain(LEN, |n| format!("!{} = !{{!{n}}}\n", n - 1));
    let aliases = chain(LEN / 10, |n| format!("@a{n} = alias i8, ptr @a{}\n", n - 1));
    for text in [
        format!("define void @f() {{\n{blocks}  ret void\n}}\n"),
        format!("!n = !{{!0}}\n\n{nodes}!{LEN} = !{{}}\n"),
        format!("@a0 = global i8 0\n{aliases}"),
    ] {
        assert!(print(&valid(&text)) == text);
    }
}

/// Damaged text is refused at a place within it, or else is written in a form that reads back.
fn check_damaged(text: &[u8]) {
    match load(text) {
        Ok(module) => {
            let mut written = Vec::new();
            lapidary_llvm::write(&module, &mut written).unwrap();
            valid(written);
        }
        Err(error) => {
            assert!(error.origin.unwrap() as usize <= text.len());
            assert!(error.render("f", text).starts_with("f:"));
        }
    }
}

#[test]
fn truncation_anywhere_is_survived() {
    on_threads(1, || {
        for fixture in FIXTURES {
            (0..fixture.len()).step_by(3).for_each(|len| check_damaged(&fixture.as_bytes()[..len]));
        }
    });
}

#[test]
fn mutation_is_survived() {
    let mut state = 0x9e37_79b9_7f4a_7c15_u64;
    let mut below = move |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % bound
    };
    on_threads(1, || {
        for round in 0..6000 {
            let fixture = FIXTURES[round % FIXTURES.len()];
            let mut words: Vec<_> = fixture.split_inclusive([' ', '(', ',', '\n']).collect();
            let (here, there) = (below(words.len()), below(words.len()));
            let kind = below(4);
            match kind {
                0 => words[here] = "",
                1 => words[here] = words[there],
                2 => words.insert(here, words[there]),
                _ => {}
            }
            let mut text = words.concat().into_bytes();
            if kind == 3 {
                text[below(fixture.len())] = below(256) as u8;
            }
            check_damaged(&text);
        }
    });
}
