; RUN: -passes=jump-threading

declare void @effect(i32)
declare void @together() convergent

; The side that passes 0 goes straight to its outcome, and the sum gets a phi. Its runs leave the weights.
; CHECK: define i32 @phi(i1 %c, i32 %x) !prof !0 {
; CHECK: entry:
; CHECK:   br i1 %c, label %known, label %unknown, !prof !1
; CHECK: known:
; CHECK:   call void @effect(i32 0)
; CHECK:   br label %join.thread
; CHECK: unknown:
; CHECK:   call void @effect(i32 1)
; CHECK:   %sum = add i32 %x, 5
; CHECK:   %zero = icmp eq i32 %x, 0
; CHECK:   br i1 %zero, label %yes, label %no, !prof !2
; CHECK: join.thread:
; CHECK:   br label %yes
; CHECK: yes:
; CHECK:   %0 = phi i32 [ 5, %join.thread ], [ %sum, %unknown ]
; CHECK:   call void @effect(i32 2)
; CHECK:   ret i32 %0
; CHECK: no:
; CHECK:   ret i32 -1
; CHECK: }
define i32 @phi(i1 %c, i32 %x) !prof !0 {
entry:
  br i1 %c, label %known, label %unknown, !prof !1
known:
  call void @effect(i32 0)
  br label %join
unknown:
  call void @effect(i32 1)
  br label %join
join:
  %v = phi i32 [ 0, %known ], [ %x, %unknown ]
  %sum = add i32 %v, 5
  %zero = icmp eq i32 %v, 0
  br i1 %zero, label %yes, label %no, !prof !2
yes:
  call void @effect(i32 2)
  ret i32 %sum
no:
  ret i32 -1
}

; The first test decides the second on one side.
; CHECK: define i32 @correlated(i32 %x) {
; CHECK: entry:
; CHECK:   %large = icmp sgt i32 %x, 10
; CHECK:   br i1 %large, label %then, label %join
; CHECK: then:
; CHECK:   call void @effect(i32 0)
; CHECK:   br label %join.thread
; CHECK: join.thread:
; CHECK:   br label %yes
; CHECK: join:
; CHECK:   %positive = icmp sgt i32 %x, 0
; CHECK:   br i1 %positive, label %yes, label %no
; CHECK: yes:
; CHECK:   ret i32 1
; CHECK: no:
; CHECK:   ret i32 0
; CHECK: }
define i32 @correlated(i32 %x) {
entry:
  %large = icmp sgt i32 %x, 10
  br i1 %large, label %then, label %join
then:
  call void @effect(i32 0)
  br label %join
join:
  %positive = icmp sgt i32 %x, 0
  br i1 %positive, label %yes, label %no
yes:
  ret i32 1
no:
  ret i32 0
}

; The store tells what the load gives.
; CHECK: define i32 @stored(i1 %c, ptr %p) {
; CHECK: entry:
; CHECK:   br i1 %c, label %then, label %join
; CHECK: then:
; CHECK:   store i32 0, ptr %p, align 4
; CHECK:   br label %join.thread
; CHECK: join:
; CHECK:   %0 = load i32, ptr %p, align 4
; CHECK:   %zero = icmp eq i32 %0, 0
; CHECK:   br i1 %zero, label %yes, label %no
; CHECK: join.thread:
; CHECK:   br label %yes
; CHECK: yes:
; CHECK:   ret i32 1
; CHECK: no:
; CHECK:   ret i32 %0
; CHECK: }
define i32 @stored(i1 %c, ptr %p) {
entry:
  br i1 %c, label %then, label %join
then:
  store i32 0, ptr %p
  br label %join
join:
  %v = load i32, ptr %p
  %zero = icmp eq i32 %v, 0
  br i1 %zero, label %yes, label %no
yes:
  ret i32 1
no:
  ret i32 %v
}

; Unchanged: a convergent call is not copied.
; CHECK: define i32 @convergent(i1 %c, i1 %d) #0 {
; CHECK: entry:
; CHECK:   br i1 %c, label %then, label %join
; CHECK: then:
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %v = phi i1 [ true, %then ], [ %d, %entry ]
; CHECK:   call void @together()
; CHECK:   br i1 %v, label %yes, label %no
; CHECK: yes:
; CHECK:   ret i32 1
; CHECK: no:
; CHECK:   ret i32 0
; CHECK: }
define i32 @convergent(i1 %c, i1 %d) convergent {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %v = phi i1 [ true, %then ], [ %d, %entry ]
  call void @together()
  br i1 %v, label %yes, label %no
yes:
  ret i32 1
no:
  ret i32 0
}

; Unchanged: the loop keeps its one entrance.
; CHECK: define void @header(i1 %again) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %go = phi i1 [ true, %entry ], [ %again, %body ]
; CHECK:   br i1 %go, label %body, label %exit
; CHECK: body:
; CHECK:   call void @effect(i32 0)
; CHECK:   br label %loop
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @header(i1 %again) {
entry:
  br label %loop
loop:
  %go = phi i1 [ true, %entry ], [ %again, %body ]
  br i1 %go, label %body, label %exit
body:
  call void @effect(i32 0)
  br label %loop
exit:
  ret void
}

!0 = !{!"function_entry_count", i64 100}
!1 = !{!"branch_weights", i32 50, i32 50}
!2 = !{!"branch_weights", i32 60, i32 40}

; CHECK: attributes #0 = { convergent }
; CHECK: !0 = !{!"function_entry_count", i64 100}
; CHECK: !1 = !{!"branch_weights", i32 50, i32 50}
; CHECK: !2 = !{!"branch_weights", i32 10, i32 40}
