; A plugin in Rust needs only the crate lapidary-plugin, and shares no Rust type with Lapidary.
; RUN: rustc --edition 2024 --crate-type rlib --crate-name lapidary_plugin %S/../../crates/lapidary-plugin/src/lib.rs -D warnings
; RUN: rustc --edition 2024 --crate-type cdylib --extern lapidary_plugin=liblapidary_plugin.rlib %S/inputs/survey.rs -o survey.so
; RUN: lapidary opt %s --load-plugin survey.so -X survey:hook --passes=describe --remarks --disable-output 2>&1 | FileCheck %s --check-prefix=READS
; RUN: lapidary opt %s --load-plugin survey.so -X survey:hook -O0 | opt -S 2>&1 | FileCheck %s --implicit-check-not=warning
; RUN: for flags in '' '-X survey:a --passes=panics --reproducer %t' '-X survey:a --passes=refuses'; do lapidary opt %s --load-plugin survey.so $flags; echo "status $?"; done 2>&1 | FileCheck %s --check-prefix=FAILS

; READS: f add nsw arg -3 Some(32) x1
; READS: f freeze add Some(32) x2
; READS: f icmp slt freeze 0 Some(1) x1
; READS: f br icmp Some(1) Some(2)
; READS: f call hook 0
; READS: hook ret

; FAILS: the plugin 'survey' refuses: name one hook
; FAILS-NEXT: status 2
; FAILS: pass 'panics' on function 'f' failed: it panicked: on purpose
; FAILS: status 70
; FAILS-NEXT: pass 'refuses' on function 'f' failed: not this one
; FAILS: status 1

; CHECK-LABEL: define i32 @f(
; CHECK-NEXT: [[NEGATIVE:%.*]] = icmp sle i32 %x, -1
; CHECK-NEXT: call fastcc void @hook(i1 zeroext [[NEGATIVE]]), !dbg
; CHECK-NEXT: %y = add nsw i32 %x, -3
; CHECK-NEXT: icmp slt i32 %y, 0
define i32 @f(i32 %x) !dbg !3 {
  %y = add nsw i32 %x, -3
  %z = freeze i32 %y
  %less = icmp slt i32 %z, 0
  br i1 %less, label %yes, label %no
yes:
  call fastcc void @hook(i1 zeroext false), !dbg !DILocation(line: 1, scope: !3)
  ret i32 %z
no:
  ret i32 0
}

define fastcc void @hook(i1 zeroext %flag) noinline optnone !dbg !4 {
  ret void
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "a.c", directory: "")
!3 = distinct !DISubprogram(name: "f", file: !2, type: !5, spFlags: DISPFlagDefinition, unit: !1)
!4 = distinct !DISubprogram(name: "hook", file: !2, type: !5, spFlags: DISPFlagDefinition, unit: !1)
!5 = !DISubroutineType(types: !{})
