; Buffers may start anywhere, but private memory and atomics stay aligned.
; RUN: baton-cc %s --run-pass=drop-alignment | FileCheck %s

; CHECK: load <4 x float>, ptr addrspace(1) %buffer, align 1{{$}}
; CHECK: store <4 x float> %x, ptr %private, align 16
; CHECK: store atomic {{.*}}, align 4
define void @loops(ptr addrspace(1) %buffer, ptr %private) {
  %x = load <4 x float>, ptr addrspace(1) %buffer, align 16
  store <4 x float> %x, ptr %private, align 16
  store atomic i32 0, ptr addrspace(1) %buffer monotonic, align 4
  ret void
}

!bt.state = !{!0}
!0 = !{!"loops", ptr @loops}
