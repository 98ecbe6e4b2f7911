; RUN: -passes=licm
declare void @step() nounwind
declare void @release(ptr) nounwind willreturn

; CHECK: define void @store_stays_above_call_that_may_jump(ptr noalias %progress) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ 0, %entry ], [ %next, %loop ]
; CHECK:   store i32 %i, ptr %progress, align 4
; CHECK:   call void @step()
; CHECK:   %next = add i32 %i, 1
; CHECK:   %more = icmp ult i32 %next, 3
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @store_stays_above_call_that_may_jump(ptr noalias %progress) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store i32 %i, ptr %progress
  call void @step()
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK: define i32 @load_stays_after_free(ptr align 4 dereferenceable(4) %weight, i1 %weighted) {
; CHECK: entry:
; CHECK:   call void @release(ptr %weight)
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ 0, %entry ], [ %next, %latch ]
; CHECK:   %sum = phi i32 [ 0, %entry ], [ %total, %latch ]
; CHECK:   br i1 %weighted, label %weigh, label %latch
; CHECK: weigh:
; CHECK:   %w = load i32, ptr %weight, align 4
; CHECK:   %more.sum = add i32 %sum, %w
; CHECK:   br label %latch
; CHECK: latch:
; CHECK:   %total = phi i32 [ %more.sum, %weigh ], [ %sum, %loop ]
; CHECK:   %next = add i32 %i, 1
; CHECK:   %more = icmp ult i32 %next, 3
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   %total.lcssa = phi i32 [ %total, %latch ]
; CHECK:   ret i32 %total.lcssa
; CHECK: }
define i32 @load_stays_after_free(ptr align 4 dereferenceable(4) %weight, i1 %weighted) {
entry:
  call void @release(ptr %weight)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %sum = phi i32 [ 0, %entry ], [ %total, %latch ]
  br i1 %weighted, label %weigh, label %latch
weigh:
  %w = load i32, ptr %weight
  %more.sum = add i32 %sum, %w
  br label %latch
latch:
  %total = phi i32 [ %more.sum, %weigh ], [ %sum, %loop ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret i32 %total
}

; CHECK: define i32 @load_rises_before_free(ptr align 4 dereferenceable(4) %weight, i1 %weighted) {
; CHECK: entry:
; CHECK:   %w = load i32, ptr %weight, align 4
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ 0, %entry ], [ %next, %latch ]
; CHECK:   %sum = phi i32 [ 0, %entry ], [ %total, %latch ]
; CHECK:   br i1 %weighted, label %weigh, label %latch
; CHECK: weigh:
; CHECK:   %more.sum = add i32 %sum, %w
; CHECK:   br label %latch
; CHECK: latch:
; CHECK:   %total = phi i32 [ %more.sum, %weigh ], [ %sum, %loop ]
; CHECK:   %next = add i32 %i, 1
; CHECK:   %more = icmp ult i32 %next, 3
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   %total.lcssa = phi i32 [ %total, %latch ]
; CHECK:   call void @release(ptr %weight)
; CHECK:   ret i32 %total.lcssa
; CHECK: }
define i32 @load_rises_before_free(ptr align 4 dereferenceable(4) %weight, i1 %weighted) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %sum = phi i32 [ 0, %entry ], [ %total, %latch ]
  br i1 %weighted, label %weigh, label %latch
weigh:
  %w = load i32, ptr %weight
  %more.sum = add i32 %sum, %w
  br label %latch
latch:
  %total = phi i32 [ %more.sum, %weigh ], [ %sum, %loop ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %done
done:
  call void @release(ptr %weight)
  ret i32 %total
}

; CHECK: attributes #0 = { nounwind }
; CHECK: attributes #1 = { nounwind willreturn }
