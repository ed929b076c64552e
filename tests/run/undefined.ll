; Each function is undefined, for the reason that follows it.
; RUN: for f in $(sed -n 's/^define void @\([a-z_]*\)().*/\1/p' %s); do lapidary run %s --entry $f 2>&1; echo "status $?"; done > %t
; RUN: FileCheck %s --implicit-check-not='status 0' < %t

@constant = constant i8 1
declare ptr @malloc(i64)
declare void @free(ptr)
declare i64 @strlen(ptr)
declare void @llvm.lifetime.end.p0(ptr)

define void @division() {
  ; CHECK: undefined.ll:[[@LINE+1]]:{{[0-9]+}}: error: undefined behaviour: division by zero
  %q = udiv i32 1, 0
  ret void
}
; CHECK: status 1

define void @overflow() {
  %sum = add nsw i8 127, 1
  %negative = icmp slt i8 %sum, 0
  br i1 %negative, label %end, label %end
end:
  ret void
}
; CHECK: error: undefined behaviour: the condition of a branch is poison

define void @uninitialized() {
  %slot = alloca i32
  %number = load i32, ptr %slot
  %odd = trunc i32 %number to i1
  br i1 %odd, label %end, label %end
end:
  ret void
}
; CHECK: error: undefined behaviour: the condition of a branch is uninitialized

define void @past_the_end() {
  %slot = alloca [2 x i32]
  %end = getelementptr i32, ptr %slot, i32 2
  store i32 0, ptr %end
  ret void
}
; CHECK: error: undefined behaviour: write of 4 bytes at offset 8 of an object of 8 bytes

define void @misaligned() {
  %slot = alloca i64
  %odd = getelementptr i8, ptr %slot, i32 1
  %number = load i16, ptr %odd, align 2
  ret void
}
; CHECK: error: undefined behaviour: an access that is not aligned to 2 bytes

define void @after_free() {
  %block = call ptr @malloc(i64 1)
  call void @free(ptr %block)
  %other = call ptr @malloc(i64 1)
  store i8 0, ptr %block
  ret void
}
; CHECK: error: undefined behaviour: write of an object whose lifetime has ended

define void @after_lifetime() {
  %slot = alloca i8
  call void @llvm.lifetime.end.p0(ptr %slot)
  store i8 0, ptr %slot
  ret void
}
; CHECK: error: undefined behaviour: write of an object whose lifetime has ended

define void @freed_twice() {
  %block = call ptr @malloc(i64 1)
  call void @free(ptr %block)
  call void @free(ptr %block)
  ret void
}
; CHECK: error: undefined behaviour: a second free of one object

define void @unterminated() {
  %len = call i64 @strlen(ptr @constant)
  ret void
}
; CHECK: error: undefined behaviour: read of 1 bytes at offset 1 of an object of 1 bytes

define void @read_only() {
  store i8 0, ptr @constant
  ret void
}
; CHECK: error: undefined behaviour: write to constant memory

define void @broken_promise() {
  call void @free(ptr nonnull noundef null)
  ret void
}
; CHECK: error: undefined behaviour: an argument, which is noundef, is poison
