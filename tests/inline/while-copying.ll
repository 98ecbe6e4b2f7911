; RUN: -passes=inline

declare void @work(i32)
declare i32 @personality(...)

; CHECK: define i32 @scale_if(i1 %on, i32 %x) {
; CHECK: entry:
; CHECK:   br i1 %on, label %scale, label %done
; CHECK: scale:
; CHECK:   %y = mul i32 %x, 3
; CHECK:   br label %done
; CHECK: done:
; CHECK:   %z = phi i32 [ %y, %scale ], [ %x, %entry ]
; CHECK:   ret i32 %z
; CHECK: }
define i32 @scale_if(i1 %on, i32 %x) {
entry:
  br i1 %on, label %scale, label %done
scale:
  %y = mul i32 %x, 3
  br label %done
done:
  %z = phi i32 [ %y, %scale ], [ %x, %entry ]
  ret i32 %z
}

; The blocks of a decided branch become one, and the phi its live value.
; CHECK: define i32 @decided(i32 %a) {
; CHECK:   %y = mul i32 %a, 3
; CHECK:   ret i32 %y
; CHECK: }
define i32 @decided(i32 %a) {
  %r = call i32 @scale_if(i1 true, i32 %a)
  %s = call i32 @scale_if(i1 false, i32 %r)
  ret i32 %s
}

; CHECK: define i32 @count(i32 %mode, i32 %n) {
; CHECK: entry:
; CHECK:   switch i32 %mode, label %other [
; CHECK:     i32 1, label %loop
; CHECK:     i32 2, label %loop
; CHECK:   ]
; CHECK: other:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ 1, %entry ], [ 1, %entry ], [ 5, %other ], [ %next, %loop ]
; CHECK:   %next = add i32 %i, 1
; CHECK:   %more = icmp ult i32 %next, %n
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   %last = phi i32 [ %next, %loop ]
; CHECK:   ret i32 %last
; CHECK: }
define i32 @count(i32 %mode, i32 %n) {
entry:
  switch i32 %mode, label %other [ i32 1, label %loop
                                   i32 2, label %loop ]
other:
  br label %loop
loop:
  %i = phi i32 [ 1, %entry ], [ 1, %entry ], [ 5, %other ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  %last = phi i32 [ %next, %loop ]
  ret i32 %last
}

; A header has a second entrance, so it stays a block. Two edges of the switch become one.
; CHECK: define i32 @decided_before_loop(i8 %n) {
; CHECK:   %wide = zext i8 %n to i32
; CHECK:   br label %1
; CHECK: 1:
; CHECK:   %i = phi i32 [ 1, %0 ], [ %next, %1 ]
; CHECK:   %next = add i32 %i, 1
; CHECK:   %more = icmp ult i32 %next, %wide
; CHECK:   br i1 %more, label %1, label %2
; CHECK: 2:
; CHECK:   br label %3
; CHECK: 3:
; CHECK:   %i1 = phi i32 [ 5, %2 ], [ %next1, %3 ]
; CHECK:   %next1 = add i32 %i1, 1
; CHECK:   %more1 = icmp ult i32 %next1, %next
; CHECK:   br i1 %more1, label %3, label %4
; CHECK: 4:
; CHECK:   ret i32 %next1
; CHECK: }
define i32 @decided_before_loop(i8 %n) {
  %wide = zext i8 %n to i32
  %r = call i32 @count(i32 2, i32 %wide)
  %s = call i32 @count(i32 7, i32 %r)
  ret i32 %s
}

; CHECK: define i32 @with_slot(i32 %x) {
; CHECK:   %slot = alloca i32, align 4
; CHECK:   store i32 %x, ptr %slot, align 4
; CHECK:   call void @work(i32 %x)
; CHECK:   %r = load i32, ptr %slot, align 4
; CHECK:   ret i32 %r
; CHECK: }
define i32 @with_slot(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  call void @work(i32 %x)
  %r = load i32, ptr %slot
  ret i32 %r
}

; The copy stands before the invoke, and unwinds to its pad.
; CHECK: define i32 @invoked(i32 %a) personality ptr @personality {
; CHECK: entry:
; CHECK:   %slot = alloca i32, align 4
; CHECK:   call void @llvm.lifetime.start.p0(ptr %slot)
; CHECK:   store i32 %a, ptr %slot, align 4
; CHECK:   invoke void @work(i32 %a)
; CHECK:           to label %0 unwind label %pad
; CHECK: 0:
; CHECK:   %r = load i32, ptr %slot, align 4
; CHECK:   call void @llvm.lifetime.end.p0(ptr %slot)
; CHECK:   br label %done
; CHECK: done:
; CHECK:   ret i32 %r
; CHECK: pad:
; CHECK:   %code = phi i32 [ 7, %entry ]
; CHECK:   %exception = landingpad { ptr, i32 }
; CHECK:           catch ptr null
; CHECK:   ret i32 %code
; CHECK: }
define i32 @invoked(i32 %a) personality ptr @personality {
entry:
  %r = invoke i32 @with_slot(i32 %a) to label %done unwind label %pad
done:
  ret i32 %r
pad:
  %code = phi i32 [ 7, %entry ]
  %exception = landingpad { ptr, i32 } catch ptr null
  ret i32 %code
}

; CHECK: define i32 @identity(i32 %x) {
; CHECK:   ret i32 %x
; CHECK: }
define i32 @identity(i32 %x) {
  ret i32 %x
}

; CHECK: define i32 @own_argument() {
; CHECK: entry:
; CHECK:   ret i32 0
; CHECK: }
define i32 @own_argument() {
entry:
  ret i32 0
dead:
  %r = call i32 @identity(i32 %r)
  ret i32 %r
}

; CHECK: define void @measured(ptr %target) !prof !0 {
; CHECK:   call void @work(i32 0), !prof !1
; CHECK:   call void %target(), !prof !2
; CHECK:   ret void
; CHECK: }
define void @measured(ptr %target) !prof !0 {
  call void @work(i32 0), !prof !1
  call void %target(), !prof !2
  ret void
}

; A quarter of the callee's runs came from here.
; CHECK: define void @share_of_counts(ptr %target) !prof !3 {
; CHECK:   call void @work(i32 0), !prof !4
; CHECK:   call void %target(), !prof !5
; CHECK:   ret void
; CHECK: }
define void @share_of_counts(ptr %target) !prof !3 {
  call void @measured(ptr %target), !prof !4
  ret void
}

!0 = !{!"function_entry_count", i64 100}
!1 = !{!"branch_weights", i32 100}
!2 = !{!"VP", i32 0, i64 100, i64 1234, i64 80}
!3 = !{!"function_entry_count", i64 25}
!4 = !{!"branch_weights", i32 25}

; CHECK: attributes #0 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
; CHECK: !0 = !{!"function_entry_count", i64 100}
; CHECK: !1 = !{!"branch_weights", i32 100}
; CHECK: !2 = !{!"VP", i32 0, i64 100, i64 1234, i64 80}
; CHECK: !3 = !{!"function_entry_count", i64 25}
; CHECK: !4 = !{!"branch_weights", i32 25}
; CHECK: !5 = !{!"VP", i32 0, i64 25, i64 1234, i64 20}
