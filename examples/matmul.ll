; A product of two 256 x 256 matrices, as clang's front end gives it before any optimization:
;
;   #define N 256
;   static inline double product(double a, double b) { return a * b; }
;   void matmul(double c[N][N], const double a[N][N], const double b[N][N]) {
;     for (int i = 0; i < N; i++)
;       for (int j = 0; j < N; j++) {
;         double sum = 0;
;         for (int k = 0; k < N; k++) sum += product(a[i][k], b[k][j]);
;         c[i][j] = sum;
;       }
;   }

source_filename = "matmul.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

; Function Attrs: nounwind uwtable
define dso_local void @matmul(ptr noundef %c, ptr noundef %a, ptr noundef %b) #0 {
entry:
  %c.addr = alloca ptr, align 8
  %a.addr = alloca ptr, align 8
  %b.addr = alloca ptr, align 8
  %i = alloca i32, align 4
  %cleanup.dest.slot = alloca i32, align 4
  %j = alloca i32, align 4
  %sum = alloca double, align 8
  %k = alloca i32, align 4
  store ptr %c, ptr %c.addr, align 8, !tbaa !8
  store ptr %a, ptr %a.addr, align 8, !tbaa !8
  store ptr %b, ptr %b.addr, align 8, !tbaa !8
  call void @llvm.lifetime.start.p0(ptr %i) #3
  store i32 0, ptr %i, align 4, !tbaa !4
  br label %for.cond

for.cond:                                         ; preds = %for.inc22, %entry
  %0 = load i32, ptr %i, align 4, !tbaa !4
  %cmp = icmp slt i32 %0, 256
  br i1 %cmp, label %for.body, label %for.cond.cleanup

for.cond.cleanup:                                 ; preds = %for.cond
  store i32 2, ptr %cleanup.dest.slot, align 4
  call void @llvm.lifetime.end.p0(ptr %i) #3
  br label %for.end24

for.body:                                         ; preds = %for.cond
  call void @llvm.lifetime.start.p0(ptr %j) #3
  store i32 0, ptr %j, align 4, !tbaa !4
  br label %for.cond1

for.cond1:                                        ; preds = %for.inc19, %for.body
  %1 = load i32, ptr %j, align 4, !tbaa !4
  %cmp2 = icmp slt i32 %1, 256
  br i1 %cmp2, label %for.body4, label %for.cond.cleanup3

for.cond.cleanup3:                                ; preds = %for.cond1
  store i32 5, ptr %cleanup.dest.slot, align 4
  call void @llvm.lifetime.end.p0(ptr %j) #3
  br label %for.end21

for.body4:                                        ; preds = %for.cond1
  call void @llvm.lifetime.start.p0(ptr %sum) #3
  store double 0.000000e+00, ptr %sum, align 8, !tbaa !11
  call void @llvm.lifetime.start.p0(ptr %k) #3
  store i32 0, ptr %k, align 4, !tbaa !4
  br label %for.cond5

for.cond5:                                        ; preds = %for.inc, %for.body4
  %2 = load i32, ptr %k, align 4, !tbaa !4
  %cmp6 = icmp slt i32 %2, 256
  br i1 %cmp6, label %for.body8, label %for.cond.cleanup7

for.cond.cleanup7:                                ; preds = %for.cond5
  store i32 8, ptr %cleanup.dest.slot, align 4
  call void @llvm.lifetime.end.p0(ptr %k) #3
  br label %for.end

for.body8:                                        ; preds = %for.cond5
  %3 = load ptr, ptr %a.addr, align 8, !tbaa !8
  %4 = load i32, ptr %i, align 4, !tbaa !4
  %idxprom = sext i32 %4 to i64
  %arrayidx = getelementptr inbounds [256 x double], ptr %3, i64 %idxprom
  %5 = load i32, ptr %k, align 4, !tbaa !4
  %idxprom9 = sext i32 %5 to i64
  %arrayidx10 = getelementptr inbounds [256 x double], ptr %arrayidx, i64 0, i64 %idxprom9
  %6 = load double, ptr %arrayidx10, align 8, !tbaa !11
  %7 = load ptr, ptr %b.addr, align 8, !tbaa !8
  %8 = load i32, ptr %k, align 4, !tbaa !4
  %idxprom11 = sext i32 %8 to i64
  %arrayidx12 = getelementptr inbounds [256 x double], ptr %7, i64 %idxprom11
  %9 = load i32, ptr %j, align 4, !tbaa !4
  %idxprom13 = sext i32 %9 to i64
  %arrayidx14 = getelementptr inbounds [256 x double], ptr %arrayidx12, i64 0, i64 %idxprom13
  %10 = load double, ptr %arrayidx14, align 8, !tbaa !11
  %call = call double @product(double noundef %6, double noundef %10)
  %11 = load double, ptr %sum, align 8, !tbaa !11
  %add = fadd double %11, %call
  store double %add, ptr %sum, align 8, !tbaa !11
  br label %for.inc

for.inc:                                          ; preds = %for.body8
  %12 = load i32, ptr %k, align 4, !tbaa !4
  %inc = add nsw i32 %12, 1
  store i32 %inc, ptr %k, align 4, !tbaa !4
  br label %for.cond5, !llvm.loop !13

for.end:                                          ; preds = %for.cond.cleanup7
  %13 = load double, ptr %sum, align 8, !tbaa !11
  %14 = load ptr, ptr %c.addr, align 8, !tbaa !8
  %15 = load i32, ptr %i, align 4, !tbaa !4
  %idxprom15 = sext i32 %15 to i64
  %arrayidx16 = getelementptr inbounds [256 x double], ptr %14, i64 %idxprom15
  %16 = load i32, ptr %j, align 4, !tbaa !4
  %idxprom17 = sext i32 %16 to i64
  %arrayidx18 = getelementptr inbounds [256 x double], ptr %arrayidx16, i64 0, i64 %idxprom17
  store double %13, ptr %arrayidx18, align 8, !tbaa !11
  call void @llvm.lifetime.end.p0(ptr %sum) #3
  br label %for.inc19

for.inc19:                                        ; preds = %for.end
  %17 = load i32, ptr %j, align 4, !tbaa !4
  %inc20 = add nsw i32 %17, 1
  store i32 %inc20, ptr %j, align 4, !tbaa !4
  br label %for.cond1, !llvm.loop !15

for.end21:                                        ; preds = %for.cond.cleanup3
  br label %for.inc22

for.inc22:                                        ; preds = %for.end21
  %18 = load i32, ptr %i, align 4, !tbaa !4
  %inc23 = add nsw i32 %18, 1
  store i32 %inc23, ptr %i, align 4, !tbaa !4
  br label %for.cond, !llvm.loop !16

for.end24:                                        ; preds = %for.cond.cleanup
  ret void
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1

; Function Attrs: inlinehint nounwind uwtable
define internal double @product(double noundef %a, double noundef %b) #2 {
entry:
  %a.addr = alloca double, align 8
  %b.addr = alloca double, align 8
  store double %a, ptr %a.addr, align 8, !tbaa !11
  store double %b, ptr %b.addr, align 8, !tbaa !11
  %0 = load double, ptr %a.addr, align 8, !tbaa !11
  %1 = load double, ptr %b.addr, align 8, !tbaa !11
  %mul = fmul double %0, %1
  ret double %mul
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1

attributes #0 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { inlinehint nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { nounwind }

!llvm.module.flags = !{!0, !1, !2, !3}
!llvm.errno.tbaa = !{!4}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"PIE Level", i32 2}
!3 = !{i32 7, !"uwtable", i32 2}
!4 = !{!5, !5, i64 0}
!5 = !{!"int", !6, i64 0}
!6 = !{!"omnipotent char", !7, i64 0}
!7 = !{!"Simple C/C++ TBAA"}
!8 = !{!9, !9, i64 0}
!9 = !{!"p1 double", !10, i64 0}
!10 = !{!"any pointer", !6, i64 0}
!11 = !{!12, !12, i64 0}
!12 = !{!"double", !6, i64 0}
!13 = distinct !{!13, !14}
!14 = !{!"llvm.loop.mustprogress"}
!15 = distinct !{!15, !14}
!16 = distinct !{!16, !14}
