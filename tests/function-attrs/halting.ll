; RUN: -passes=function-attrs
; UNJUDGED @halt: it never ends
declare void @unlock(ptr captures(none)) nounwind willreturn memory(argmem: readwrite)
declare i64 @strlen(ptr captures(none)) nofree nounwind willreturn memory(argmem: read)

; CHECK: define void @halt() #2 {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   br label %loop
; CHECK: }
define void @halt() {
entry:
  br label %loop
loop:
  br label %loop
}

; CHECK: define void @may_halt(i1 %c) #3 {
; CHECK: entry:
; CHECK:   br i1 %c, label %stop, label %done
; CHECK: stop:
; CHECK:   call void @halt()
; CHECK:   br label %done
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @may_halt(i1 %c) mustprogress {
entry:
  br i1 %c, label %stop, label %done
stop:
  call void @halt()
  br label %done
done:
  ret void
}

; CHECK: define void @own_loop_ends(i8 %n) #4 {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i8 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %next = add i8 %i, 1
; CHECK:   %more = icmp ult i8 %next, %n
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @own_loop_ends(i8 %n) mustprogress {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK: define void @releases(ptr captures(none) %lock) #5 {
; CHECK:   call void @unlock(ptr %lock)
; CHECK:   ret void
; CHECK: }
define void @releases(ptr %lock) {
  call void @unlock(ptr %lock)
  ret void
}

; CHECK: define void @measures(ptr readonly captures(none) %text, ptr writeonly captures(none) %out) #6 {
; CHECK:   %length = call i64 @strlen(ptr %text)
; CHECK:   store i64 %length, ptr %out, align 4
; CHECK:   ret void
; CHECK: }
define void @measures(ptr %text, ptr %out) {
  %length = call i64 @strlen(ptr %text)
  store i64 %length, ptr %out
  ret void
}

; CHECK: attributes #0 = { nounwind willreturn memory(argmem: readwrite) }
; CHECK: attributes #1 = { nofree nounwind willreturn memory(argmem: read) }
; CHECK: attributes #2 = { nofree norecurse noreturn nosync nounwind memory(none) }
; CHECK: attributes #3 = { mustprogress nofree norecurse nosync nounwind memory(none) }
; CHECK: attributes #4 = { mustprogress nofree norecurse nosync nounwind willreturn memory(none) }
; CHECK: attributes #5 = { nounwind willreturn }
; CHECK: attributes #6 = { nofree nosync nounwind willreturn memory(argmem: readwrite) }
