; RUN: baton-cc %s --run-pass=freeze-dividends | FileCheck %s

; CHECK: [[X:%[0-9]+]] = freeze <2 x i32> %x
; CHECK-NEXT: udiv <2 x i32> [[X]],
define <2 x i32> @loops(<2 x i32> %x) {
  %q = udiv <2 x i32> %x, <i32 3, i32 5>
  ret <2 x i32> %q
}

!bt.state = !{!0}
!0 = !{!"loops", ptr @loops}
