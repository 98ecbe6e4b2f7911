; RUN: -passes=jump-threading

; %dispatch is merged into %entry. Its old block is then no target of the switch, and says nothing of %word.
; CHECK: define i32 @switch_in_a_merged_block(i64 %word, i1 %c) {
; CHECK: start:
; CHECK:   br i1 %c, label %entry, label %join.thread
; CHECK: entry:
; CHECK:   %tag = trunc i64 %word to i8
; CHECK:   %low = and i64 %word, 255
; CHECK:   switch i64 %low, label %other [
; CHECK:     i64 3, label %no
; CHECK:   ]
; CHECK: other:
; CHECK:   call void @opaque()
; CHECK:   %is_eight = icmp eq i8 %tag, 8
; CHECK:   br i1 %is_eight, label %yes, label %no
; CHECK: join.thread:
; CHECK:   br label %no
; CHECK: yes:
; CHECK:   ret i32 1
; CHECK: no:
; CHECK:   ret i32 0
; CHECK: }
define i32 @switch_in_a_merged_block(i64 %word, i1 %c) {
start:
  br i1 %c, label %entry, label %join
entry:
  %tag = trunc i64 %word to i8
  br label %dispatch
dispatch:
  %low = and i64 %word, 255
  switch i64 %low, label %other [
    i64 3, label %no
  ]
other:
  call void @opaque()
  br label %join
join:
  %merged = phi i8 [ %tag, %other ], [ 0, %start ]
  %is_eight = icmp eq i8 %merged, 8
  br i1 %is_eight, label %yes, label %no
yes:
  ret i32 1
no:
  ret i32 0
}

declare void @opaque()
