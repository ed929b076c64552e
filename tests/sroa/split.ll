; Every slot here goes, and the program prints what it did.
; PASSES: sroa
; CHECK-NOT: alloca

declare i32 @printf(ptr, ...)
@format = constant [6 x i8] c"%llx\0A\00"
@bytes = constant [16 x i8] c"\01\02\03\04\05\06\07\08\09\0A\0B\0C\0D\0E\0F\10"

define void @show(i64 %x) {
  call i32 (ptr, ...) @printf(ptr @format, i64 %x)
  ret void
}

define i64 @overlapping(i64 %whole, i16 %middle) {
  %s = alloca i64
  store i64 %whole, ptr %s
  %p = getelementptr i8, ptr %s, i64 3
  store i16 %middle, ptr %p, align 1
  %y = load i64, ptr %s
  ret i64 %y
}

define i64 @odd_widths(i20 %x, i1 %bit) {
  %s = alloca { i32, i8 }
  store i20 %x, ptr %s
  %p = getelementptr { i32, i8 }, ptr %s, i32 0, i32 1
  store i1 %bit, ptr %p
  %low = load i16, ptr %s
  %back = load i20, ptr %s
  %set = load i1, ptr %p
  %a = zext i16 %low to i64
  %b = zext i20 %back to i64
  %sum = add i64 %a, %b
  %y = select i1 %set, i64 %sum, i64 0
  ret i64 %y
}

define i64 @lanes(<4 x i16> %v, i8 %byte) {
  %s = alloca <4 x i16>
  store <4 x i16> %v, ptr %s
  %p = getelementptr i8, ptr %s, i64 5
  store i8 %byte, ptr %p
  %pair = load <2 x float>, ptr %s
  %y = bitcast <2 x float> %pair to i64
  ret i64 %y
}

define i64 @members({ i8, [2 x i16], ptr } %x) {
  %s = alloca { i8, [2 x i16], ptr }
  %t = alloca { i8, [2 x i16], ptr }
  store { i8, [2 x i16], ptr } %x, ptr %s
  call void @llvm.memcpy.p0.p0.i64(ptr %t, ptr %s, i64 16, i1 false)
  %copy = load { i8, [2 x i16], ptr }, ptr %t
  %address = extractvalue { i8, [2 x i16], ptr } %copy, 2
  %index = extractvalue { i8, [2 x i16], ptr } %copy, 1, 1
  %p = getelementptr i8, ptr %address, i16 %index
  %y = load i64, ptr %p, align 1
  ret i64 %y
}

define i64 @filled_then_copied(i8 %byte) {
  %s = alloca [32 x i8]
  call void @llvm.memset.p0.i64(ptr %s, i8 %byte, i64 32, i1 false)
  %p = getelementptr i8, ptr %s, i64 29
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr @bytes, i64 2, i1 false)
  %wide = load i256, ptr %s, align 1
  %high = lshr i256 %wide, 192
  %y = trunc i256 %high to i64
  ret i64 %y
}

define i32 @main() {
  %a = call i64 @overlapping(i64 u0x1122334455667788, i16 u0xABCD)
  call void @show(i64 %a)
  %b = call i64 @odd_widths(i20 u0xFEDCB, i1 true)
  call void @show(i64 %b)
  %c = call i64 @lanes(<4 x i16> <i16 1, i16 2, i16 3, i16 4>, i8 9)
  call void @show(i64 %c)
  %d = call i64 @members({ i8, [2 x i16], ptr } { i8 1, [2 x i16] [i16 2, i16 3], ptr @bytes })
  call void @show(i64 %d)
  %e = call i64 @filled_then_copied(i8 90)
  call void @show(i64 %e)
  ret i32 0
}
