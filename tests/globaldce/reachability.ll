; Everything named `dead` goes, and everything named `live` stays.
; PASSES: globaldce
; RUN: diff <(grep -o '@live_[a-z_]\+' %s | sort -u) <(grep -o '@\(live\|dead\)_[a-z_]*' %t | sort -u)

; CHECK-NOT: @dead_
$live_group = comdat any
$dead_group = comdat any

@live_used = internal global i32 0
@llvm.used = appending global [1 x ptr] [ptr @live_used], section "llvm.metadata"
@live_weak = weak_odr global i32 0
@live_table = global { ptr, i64, ptr } {
  ptr blockaddress(@live_labelled, %here),
  i64 ptrtoint (ptr dso_local_equivalent @live_equivalent to i64),
  ptr no_cfi @live_unchecked }
@live_member = linkonce_odr global i32 0, comdat($live_group)
@live_prefix = private constant i32 0
@live_in_bundle = private constant i32 0
@dead_cycle = internal global ptr @dead_function
@dead_member = linkonce_odr global i32 0, comdat($dead_group)
@dead_declared = external global i32
@dead_in_metadata = internal global i32 0

@live_indirect = ifunc void (), ptr @live_resolver
@dead_alias = internal alias void (), ptr @live_root

; Another object may need this name from the group, if the linker takes the group from here.
@live_alias = linkonce_odr alias void (), ptr @live_group

declare void @live_equivalent()
declare void @live_unchecked()
declare i32 @live_personality(...)

define linkonce_odr void @live_group() comdat { ret void }
define linkonce_odr void @dead_group() comdat { ret void }
define available_externally void @dead_copy() { ret void }
define internal ptr @dead_function() { ret ptr @dead_cycle }
define internal ptr @live_resolver() { ret ptr null }

define internal void @live_labelled() {
  br label %here
here:
  ret void
}

define void @live_root() prefix ptr @live_prefix personality ptr @live_personality {
  call void @live_group() [ "deopt"(ptr @live_in_bundle) ], !note !{ptr @dead_in_metadata}
  ret void
}
