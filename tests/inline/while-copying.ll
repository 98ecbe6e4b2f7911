; RUN: -passes=inline

declare void @work(i32)
declare i32 @personality(...)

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
define i32 @decided(i32 %a) {
  %r = call i32 @scale_if(i1 true, i32 %a)
  %s = call i32 @scale_if(i1 false, i32 %r)
  ret i32 %s
}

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
define i32 @decided_before_loop(i8 %n) {
  %wide = zext i8 %n to i32
  %r = call i32 @count(i32 2, i32 %wide)
  %s = call i32 @count(i32 7, i32 %r)
  ret i32 %s
}

define i32 @with_slot(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  call void @work(i32 %x)
  %r = load i32, ptr %slot
  ret i32 %r
}

; The copy stands before the invoke, and unwinds to its pad.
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

define i32 @identity(i32 %x) {
  ret i32 %x
}

define i32 @own_argument() {
entry:
  ret i32 0
dead:
  %r = call i32 @identity(i32 %r)
  ret i32 %r
}

define void @measured(ptr %target) !prof !0 {
  call void @work(i32 0), !prof !1
  call void %target(), !prof !2
  ret void
}

; A quarter of the callee's runs came from here.
define void @share_of_counts(ptr %target) !prof !3 {
  call void @measured(ptr %target), !prof !4
  ret void
}

!0 = !{!"function_entry_count", i64 100}
!1 = !{!"branch_weights", i32 100}
!2 = !{!"VP", i32 0, i64 100, i64 1234, i64 80}
!3 = !{!"function_entry_count", i64 25}
!4 = !{!"branch_weights", i32 25}
