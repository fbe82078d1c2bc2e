; RUN: ! baton-cc %s --run-pass=retarget 2>/dev/null
; RUN: { baton-cc %s --run-pass=retarget; \
; RUN:   baton-cc %s --run-pass=vectorise; \
; RUN:   sed 's/ptr @bt.item}/i64 1}/' %s | baton-cc - --run-pass=retarget; \
; RUN:   echo nonsense | baton-cc - --run-pass=retarget; \
; RUN:   baton-cc %s --run-pass=guards; \
; RUN:   baton-cc %s --print-after=nothing; \
; RUN:   baton-cc %s --skip-pass=retarget; true; } 2>&1 | FileCheck %s

; CHECK: error: the IR is not valid before retarget
; CHECK: error: vectorise works on regions
; CHECK: error: the record "item" of !bt.state is damaged
; CHECK: <source>:1:1: error:
; CHECK: 'guards' is not a pass of its own
; CHECK: 'nothing' is not a pass of its own
; CHECK: 'retarget' is not an optional pass
define i32 @bt.item() {
  %early = add i32 %late, 1
  %late = add i32 1, 1
  ret i32 %early
}

!bt.state = !{!0}
!0 = !{!"item", ptr @bt.item}
