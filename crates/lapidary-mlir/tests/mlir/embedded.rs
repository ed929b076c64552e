//! Modules that MLIR's dialects cannot say go through the dialect `lapidary`.

use lapidary_ir::Module;

use crate::limits::{check_damaged, mutations};
use crate::{CUSTOM, assert_same_lines, load, mlir_reading, on_threads, print, valid};

const LLVM_MODULES: [&str; 4] = [
    include_str!("../../../lapidary-llvm/tests/llvm/fixtures/globals.ll"),
    include_str!("../../../lapidary-llvm/tests/llvm/fixtures/instructions.ll"),
    include_str!("../../../lapidary-llvm/tests/llvm/fixtures/debug_info.ll"),
    "",
];

fn read_llvm(text: &str) -> Module {
    lapidary_llvm::read(text.as_bytes(), Default::default()).unwrap()
}

fn print_llvm(module: &Module) -> String {
    let mut out = Vec::new();
    lapidary_llvm::write(module, &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

#[test]
fn llvm_modules_come_back_whole_even_from_mlir_opt() {
    for source in LLVM_MODULES {
        let ours = print(&read_llvm(source), CUSTOM);
        assert_same_lines(&print(&valid(&ours), CUSTOM), &ours);
        for text in [mlir_reading(&ours, CUSTOM), ours] {
            assert_same_lines(&print_llvm(&valid(text)), source);
        }
    }
}

#[test]
fn the_layout_comes_back_whether_stated_or_implied() {
    for header in ["", "target datalayout = \"E-p:16:16\"", "target triple = \"i686-linux\""] {
        let original = read_llvm(header);
        let copy = valid(print(&original, CUSTOM));
        assert_eq!(copy.cx().data_layout(), original.cx().data_layout());
    }
}

#[test]
fn a_module_has_one_header() {
    let text = print(&read_llvm(""), CUSTOM);
    let header = text.lines().find(|line| line.contains("lapidary.header")).unwrap();
    let error = load(text.replace(header, &header.repeat(2))).err().unwrap();
    assert!(error.message.contains("malformed"), "{}", error.message);
}

#[test]
fn mutation_is_survived() {
    let source = r#"
        %pair = type { i8, [2 x ptr] }
        @table = global %pair { i8 1, [2 x ptr] [ptr @f, ptr null] }, !note !0
        define i32 @f(i32 %x, <2 x i8> %v) nounwind {
          %p = getelementptr inbounds %pair, ptr @table, i32 0, i32 1
          %y = load i32, ptr %p, !range !0
          switch i32 %x, label %end [i32 1, label %again]
        again:
          %z = call i32 @f(i32 %y, <2 x i8> splat (i8 3))
          br label %end
        end:
          %r = phi i32 [1, %0], [%z, %again]
          ret i32 %r
        }
        !0 = !{i32 0, i32 9}"#;
    let text = print(&read_llvm(source), CUSTOM);
    on_threads(1, || mutations(&text).take(1500).for_each(|text| check_damaged(&text)));
}
