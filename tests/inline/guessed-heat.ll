; RUN: -passes=inline<threshold=50>

declare void @may_throw()
declare i1 @more()
declare i32 @personality(...)

; CHECK: define i32 @middling(i32 %v0) {
; CHECK:   %v1 = xor i32 %v0, 3
; CHECK:   %v2 = mul i32 %v1, 5
; CHECK:   %v3 = xor i32 %v2, 7
; CHECK:   %v4 = mul i32 %v3, 9
; CHECK:   %v5 = xor i32 %v4, 11
; CHECK:   %v6 = mul i32 %v5, 13
; CHECK:   %v7 = xor i32 %v6, 15
; CHECK:   %v8 = mul i32 %v7, 17
; CHECK:   %v9 = xor i32 %v8, 19
; CHECK:   %v10 = mul i32 %v9, 21
; CHECK:   %v11 = xor i32 %v10, 23
; CHECK:   %v12 = mul i32 %v11, 25
; CHECK:   %v13 = xor i32 %v12, 27
; CHECK:   %v14 = mul i32 %v13, 29
; CHECK:   %v15 = xor i32 %v14, 31
; CHECK:   %v16 = mul i32 %v15, 33
; CHECK:   %v17 = xor i32 %v16, 35
; CHECK:   ret i32 %v17
; CHECK: }
define i32 @middling(i32 %v0) {
  %v1 = xor i32 %v0, 3
  %v2 = mul i32 %v1, 5
  %v3 = xor i32 %v2, 7
  %v4 = mul i32 %v3, 9
  %v5 = xor i32 %v4, 11
  %v6 = mul i32 %v5, 13
  %v7 = xor i32 %v6, 15
  %v8 = mul i32 %v7, 17
  %v9 = xor i32 %v8, 19
  %v10 = mul i32 %v9, 21
  %v11 = xor i32 %v10, 23
  %v12 = mul i32 %v11, 25
  %v13 = xor i32 %v12, 27
  %v14 = mul i32 %v13, 29
  %v15 = xor i32 %v14, 31
  %v16 = mul i32 %v15, 33
  %v17 = xor i32 %v16, 35
  ret i32 %v17
}

; CHECK: define i32 @large(i32 %v0) {
; CHECK: entry:
; CHECK:   br label %work
; CHECK: work:
; CHECK:   %v1 = xor i32 %v0, 3
; CHECK:   %v2 = mul i32 %v1, 5
; CHECK:   %v3 = xor i32 %v2, 7
; CHECK:   %v4 = mul i32 %v3, 9
; CHECK:   %v5 = xor i32 %v4, 11
; CHECK:   %v6 = mul i32 %v5, 13
; CHECK:   %v7 = xor i32 %v6, 15
; CHECK:   %v8 = mul i32 %v7, 17
; CHECK:   %v9 = xor i32 %v8, 19
; CHECK:   %v10 = mul i32 %v9, 21
; CHECK:   %v11 = xor i32 %v10, 23
; CHECK:   %v12 = mul i32 %v11, 25
; CHECK:   %v13 = xor i32 %v12, 27
; CHECK:   %v14 = mul i32 %v13, 29
; CHECK:   %v15 = xor i32 %v14, 31
; CHECK:   %v16 = mul i32 %v15, 33
; CHECK:   %v17 = xor i32 %v16, 35
; CHECK:   %v18 = mul i32 %v17, 37
; CHECK:   %v19 = xor i32 %v18, 39
; CHECK:   ret i32 %v19
; CHECK: }
define i32 @large(i32 %v0) {
entry:
  br label %work
work:
  %v1 = xor i32 %v0, 3
  %v2 = mul i32 %v1, 5
  %v3 = xor i32 %v2, 7
  %v4 = mul i32 %v3, 9
  %v5 = xor i32 %v4, 11
  %v6 = mul i32 %v5, 13
  %v7 = xor i32 %v6, 15
  %v8 = mul i32 %v7, 17
  %v9 = xor i32 %v8, 19
  %v10 = mul i32 %v9, 21
  %v11 = xor i32 %v10, 23
  %v12 = mul i32 %v11, 25
  %v13 = xor i32 %v12, 27
  %v14 = mul i32 %v13, 29
  %v15 = xor i32 %v14, 31
  %v16 = mul i32 %v15, 33
  %v17 = xor i32 %v16, 35
  %v18 = mul i32 %v17, 37
  %v19 = xor i32 %v18, 39
  ret i32 %v19
}

; Only the call on the usual path is inlined.
; CHECK: define i32 @handles(i32 %x) personality ptr @personality {
; CHECK: entry:
; CHECK:   invoke void @may_throw()
; CHECK:           to label %fine unwind label %caught
; CHECK: fine:
; CHECK:   %v1 = xor i32 %x, 3
; CHECK:   %v2 = mul i32 %v1, 5
; CHECK:   %v3 = xor i32 %v2, 7
; CHECK:   %v4 = mul i32 %v3, 9
; CHECK:   %v5 = xor i32 %v4, 11
; CHECK:   %v6 = mul i32 %v5, 13
; CHECK:   %v7 = xor i32 %v6, 15
; CHECK:   %v8 = mul i32 %v7, 17
; CHECK:   %v9 = xor i32 %v8, 19
; CHECK:   %v10 = mul i32 %v9, 21
; CHECK:   %v11 = xor i32 %v10, 23
; CHECK:   %v12 = mul i32 %v11, 25
; CHECK:   %v13 = xor i32 %v12, 27
; CHECK:   %v14 = mul i32 %v13, 29
; CHECK:   %v15 = xor i32 %v14, 31
; CHECK:   %v16 = mul i32 %v15, 33
; CHECK:   %v17 = xor i32 %v16, 35
; CHECK:   ret i32 %v17
; CHECK: caught:
; CHECK:   %exception = landingpad { ptr, i32 }
; CHECK:           catch ptr null
; CHECK:   %rare = call i32 @middling(i32 %x)
; CHECK:   ret i32 %rare
; CHECK: }
define i32 @handles(i32 %x) personality ptr @personality {
entry:
  invoke void @may_throw() to label %fine unwind label %caught
fine:
  %usual = call i32 @middling(i32 %x)
  ret i32 %usual
caught:
  %exception = landingpad { ptr, i32 } catch ptr null
  %rare = call i32 @middling(i32 %x)
  ret i32 %rare
}

; Only the call in the loop is inlined.
; CHECK: define i32 @repeats(i32 %x) {
; CHECK: entry:
; CHECK:   %start = call i32 @large(i32 %x)
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %old = phi i32 [ %start, %entry ], [ %v19, %loop ]
; CHECK:   %v1 = xor i32 %old, 3
; CHECK:   %v2 = mul i32 %v1, 5
; CHECK:   %v3 = xor i32 %v2, 7
; CHECK:   %v4 = mul i32 %v3, 9
; CHECK:   %v5 = xor i32 %v4, 11
; CHECK:   %v6 = mul i32 %v5, 13
; CHECK:   %v7 = xor i32 %v6, 15
; CHECK:   %v8 = mul i32 %v7, 17
; CHECK:   %v9 = xor i32 %v8, 19
; CHECK:   %v10 = mul i32 %v9, 21
; CHECK:   %v11 = xor i32 %v10, 23
; CHECK:   %v12 = mul i32 %v11, 25
; CHECK:   %v13 = xor i32 %v12, 27
; CHECK:   %v14 = mul i32 %v13, 29
; CHECK:   %v15 = xor i32 %v14, 31
; CHECK:   %v16 = mul i32 %v15, 33
; CHECK:   %v17 = xor i32 %v16, 35
; CHECK:   %v18 = mul i32 %v17, 37
; CHECK:   %v19 = xor i32 %v18, 39
; CHECK:   %again = call i1 @more()
; CHECK:   br i1 %again, label %loop, label %done
; CHECK: done:
; CHECK:   ret i32 %v19
; CHECK: }
define i32 @repeats(i32 %x) {
entry:
  %start = call i32 @large(i32 %x)
  br label %loop
loop:
  %old = phi i32 [ %start, %entry ], [ %new, %loop ]
  %new = call i32 @large(i32 %old)
  %again = call i1 @more()
  br i1 %again, label %loop, label %done
done:
  ret i32 %new
}
