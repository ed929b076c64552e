; What cannot be loaded gets one clear message.
; RUN: build() { clang -shared -fPIC -I %S/../../crates/lapidary-plugin/include %S/inputs/mistakes.c "$@"; }; build -o good.so && build -DVERSION=2 -o newer.so && build -DAPI_SIZE=9999 -o larger.so && build -Dlapidary_plugin=other -o plain.so && build '-DPOINT="ned"' -o point.so && build -DAPI_SIZE=0 -o unsized.so && build -DFLAGS=4 -o flagged.so
; RUN: for flags in absent.so ./absent.so %s plain.so newer.so larger.so point.so 'good.so -X mistakes:a' 'good.so -X mistake:a' 'good.so --load-plugin good.so' unsized.so flagged.so; do lapidary opt %s --load-plugin $flags; echo "status $?"; done 2>&1 | FileCheck %s

; CHECK: cannot load the plugin absent.so: there is no such file, here or in LAPIDARY_PLUGIN_PATH
; CHECK-NEXT: status 1
; CHECK-NEXT: cannot load the plugin ./absent.so: there is no such file{{$}}
; CHECK-NEXT: status 1
; CHECK-NEXT: cannot load the plugin {{.*}}loading.ll: {{.+}}
; CHECK-NEXT: status 1
; CHECK-NEXT: plain.so: it does not define the function 'lapidary_plugin'
; CHECK-NEXT: status 1
; CHECK-NEXT: newer.so: it was built for version 2 of the plugin ABI, and this Lapidary has version 1; rebuild it
; CHECK-NEXT: status 1
; CHECK-NEXT: larger.so: it needs functions that a later Lapidary added
; CHECK-NEXT: status 1
; CHECK-NEXT: in the plugin 'mistakes', {{.*}}did you mean 'end'?
; CHECK-NEXT: status 1
; CHECK-NEXT: the plugin 'mistakes' refuses: it takes no arguments
; CHECK-NEXT: status 2
; CHECK-NEXT: did you mean 'mistakes'?
; CHECK: status 2
; CHECK-NEXT: two plugins are called 'mistakes'
; CHECK-NEXT: status 2
; CHECK-NEXT: unsized.so: its 'api_size' is not sizeof(LapidaryApi)
; CHECK-NEXT: status 1
; CHECK-NEXT: flagged.so: its pass 'serial' has a flag that this Lapidary does not know
; CHECK-NEXT: status 1
