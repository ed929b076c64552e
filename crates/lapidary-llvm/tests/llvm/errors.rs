//! Bad input is refused with a message and a place. In each case, `»` marks the place.

use rayon::prelude::*;

use crate::{llvm_reading, load};

const MODULES: &[(&str, &str)] = &[
    ("^0 »junk\n@a = global i8 0", "expected '='"),
    ("»junk", "expected a definition"),
    ("@a = global»\u{a0}i8 0", "character U+00A0"),
    ("@caf»é = global i8 0", "character U+00E9"),
    ("@a = global i8 0 »0", "expected a definition"),
    ("@a = global i8 0\n»@a = global i8 0", "'@a' is already defined"),
    ("!0 = !{} »!0 = !{}", "'!0' is already defined"),
    ("%t = type {} »%t = type {}", "'%t' is already defined"),
    ("$c = comdat any »$c = comdat any", "'$c' is already defined"),
    ("@a = global ptr »@b", "undefined global '@b'"),
    ("@a = external global »%t", "undefined type '%t'"),
    ("@a = global i8 0, »comdat", "undefined comdat '$a'"),
    ("!n = !{»!7}", "undefined metadata '!7'"),
    ("@a = global ptr @b\n!0 = !{i8 1»", "expected ',' or '}'"),
    ("@a = global [1 x i8] c»\"a", "no closing quote"),
    ("@»\"a\\00\" = global i8 0", "null byte"),
    ("@a = external global »i0", "an integer has 1 to"),
    ("@a = external global <»0 x i8>", "at least one lane"),
    ("@a = external global <2 x »{}>", "a vector holds"),
    ("@a = external global [»99999999999999999999 x i8]", "too large"),
    ("@a = external global [1 x »void]", "only a function's result"),
    ("@a = external global { »label }", "cannot hold"),
    ("»%t = type { [1 x %u] } %u = type { %t }", "contain itself"),
    ("%t = type { %u } »%u = type i8", "before its definition"),
    ("»declare i8 @f(ptr returned)", "'returned' argument"),
    ("@a = global i8 »1.0", "expected an integer"),
    ("@a = global float »1", "expected a floating-point number"),
    ("@a = global float »0.1", "'float' cannot hold"),
    ("@a = global i8 »null", "expected a value of type 'i8'"),
    ("@a = global i8 »true", "has type 'i1', but 'i8' is expected"),
    ("@a = global [2 x i8] »[i8 1]", "has 2 members"),
    ("@a = global [2 x i8] »c\"abc\"", "has type '[3 x i8]'"),
    ("@a = global { i8 } { »i16 1 }", "has type 'i16'"),
    ("@a = global ptr addrspace(1) »@a", "has type 'ptr'"),
    ("@a = global i16 »zext (i8 1 to i16)", "no longer a constant expression"),
    ("@a = global i8 0, align »3", "power of two"),
    ("@a = global ptr blockaddress(@f, »%b) define void @f() { ret void }", "no such block"),
    ("target datalayout = »\"e-q\"", "malformed data layout"),
    ("attributes #0 = { »speedy }", "expected an attribute"),
    ("declare void @f() memory(argmem: »all)", "expected 'none'"),
    ("!0 = !DIBasicType(»nam: \"a\")", "no such field"),
    ("!0 = !DIBasicType(size: 1, »size: 1)", "given twice"),
    ("!0 = !DIBasicType(name: »1)", "expected a string"),
    ("!0 = !DIBasicType(align: »!0)", "expected a number"),
    ("!0 = »!DIFile(filename: \"a\")", "needs a 'directory'"),
    ("!0 = »!DIThing()", "no kind of metadata"),
    ("!0 = »!DILocation(line: 1)", "needs a 'scope'"),
    ("define void @f() { »}", "at least one block"),
    ("define void @f() {\n  fence acquire\n»", "ends inside a function"),
    ("define void @f() { ret void\n»define void @g() { ret void }", "expected '}'"),
    ("»@a = global i8 trunc (i8 1 to i8)", "the constant 'trunc'"),
    ("»@a = global ptr getelementptr ({ i8 }, ptr @a, i8 0, i32 1)", "in range"),
    ("»@a = alias i8, ptr @b @b = alias i8, ptr @a", "cycle of aliases"),
    ("»@a = alias i8, ptr @b @b = external global i8", "must stand for a definition"),
    ("»declare internal void @f()", "only declared"),
    ("»define extern_weak void @f() { ret void }", "cannot have this linkage"),
    ("»@a = internal hidden global i8 0", "cannot have a visibility"),
    ("»@a = common global i8 1", "must be a zeroed"),
    ("»@a = appending global i8 1", "must be an array"),
    ("$a = comdat any »@a = external global i8, comdat", "cannot be in a comdat"),
    ("»define void @llvm.trap() { ret void }", "cannot be defined"),
    ("»@a = global [1 x ptr] [ptr @llvm.trap] declare void @llvm.trap()", "has no address"),
    ("»declare void @f(metadata)", "is no intrinsic"),
    ("»declare void @f(i8 nonnull)", "attribute of pointers"),
    ("»declare range(i16 0, 1) i8 @f()", "'range' of the wrong type"),
    ("define void @f() { »resume i8 0 }", "needs a 'personality'"),
];

/// These stand in a function of `i8 %x, float %y, ptr %p, <2 x i8> %v`, before `ret void`.
const BODIES: &[(&str, &str)] = &[
    ("»frobnicate i8 1", "'frobnicate' is not an instruction"),
    ("add i8 1, 1 »next:", "must end in a terminator"),
    ("add i8 »%z, 1", "undefined value '%z'"),
    ("br label »%b", "undefined block '%b'"),
    ("br label »%x", "'%x' is not a block"),
    ("add i16 »%x, 1", "'%x' has type 'i8', but 'i16' is expected"),
    ("add i16 »%z, 1 %z = add i8 1, 1", "'%z' has type 'i8'"),
    ("»%x = add i8 1, 1", "already defined"),
    ("%5 = add i8 1, 1 »%3 = add i8 1, 1", "the number 6 or a higher"),
    ("»%z = store i8 1, ptr %p", "no result to name"),
    ("icmp »olt i8 1, 1", "expected a predicate"),
    ("»select fast i1 true, i8 1, i8 1", "fast-math flags need"),
    ("extractvalue { i8 } poison, »1", "has no member 1"),
    ("load atomic i8, ptr %p acquire »ret void", "expected ', align'"),
    ("br label %b b: »phi i8 [ 1, %0 ], [ 1, %b ]", "one entry for each edge"),
    ("br label %b b: »phi i8 [ 1, %b ]", "one entry for each edge"),
    ("br i1 true, label %b, label %b b: »phi i8 [ 1, %0 ], [ 2, %0 ]", "different values"),
    ("br label %b b: add i8 1, 1 »phi i8 [ 1, %0 ]", "must come before"),
    ("»%a = add i8 %b, 1 %b = add i8 1, 1", "does not dominate"),
    ("a: »br label %a", "entry block"),
    ("»ret i8 1", "result type"),
    ("»add float %y, %y", "'add' works on integers"),
    ("»fadd i8 1, 1", "'fadd' works on floating-point"),
    ("»icmp eq float %y, %y", "compares integers"),
    ("»fcmp oeq i8 1, 1", "compares floating-point"),
    ("»select i8 1, i8 1, i8 1", "condition of type 'i1'"),
    ("»select i1 true, i8 1, i16 1", "values of one type"),
    ("»zext i8 1 to i8", "wider"),
    ("»sext <2 x i8> %v to i64", "number of lanes"),
    ("»fptrunc float %y to double", "narrower"),
    ("»bitcast ptr %p to i64", "must keep the size"),
    ("»bitcast <2 x i8> %v to i8", "must keep the size"),
    ("»ptrtoaddr ptr %p to i8", "as wide as its address"),
    ("»addrspacecast ptr %p to ptr", "another address space"),
    ("»extractelement i8 1, i8 0", "needs a vector"),
    ("»insertelement <2 x i8> %v, i16 1, i8 0", "lanes' type"),
    ("»shufflevector <2 x i8> %v, <2 x i8> %v, <1 x i32> <i32 4>", "constant mask"),
    ("»insertvalue { i8 } poison, i16 1, 0", "member of the value's type"),
    ("»getelementptr i8, i8 1", "pointer as its base"),
    ("»getelementptr i8, ptr %p, float %y", "integer indices"),
    ("»getelementptr i8, ptr %p, i8 0, i8 0", "too many indices"),
    ("»getelementptr { i8 }, ptr %p, i8 0, i8 %x", "constant 'i32'"),
    ("»load i8, i8 %x", "needs a pointer"),
    ("»load %opaque, ptr %p, align 1", "has a size"),
    ("»load i8, ptr %p, !range !{i16 0, i16 1}", "its '!range'"),
    ("»load i8, ptr %p, !nonnull !{}", "only a pointer"),
    (
        "»br i1 true, label %b, label %b, !prof !{!\"branch_weights\", i32 1} b:",
        "one branch weight",
    ),
    ("»alloca i8, float %y", "integer count"),
    ("»load atomic i8, ptr %p release, align 1", "this ordering"),
    ("»store atomic i7 1, ptr %p release, align 1", "1, 2, 4, 8"),
    ("»cmpxchg ptr %p, float %y, float %y acquire acquire", "an integer or a pointer"),
    ("»atomicrmw fadd ptr %p, i8 1 acquire", "needs a float"),
    ("»br i8 1, label %b, label %b b:", "condition of type 'i1'"),
    ("»switch i8 1, label %b [ i8 %x, label %b ] b:", "constant cases"),
    ("»switch i8 1, label %b [ i8 1, label %b i8 1, label %b ] b:", "same case twice"),
    ("»call void (i8) %p()", "wrong number of arguments"),
    ("»call void (i8) %p(i16 1)", "argument of the wrong type"),
    ("»freeze ptr @llvm.assume", "has no address"),
    ("»call void %p(ptr @llvm.assume)", "has no address"),
    ("»call void @llvm.assume()", "signature that its intrinsic"),
    ("%c = icmp eq i8 %x, 0 »call i8 @llvm.abs.i8(i8 1, i1 %c)", "'true' or 'false'"),
    ("»call void @llvm.lifetime.end.p0(ptr %p)", "only an 'alloca'"),
    ("»musttail call void %p() fence acquire", "followed by a 'ret'"),
    ("»invoke void %p() to label %a unwind label %b a: ret void b:", "must unwind to"),
    ("»br label %b b: landingpad i8 cleanup", "only unwinding can enter"),
    ("ret void b: fence acquire »landingpad i8 cleanup", "must come first"),
    ("ret void b: »landingpad i8", "needs a clause"),
    ("ret void b: »catchpad within none []", "within a 'catchswitch'"),
    (
        "ret void b: %c = cleanuppad within none [] »catchret from %c to label %d d:",
        "of its own kind",
    ),
];

fn cases() -> Vec<(String, &'static str)> {
    let in_function = |&(body, message): &(&str, _)| {
        let head = "define void @f(i8 %x, float %y, ptr %p, <2 x i8> %v) personality ptr @f";
        let rest = "%opaque = type opaque declare void @llvm.assume(i1)";
        (format!("{rest}\n{head} {{\n{body}\nret void\n}}"), message)
    };
    let modules = MODULES.iter().map(|&(text, message)| (text.to_owned(), message));
    modules.chain(BODIES.iter().map(in_function)).collect()
}

#[test]
fn each_fault_is_named_and_located() {
    let wrong = |(marked, message): (String, &str)| {
        let error = load(marked.replace('»', "")).err();
        let is_right = error.as_ref().is_some_and(|error| {
            error.message.contains(message) && error.origin == marked.find('»').map(|at| at as u32)
        });
        (!is_right).then(|| format!("{marked}\n{error:?}\n\n"))
    };
    let wrong: String = cases().into_iter().filter_map(wrong).collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn llvm_refuses_the_same() {
    let is_accepted = |case: &(String, &str)| llvm_reading(&case.0.replace('»', "")).is_ok();
    assert_eq!(cases().into_par_iter().filter(is_accepted).collect::<Vec<_>>(), []);
}

#[test]
fn a_message_shows_its_line_and_column() {
    let text = b"\xef\xbb\xbf; caf\xe9\r\n\r\n@a = global i8* null\r\n";
    assert_eq!(
        load(text).err().unwrap().render("old.ll", text),
        "old.ll:3:13: error: typed pointers, which LLVM 17 removed, are not supported
@a = global i8* null
            ^
help: write 'ptr' in their place, or upgrade the file with 'opt -S'"
    );
}

#[test]
fn other_formats_are_recognized() {
    let formats: [(&[u8], _, _); 7] = [
        (b"BC\xc0\xde\x35\x14", "bitcode", "llvm-dis"),
        (b"\xff\xfe;\0", "UTF-16", "UTF-8"),
        (b"/* a */\n#include <stdio.h>\nint main() {}", "C or C++", "-emit-llvm"),
        (b"int main(void) { return 0; }", "C or C++", "lapidary cc"),
        (b"// a\nfunc.func @f() { return }", "MLIR", ".mlir"),
        (b"module {\n}", "MLIR", ".mlir"),
        (b"\x7fELF\x02", "machine code", "-emit-llvm"),
    ];
    for (text, cause, remedy) in formats {
        let error = load(text).err().unwrap();
        assert!(error.message.contains(cause), "{error:?}");
        assert!(error.help.unwrap().contains(remedy));
    }
}
