; A later round runs the passes only on the functions that it changes.
;
; RUN: lapidary opt %s --passes='inliner(dce,simplifycfg)' --time-passes -disable-output 2>&1 | grep -E ' 3  dce$'

declare void @work()

define void @leaf() {
  %unused = add i32 1, 2
  call void @work()
  ret void
}

define void @caller() {
  %unused = add i32 1, 2
  call void @leaf()
  ret void
}

define void @bystander() {
  %unused = add i32 1, 2
  ret void
}
