; No division can trap, and one by a harmless constant is left alone.
; RUN: baton-cc %s --run-pass=make-division-safe | FileCheck %s

; CHECK-LABEL: @bt.item
; CHECK: [[Y:%[0-9]+]] = freeze i32 %y
; CHECK: [[ZERO:%[0-9]+]] = icmp eq i32 [[Y]], 0
; CHECK: [[SAFE:%[0-9]+]] = select i1 [[ZERO]], i32 1, i32 [[Y]]
; CHECK-NEXT: [[Q:%[0-9]+]] = udiv i32 %x, [[SAFE]]
; CHECK-NEXT: sdiv i32 [[Q]], 7
define i32 @bt.item(i32 %x, i32 %y) {
  %q = udiv i32 %x, %y
  %r = sdiv i32 %q, 7
  ret i32 %r
}

!bt.state = !{!0}
!0 = !{!"item", ptr @bt.item}
