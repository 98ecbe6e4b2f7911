; RUN: -passes=function-attrs
@last = global ptr null
declare noalias ptr @malloc(i64)

; CHECK: define noalias ptr @make(i1 %wanted) {
; CHECK: entry:
; CHECK:   br i1 %wanted, label %allocate, label %done
; CHECK: allocate:
; CHECK:   %new = call ptr @malloc(i64 8)
; CHECK:   %failed = icmp eq ptr %new, null
; CHECK:   br i1 %failed, label %done, label %fill
; CHECK: fill:
; CHECK:   store i8 1, ptr %new, align 1
; CHECK:   br label %done
; CHECK: done:
; CHECK:   %result = phi ptr [ null, %entry ], [ null, %allocate ], [ %new, %fill ]
; CHECK:   ret ptr %result
; CHECK: }
define ptr @make(i1 %wanted) {
entry:
  br i1 %wanted, label %allocate, label %done
allocate:
  %new = call ptr @malloc(i64 8)
  %failed = icmp eq ptr %new, null
  br i1 %failed, label %done, label %fill
fill:
  store i8 1, ptr %new
  br label %done
done:
  %result = phi ptr [ null, %entry ], [ null, %allocate ], [ %new, %fill ]
  ret ptr %result
}

; CHECK: define ptr @make_and_keep() {
; CHECK:   %new = call ptr @malloc(i64 8)
; CHECK:   store ptr %new, ptr @last, align 8
; CHECK:   ret ptr %new
; CHECK: }
define ptr @make_and_keep() {
  %new = call ptr @malloc(i64 8)
  store ptr %new, ptr @last
  ret ptr %new
}

; CHECK: define ptr @new_or_given(ptr readnone %given, i1 %c) {
; CHECK:   %new = call ptr @malloc(i64 8)
; CHECK:   %result = select i1 %c, ptr %new, ptr %given
; CHECK:   ret ptr %result
; CHECK: }
define ptr @new_or_given(ptr %given, i1 %c) {
  %new = call ptr @malloc(i64 8)
  %result = select i1 %c, ptr %new, ptr %given
  ret ptr %result
}

; CHECK: define noundef nonnull ptr @chains(ptr returned writeonly %stream) #0 {
; CHECK:   store i8 0, ptr %stream, align 1
; CHECK:   ret ptr %stream
; CHECK: }
define ptr @chains(ptr %stream) {
  store i8 0, ptr %stream
  ret ptr %stream
}

; CHECK: define noundef i8 @defined(i8 noundef %x) #1 {
; CHECK:   %y = add i8 %x, 1
; CHECK:   ret i8 %y
; CHECK: }
define i8 @defined(i8 noundef %x) {
  %y = add i8 %x, 1
  ret i8 %y
}

; CHECK: define i8 @may_overflow(i8 noundef %x) #1 {
; CHECK:   %y = add nsw i8 %x, 1
; CHECK:   ret i8 %y
; CHECK: }
define i8 @may_overflow(i8 noundef %x) {
  %y = add nsw i8 %x, 1
  ret i8 %y
}

; CHECK: define range(i8 0, 4) i8 @may_be_out_of_range(i8 noundef %x) #1 {
; CHECK:   %y = add i8 %x, 1
; CHECK:   ret i8 %y
; CHECK: }
define range(i8 0, 4) i8 @may_be_out_of_range(i8 noundef %x) {
  %y = add i8 %x, 1
  ret i8 %y
}

; CHECK: define i1 @compares(ptr readnone captures(address) %a, ptr readnone captures(address) %b) #1 {
; CHECK:   %same = icmp eq ptr %a, %b
; CHECK:   ret i1 %same
; CHECK: }
define i1 @compares(ptr %a, ptr %b) {
  %same = icmp eq ptr %a, %b
  ret i1 %same
}

; CHECK: @last = global ptr null
; CHECK: attributes #0 = { nofree norecurse nosync nounwind willreturn memory(argmem: write) }
; CHECK: attributes #1 = { nofree norecurse nosync nounwind willreturn memory(none) }
