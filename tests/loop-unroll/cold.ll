; RUN: -passes='loop-unroll<runtime>'

; CHECK: define i32 @in_a_cold_function(i8 %count) #0 {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i8 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %hash = phi i32 [ 1, %entry ], [ %mixed, %loop ]
; CHECK:   %mixed = mul i32 %hash, 31
; CHECK:   %next = add i8 %i, 1
; CHECK:   %more = icmp ne i8 %next, %count
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   %mixed.lcssa = phi i32 [ %mixed, %loop ]
; CHECK:   ret i32 %mixed.lcssa
; CHECK: }
define i32 @in_a_cold_function(i8 %count) cold {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %hash = phi i32 [ 1, %entry ], [ %mixed, %loop ]
  %mixed = mul i32 %hash, 31
  %next = add i8 %i, 1
  %more = icmp ne i8 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret i32 %mixed
}

; CHECK: attributes #0 = { cold }
