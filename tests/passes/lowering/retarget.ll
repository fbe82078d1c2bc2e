; An endless loop survives, and `restrict` is forgotten.
; RUN: baton-cc %s --run-pass=retarget | FileCheck %s

; CHECK: target triple = "x86_64
target triple = "spir64"

; CHECK: define internal void @f(ptr %p)
; CHECK-NOT: mustprogress
define spir_func void @f(ptr noalias %p) mustprogress {
  ret void
}

define void @bt.item() {
  ret void
}

!bt.state = !{!0}
!0 = !{!"item", ptr @bt.item}
