// RUN: lapidary opt %s --emit=llvm --verify-each -o %t && opt -disable-output %t && FileCheck %s < %t

// CHECK: @table = internal constant [4 x i64] [i64 1, i64 2, i64 3, i64 4], align 8
memref.global "private" constant @table : memref<2x2xindex> = dense<[[1, 2], [3, 4]]>

// Static sizes and strides are constants, and no descriptor is built.
// CHECK-LABEL: define float @static_access(ptr %{{.*}}, ptr noalias
// CHECK-NOT: insertvalue
// CHECK: %[[ROW:.*]] = mul nuw nsw i64 %{{.*}}, 8
// CHECK-NEXT: %[[AT:.*]] = add nuw nsw i64 %[[ROW]],
// CHECK-NEXT: %[[P:.*]] = getelementptr inbounds nuw float, ptr %{{.*}}, i64 %[[AT]]
// CHECK-NEXT: load float, ptr %[[P]], align 4
func.func @static_access(%a: memref<4x8xf32> {llvm.noalias}, %i: index, %j: index) -> f32 {
  %x = memref.load %a[%i, %j] : memref<4x8xf32>
  return %x : f32
}

// A stride may be negative.
// CHECK-LABEL: @strided_access
// CHECK-NOT: nuw
// CHECK: getelementptr inbounds i64
// CHECK: store i64 {{.*}} align 8
func.func @strided_access(%a: memref<?xindex, strided<[?], offset: ?>>, %i: index) {
  memref.store %i, %a[%i] : memref<?xindex, strided<[?], offset: ?>>
  return
}

// CHECK-LABEL: define { { ptr, ptr, i64, [1 x i64], [1 x i64] }, i8 } @results(i64
// CHECK: call ptr @malloc
func.func @results(%n: index, %byte: si8) -> (memref<?xf32>, si8) {
  %a = memref.alloc(%n) : memref<?xf32>
  return %a, %byte : memref<?xf32>, si8
}

// CHECK-LABEL: define void @types([2 x <3 x half>] {{.*}}, <1 x i64> {{.*}}, { float, float } {{.*}}, i8 {{.*}}, ptr addrspace(3) {{.*}}, <vscale x 4 x i32>
func.func @types(%a: vector<2x3xf16>, %b: vector<index>, %c: complex<f32>, %d: f8E5M2,
                 %e: memref<f32, 3>, %f: vector<[4]xi32>) {
  return
}

// The first slot is gone by the next iteration; the second is handed on to it.
// CHECK-LABEL: @slots
// CHECK-NEXT: alloca i32, i64 5
// CHECK: br
// CHECK: alloca i32, i64 7
func.func @slots(%n: index, %x: i32, %first: memref<7xi32>) {
  %last = affine.for %i = 0 to %n iter_args(%previous = %first) -> memref<7xi32> {
    %local = memref.alloca() : memref<5xi32>
    affine.store %x, %local[0] : memref<5xi32>
    %handed_on = memref.alloca() : memref<7xi32>
    affine.yield %handed_on : memref<7xi32>
  }
  return
}

// CHECK-LABEL: @copy_rows
// CHECK: call void @llvm.memmove.p0.p0.i64({{.*}}, i64 32, i1 false)
// CHECK: icmp slt i64 %{{.*}}, 4
func.func @copy_rows(%from: memref<4x8xf32>, %to: memref<4x8xf32, strided<[20, 1]>>) {
  memref.copy %from, %to : memref<4x8xf32> to memref<4x8xf32, strided<[20, 1]>>
  return
}

// CHECK-LABEL: @fast_math
// CHECK: call nnan afn <2 x float> @llvm.exp.v2f32
// CHECK-COUNT-2: call float @log1pf
func.func @fast_math(%x: vector<2xf32>) -> vector<2xf32> {
  %y = math.exp %x fastmath<nnan,afn> : vector<2xf32>
  %z = math.log1p %y : vector<2xf32>
  return %z : vector<2xf32>
}

// CHECK-LABEL: define internal double @cbrt.private.0
// CHECK: call double @cbrt(
func.func private @cbrt(%x: f64) -> f64 {
  %y = math.cbrt %x : f64
  return %y : f64
}
