//! Deep, long and damaged input.

use lapidary_ir::MAX_NESTING;

use crate::{CUSTOM, FIXTURES, GENERIC, LOCATED, in_function, load, on_threads, print, valid};

fn nest(open: &str, core: &str, close: &str, depth: usize) -> String {
    format!("{}{core}{}", open.repeat(depth), close.repeat(depth))
}

fn chain(len: usize, link: impl Fn(usize) -> String) -> String {
    (1..=len).map(link).collect()
}

fn with_attr(value: &str) -> String {
    format!("\"a.b\"() {{a = {value}}} : () -> ()")
}

#[test]
fn nesting_is_read_up_to_the_limit_and_refused_past_it() {
    let shapes: [fn(usize) -> String; 15] = [
        |n| with_attr(&nest("[", "", "]", n)),
        |n| with_attr(&nest("{a = ", "1", "}", n)),
        |n| with_attr(&nest("tuple<", "i8", ">", n)),
        |n| with_attr(&nest("(", "i8", ") -> i8", n)),
        |n| with_attr(&format!("affine_map<(i) -> ({})>", nest("(", "i", ")", n))),
        |n| with_attr(&format!("affine_map<(i) -> (i{})>", " mod 3".repeat(n))),
        |n| with_attr(&format!("loc({})", nest("\"a\"(", "unknown", ")", n))),
        |n| with_attr(&format!("dense<{}> : tensor<{}i8>", nest("[", "1", "]", n), "1x".repeat(n))),
        |n| format!("!t0 = i8 {}", chain(n, |i| format!("!t{i} = tuple<!t{}>\n", i - 1))),
        |n| with_attr(&format!("dense<\"0x0102\"> : tensor<{}2xi8>", "1x".repeat(n))),
        // Each type is met a second time, when it is remembered.
        |n| {
            let link = |i| format!("!u{i} = memref<!t{0}> !t{i} = memref<!t{0}>\n", i - 1);
            format!("!t0 = i8 {}", chain(n, link))
        },
        |n| nest("module {", "", "}", n),
        |n| nest("\"a.b\"() ({", "", "}) : () -> ()", n),
        |n| in_function(&nest("scf.if %c {", "", "}", n)),
        |n| nest("func.func @f() {", "", "return }", n),
    ];
    on_threads(2, || {
        for shape in shapes {
            // The outermost ops take a few levels themselves.
            let written = print(&valid(shape(MAX_NESTING - 8)), CUSTOM);
            assert!(print(&valid(&written), CUSTOM) == written);
            for depth in [MAX_NESTING + 2, 100_000] {
                let error = load(shape(depth)).err().unwrap();
                assert!(error.message.contains("levels deep"), "{}", error.message);
            }
        }
    });
}

#[test]
fn long_chains_need_no_stack() {
    const LEN: usize = 100_000;
    let blocks = chain(LEN, |n| format!("    cf.br ^bb{n}\n  ^bb{n}:\n"));
    let values = chain(LEN, |n| format!("    %{n} = math.absi %{} : i8\n", n - 1));
    let first = "    %0 = ub.poison : i8\n";
    let function = |ops| format!("  func.func @f() {{\n{ops}    return\n  }}\n");
    for inside in [
        function(blocks),
        function(format!("{first}{values}")),
        chain(LEN, |n| format!("  func.func private @f{n}()\n")),
        format!("  {}\n", with_attr(&format!("{{{}z}}", chain(LEN, |n| format!("k{n}, "))))),
    ] {
        let text = format!("module {{\n{inside}}}\n");
        assert!(print(&valid(&text), CUSTOM) == text);
    }
}

#[test]
fn aliases_that_double_are_never_spelled_out() {
    let types = chain(100, |n| format!("!t{n} = tuple<!t{0}, !t{0}>\n", n - 1));
    let lists = chain(100, |n| format!("#a{n} = [#a{0}, #a{0}]\n", n - 1));
    let places = chain(100, |n| format!("#p{n} = loc(callsite(#p{0} at #p{0}))\n", n - 1));
    let aliases = format!("!t0 = i8\n#a0 = []\n#p0 = loc(unknown)\n{types}{lists}{places}");
    let text = format!("{aliases}func.func private @f(!t100) attributes {{a = #a100}} loc(#p100)");
    for text in [text.clone(), format!("\"a.b\"() : () -> () loc(#p100)\n{text}")] {
        assert!(print(&valid(&text), LOCATED).len() < 2 * text.len());
    }
    let misuse = format!("{aliases}func.func @f(%x: !t100) {{ return %x : i8 }}");
    assert!(load(misuse).err().unwrap().message.len() < 1000);
}

#[test]
fn what_cannot_keep_such_aliases_refuses_them() {
    let lists = chain(100, |n| format!("#a{n} = [\"list\", [#a{0}, #a{0}]]\n", n - 1));
    let function = "func.func private @f(!lapidary.dialect<\"x\", [#a100]>)";
    let error = load(format!("#a0 = \"unit\"\n{lists}{function}")).err().unwrap();
    assert!(error.message.contains("malformed type"), "{}", error.message);

    let types = chain(100, |n| format!("!t{n} = (!t{0}, !t{0}) -> ()\n", n - 1));
    let first = format!("!t0 = !lapidary.named<\"{}\", unit>", "long".repeat(1000));
    let module = valid(format!("{first}\n{types}func.func private @f(!t100)"));
    let error = lapidary_llvm::write(&module, &mut Vec::new()).unwrap_err();
    assert!(error.to_string().contains("a type of over 128 MiB"), "{error}");
}

/// Damaged text is refused at a place within it, or else is written in a form that reads back.
pub fn check_damaged(text: &[u8]) {
    match load(text) {
        Ok(module) => {
            for options in [LOCATED, GENERIC] {
                let mut written = Vec::new();
                lapidary_mlir::write(&module, options, &mut written).unwrap();
                valid(written);
            }
        }
        Err(error) => {
            assert!(error.origin.is_some_and(|at| at as usize <= text.len()), "{}", error.message);
            assert!(error.render("f", text).starts_with("f:"));
        }
    }
}

#[test]
fn truncation_at_any_byte_is_survived() {
    on_threads(1, || {
        for (fixture, _) in FIXTURES {
            (0..fixture.len()).for_each(|len| check_damaged(&fixture.as_bytes()[..len]));
        }
    });
}

/// Copies of `original` without end, each with one word dropped, replaced or added, or a byte changed.
pub fn mutations(original: &str) -> impl Iterator<Item = Vec<u8>> {
    let mut state = 0x9e37_79b9_7f4a_7c15_u64;
    let mut below = move |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % bound
    };
    let words: Vec<_> =
        original.split_inclusive([' ', '(', ',', '\n']).filter(|&it| it != " ").collect();
    std::iter::repeat_with(move || {
        let (mut words, kind) = (words.clone(), below(4));
        let (here, there) = (below(words.len()), below(words.len()));
        match kind {
            0 => words[here] = "",
            1 => words[here] = words[there],
            2 => words.insert(here, words[there]),
            _ => {}
        }
        let mut text = words.concat().into_bytes();
        if kind == 3 {
            let at = below(text.len());
            text[at] =
                if text[at].is_ascii_digit() { b'0' + below(10) as u8 } else { below(256) as u8 };
        }
        text
    })
}

#[test]
fn mutation_is_survived() {
    on_threads(1, || {
        for (fixture, _) in FIXTURES {
            for text in [fixture, &print(&valid(fixture), GENERIC)] {
                mutations(text).take(800).for_each(|text| check_damaged(&text));
            }
        }
    });
}
