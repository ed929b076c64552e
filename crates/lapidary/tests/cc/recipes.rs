//! The manual's recipes for other languages, run as they are printed.

use std::fs;
use std::path::Path;

use crate::sandbox::{Sandbox, assert_has, assert_lacks};

/// Runs the first block of commands under a heading.
fn follow(dir: &Sandbox, heading: &str) {
    let page = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/other-languages.md");
    let page = fs::read_to_string(page).unwrap();
    let section = page.split_once(&format!("\n## {heading}\n")).unwrap().1;
    let commands = section.split_once("```sh\n").unwrap().1.split_once("```").unwrap().0;
    dir.ok(&format!("set -e\n{commands}"));
}

#[test]
fn fortran() {
    let source = "program main
                    integer :: i, total
                    total = 0
                    do i = 1, 10 + command_argument_count()
                      total = total + square(i)
                    end do
                    print '(i0)', total
                  contains
                    integer function square(x)
                      integer, intent(in) :: x
                      square = x * x
                    end function
                  end program\n";
    let dir = Sandbox::with(&[("main.f90", source)]);
    follow(&dir, "Fortran");
    assert_eq!(dir.ok("./main one"), "506\n");
    assert_has(&dir.read("main.ll"), "call i32 @_QFPsquare");
    assert_lacks(&dir.ok("nm main.o"), "square");
}

#[test]
fn rust() {
    let source = r#"fn square(x: usize) -> usize { x * x }
        fn main() {
            let squares: Vec<_> = (1..10 + std::env::args().len()).map(square).collect();
            let unwound = std::thread::spawn(|| std::panic::resume_unwind(Box::new(()))).join();
            println!("{} {}", squares.iter().sum::<usize>(), unwound.is_err());
        }"#;
    let dir = Sandbox::with(&[("main.rs", source)]);
    follow(&dir, "Rust");
    assert_eq!(dir.ok("./main one"), "506 true\n");
    assert_has(&dir.read("main.ll"), "6square");
    assert_lacks(&dir.ok("nm main.o"), "6square");
}
