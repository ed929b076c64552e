; PASSES: inferattrs

; CHECK: declare i64 @strlen(ptr {{captures\(none\) readonly|readonly captures\(none\)}}) [[READS:#[0-9]+]]
declare i64 @strlen(ptr)
; CHECK: declare noalias ptr @malloc(i64) [[ALLOCATES:#[0-9]+]]
declare ptr @malloc(i64)
; The result points into the argument.
; CHECK: declare ptr @strchr(ptr readonly, i32) [[READS]]
declare ptr @strchr(ptr, i32)
; The signature is not the library's.
; CHECK: declare i32 @strcmp(ptr){{$}}
declare i32 @strcmp(ptr)
; CHECK: declare i32 @memcmp(ptr, ptr, i64){{$}}
declare i32 @memcmp(ptr, ptr, i64)
; CHECK: declare ptr @_Znwm(i64){{$}}
declare ptr @_Znwm(i64)

; CHECK: define i32 @atoi(ptr %s) #
define i32 @atoi(ptr %s) "no-builtin-memcmp" {
  ret i32 0
}

; CHECK: [[READS]] = { nounwind nofree willreturn memory(argmem: read) }
; CHECK: [[ALLOCATES]] = {{.*}} memory(inaccessiblemem: readwrite, errnomem: write) }
