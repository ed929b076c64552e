; PASSES: instcombine<verify-fixpoint>

declare void @use(...)

; CHECK-LABEL: @vectors(
; CHECK-NEXT: %a = shl <vscale x 2 x i32> %v, splat (i32 3)
; CHECK-NEXT: %b = select i1 %c, <2 x i8> splat (i8 1), <2 x i8> zeroinitializer
; CHECK-NEXT: %d = udiv <2 x i8> %w, <i8 2, i8 4>
; CHECK-NEXT: %e = getelementptr i8, ptr %p, <2 x i64> zeroinitializer
define void @vectors(<vscale x 2 x i32> %v, <2 x i8> %w, i1 %c, ptr %p) {
  %a = mul <vscale x 2 x i32> %v, splat (i32 8)
  %b = select i1 %c, <2 x i8> splat (i8 1), <2 x i8> zeroinitializer
  %d = udiv <2 x i8> %w, <i8 2, i8 4>
  %e = getelementptr i8, ptr %p, <2 x i64> zeroinitializer
  call void (...) @use(<vscale x 2 x i32> %a, <2 x i8> %b, <2 x i8> %d, <2 x ptr> %e)
  ret void
}

; CHECK-LABEL: @wide(
; CHECK: @use(i256 %x, i256 %b, i1 %c)
define void @wide(i256 %x, i8 %small) {
  %a = add i256 %x, 0
  %extended = sext i8 %small to i256
  %b = and i256 %extended, u0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF
  %c = icmp ult i256 %extended, 256
  call void (...) @use(i256 %a, i256 %b, i1 %c)
  ret void
}

; CHECK-LABEL: @reals(
; CHECK: @use(float %x, float %x, float %c, float %d, i1 %e, float %f)
define void @reals(float %x) {
  %a = fadd float %x, -0.0
  %b = fadd nsz float %x, 0.0
  %c = fadd float %x, 0.0
  %d = fsub float %x, %x
  %e = fcmp oeq float %x, %x
  %narrow = fptrunc float %x to half
  %f = fpext half %narrow to float
  call void (...) @use(float %a, float %b, float %c, float %d, i1 %e, float %f)
  ret void
}

; CHECK-LABEL: @aggregates(
; CHECK: @use({ i8, i32 } %s, { i8, i32 } %half, i8 %a)
define void @aggregates({ i8, i32 } %s, { i8, i32 } %other) {
  %a = extractvalue { i8, i32 } %s, 0
  %b = extractvalue { i8, i32 } %s, 1
  %half = insertvalue { i8, i32 } %other, i8 %a, 0
  %whole = insertvalue { i8, i32 } %half, i32 %b, 1
  %back = extractvalue { i8, i32 } %half, 0
  call void (...) @use({ i8, i32 } %whole, { i8, i32 } %half, i8 %back)
  ret void
}
