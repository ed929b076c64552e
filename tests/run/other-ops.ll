; The ops that do not work lane by lane, and the intrinsics that are no ops.
; RUN: diff <(lli %s) <(lapidary run %s 2>&1)
; RUN: lapidary opt %s -O1 | lapidary run - | diff <(lli %s) -

@format = constant [6 x i8] c"%llx\0A\00"
@lanes = global <4 x i16> <i16 1, i16 -2, i16 300, i16 4>
declare i32 @printf(ptr, ...)

define void @show(i64 %number) {
  call i32 (ptr, ...) @printf(ptr @format, i64 %number)
  ret void
}

define void @show_lanes(<4 x i16> %lanes) {
  %bits = bitcast <4 x i16> %lanes to i64
  call void @show(i64 %bits)
  ret void
}

define void @vectors() {
  %v = load <4 x i16>, ptr @lanes
  %lane = extractelement <4 x i16> %v, i32 2
  %w = insertelement <4 x i16> %v, i16 %lane, i32 0
  %mixed = shufflevector <4 x i16> %v, <4 x i16> %w, <4 x i32> <i32 4, i32 3, i32 1, i32 0>
  call void @show_lanes(<4 x i16> %mixed)
  %less = icmp slt <4 x i16> %v, %mixed
  %chosen = select <4 x i1> %less, <4 x i16> %v, <4 x i16> splat (i16 7)
  call void @show_lanes(<4 x i16> %chosen)
  %mask = bitcast <4 x i1> %less to i4
  %mask.wide = zext i4 %mask to i64
  call void @show(i64 %mask.wide)
  %some = call <4 x i16> @llvm.masked.load.v4i16.p0(ptr align 2 @lanes, <4 x i1> %less, <4 x i16> %w)
  call void @show_lanes(<4 x i16> %some)
  %order = call <4 x i16> @llvm.scmp.v4i16.v4i16(<4 x i16> %v, <4 x i16> %mixed)
  call void @show_lanes(<4 x i16> %order)
  %real = sitofp <4 x i16> %v to <4 x float>
  %large = fmul <4 x float> %real, splat (float 1000.0)
  %clamped = call <4 x i16> @llvm.fptoui.sat.v4i16.v4f32(<4 x float> %large)
  call void @show_lanes(<4 x i16> %clamped)
  %wide = sext <4 x i16> %v to <4 x i64>
  %product = call i64 @llvm.vector.reduce.mul.v4i64(<4 x i64> %wide)
  call void @show(i64 %product)
  ret void
}

define void @atomics() {
  %slot = alloca { i64, [2 x i64] }, align 8
  %pair = insertvalue { i64, [2 x i64] } zeroinitializer, i64 5, 1, 1
  store { i64, [2 x i64] } %pair, ptr %slot
  %cell = getelementptr inbounds { i64, [2 x i64] }, ptr %slot, i32 0, i32 1, i32 1
  atomicrmw nand ptr %cell, i64 6 seq_cst
  atomicrmw umin ptr %cell, i64 9 seq_cst
  %old = atomicrmw udec_wrap ptr %cell, i64 3 seq_cst
  call void @show(i64 %old)
  fence seq_cst
  %tried = cmpxchg ptr %cell, i64 3, i64 8 seq_cst seq_cst
  %found = extractvalue { i64, i1 } %tried, 0
  call void @show(i64 %found)
  %last = load i64, ptr %cell
  call void @show(i64 %last)
  ret void
}

define void @wide(i64 %seed) {
  %x = sext i64 %seed to i200
  %square = mul i200 %x, %x
  %moved = shl i200 %square, 70
  %quotient = sdiv i200 %moved, %x
  %high = ashr i200 %quotient, 90
  %low = trunc i200 %high to i64
  call void @show(i64 %low)
  %checked = call { i64, i1 } @llvm.smul.with.overflow.i64(i64 %seed, i64 %seed)
  %wrapped = extractvalue { i64, i1 } %checked, 1
  %target = select i1 %wrapped, ptr blockaddress(@wide, %yes), ptr blockaddress(@wide, %no)
  indirectbr ptr %target, [label %no, label %yes]
yes:
  call void @show(i64 1)
  switch i64 %seed, label %no [i64 3, label %yes]
no:
  ret void
}

define i32 @main() {
  call void @vectors()
  call void @atomics()
  call void @wide(i64 -123456789012345)
  ret i32 0
}
