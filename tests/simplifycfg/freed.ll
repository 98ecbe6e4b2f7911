; RUN: -passes=simplifycfg
declare void @release(ptr) nounwind willreturn
declare void @log() nounwind willreturn
declare align 4 dereferenceable(4) ptr @lookup() nounwind willreturn
@flag = global i32 0

; CHECK: define i32 @argument_after_call(ptr align 4 dereferenceable(4) %p, i1 %c) {
; CHECK: entry:
; CHECK:   call void @release(ptr %p)
; CHECK:   br i1 %c, label %read, label %done
; CHECK: read:
; CHECK:   %v = load i32, ptr %p, align 4
; CHECK:   br label %done
; CHECK: done:
; CHECK:   %r = phi i32 [ %v, %read ], [ 0, %entry ]
; CHECK:   ret i32 %r
; CHECK: }
define i32 @argument_after_call(ptr align 4 dereferenceable(4) %p, i1 %c) {
entry:
  call void @release(ptr %p)
  br i1 %c, label %read, label %done
read:
  %v = load i32, ptr %p
  br label %done
done:
  %r = phi i32 [ %v, %read ], [ 0, %entry ]
  ret i32 %r
}

; CHECK: define i32 @argument_after_handing_over(ptr align 4 dereferenceable(4) %p, i1 %c) {
; CHECK: entry:
; CHECK:   store atomic i32 1, ptr @flag release, align 4
; CHECK:   br i1 %c, label %read, label %done
; CHECK: read:
; CHECK:   %v = load i32, ptr %p, align 4
; CHECK:   br label %done
; CHECK: done:
; CHECK:   %r = phi i32 [ %v, %read ], [ 0, %entry ]
; CHECK:   ret i32 %r
; CHECK: }
define i32 @argument_after_handing_over(ptr align 4 dereferenceable(4) %p, i1 %c) {
entry:
  store atomic i32 1, ptr @flag release, align 4
  br i1 %c, label %read, label %done
read:
  %v = load i32, ptr %p
  br label %done
done:
  %r = phi i32 [ %v, %read ], [ 0, %entry ]
  ret i32 %r
}

; CHECK: define i32 @shared_reference_lasts(ptr noalias readonly align 4 dereferenceable(4) %p, i1 %c) {
; CHECK: entry:
; CHECK:   call void @log()
; CHECK:   %v = load i32, ptr %p, align 4
; CHECK:   %0 = select i1 %c, i32 %v, i32 0
; CHECK:   ret i32 %0
; CHECK: }
define i32 @shared_reference_lasts(ptr noalias readonly align 4 dereferenceable(4) %p, i1 %c) {
entry:
  call void @log()
  br i1 %c, label %read, label %done
read:
  %v = load i32, ptr %p
  br label %done
done:
  %r = phi i32 [ %v, %read ], [ 0, %entry ]
  ret i32 %r
}

; CHECK: define i32 @result_after_call(i1 %c) {
; CHECK: entry:
; CHECK:   %p = call ptr @lookup()
; CHECK:   call void @log()
; CHECK:   br i1 %c, label %read, label %done
; CHECK: read:
; CHECK:   %v = load i32, ptr %p, align 4
; CHECK:   br label %done
; CHECK: done:
; CHECK:   %r = phi i32 [ %v, %read ], [ 0, %entry ]
; CHECK:   ret i32 %r
; CHECK: }
define i32 @result_after_call(i1 %c) {
entry:
  %p = call ptr @lookup()
  call void @log()
  br i1 %c, label %read, label %done
read:
  %v = load i32, ptr %p
  br label %done
done:
  %r = phi i32 [ %v, %read ], [ 0, %entry ]
  ret i32 %r
}

; CHECK: define i32 @result_at_once(i1 %c) {
; CHECK: entry:
; CHECK:   call void @log()
; CHECK:   %p = call ptr @lookup()
; CHECK:   %v = load i32, ptr %p, align 4
; CHECK:   %0 = select i1 %c, i32 %v, i32 0
; CHECK:   ret i32 %0
; CHECK: }
define i32 @result_at_once(i1 %c) {
entry:
  call void @log()
  %p = call ptr @lookup()
  br i1 %c, label %read, label %done
read:
  %v = load i32, ptr %p
  br label %done
done:
  %r = phi i32 [ %v, %read ], [ 0, %entry ]
  ret i32 %r
}

; CHECK: @flag = global i32 0
; CHECK: attributes #0 = { nounwind willreturn }
