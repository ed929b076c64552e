//! Modules of LLVM IR that can be made as large as is wanted, each in one respect.

use std::fmt::Write;

/// Functions that each run a loop and call two earlier ones.
pub fn many_functions(count: usize) -> String {
    let mut text = String::from("declare i32 @f0(ptr, i32)\n");
    for number in 1..=count {
        let (near, far) = (number - 1, number / 2);
        _ = write!(
            text,
            "define i32 @f{number}(ptr %p, i32 %n) {{\nentry:\n  %i = alloca i32\n  store i32 0, ptr %i\n  br label %test\n\
             test:\n  %at = load i32, ptr %i\n  %more = icmp slt i32 %at, %n\n  br i1 %more, label %body, label %out\n\
             body:\n  %q = getelementptr inbounds i32, ptr %p, i32 %at\n  %x = call i32 @f{far}(ptr %q, i32 {number})\n  \
             store i32 %x, ptr %q\n  %next = add nsw i32 %at, 1\n  store i32 %next, ptr %i\n  br label %test\n\
             out:\n  %y = call i32 @f{near}(ptr %p, i32 %at)\n  ret i32 %y\n}}\n"
        );
    }
    text
}

/// One function of conditional updates, two blocks each.
pub fn many_blocks(count: usize) -> String {
    let mut text = String::from(
        "declare i32 @g(i32)\ndefine i32 @f(ptr %p) {\n  %sum = alloca i32\n  store i32 0, ptr %sum\n  br label %test0\n",
    );
    for n in 0..count / 2 {
        let next = n + 1;
        _ = write!(
            text,
            "test{n}:\n  %q{n} = getelementptr i32, ptr %p, i64 {}\n  %x{n} = load i32, ptr %q{n}\n  %c{n} = icmp sgt i32 %x{n}, {n}\n  \
             br i1 %c{n}, label %side{n}, label %test{next}\n\
             side{n}:\n  %s{n} = load i32, ptr %sum\n  %t{n} = call i32 @g(i32 %s{n})\n  store i32 %t{n}, ptr %sum\n  br label %test{next}\n",
            n % 64
        );
    }
    text + &format!("test{}:\n  %all = load i32, ptr %sum\n  ret i32 %all\n}}\n", count / 2)
}

/// One block that moves elements between two arrays that may overlap.
pub fn many_stores(count: usize) -> String {
    let mut text = String::from("define void @f(ptr %p, ptr %q) {\n");
    for n in 0..count {
        _ = write!(
            text,
            "  %a{n} = getelementptr i32, ptr %q, i64 {}\n  %x{n} = load i32, ptr %a{n}\n  %y{n} = add i32 %x{n}, {n}\n  \
             %b{n} = getelementptr i32, ptr %p, i64 {n}\n  store i32 %y{n}, ptr %b{n}\n",
            n * 7 % 1000
        );
    }
    text + "  ret void\n}\n"
}
