; RUN: -passes='early-cse<memssa>,licm,gvn,memcpyopt,dse,adce'

; Control and writes that the CFG does not show. `main` returns 0 if every pass respects them.

@state = global [64 x i64] zeroinitializer, align 16
@shared = global i32 0
@ready = global i32 0
@_ZTIi = external constant ptr
declare i32 @_setjmp(ptr) returns_twice
declare void @_longjmp(ptr, i32) noreturn
declare noalias ptr @malloc(i64)
declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i64, ptr)
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()
declare i32 @__gxx_personality_v0(...)

; The second return sees the store, although the object never escapes.
; CHECK: define i1 @jumps() {
; CHECK:   %p = call ptr @malloc(i64 4)
; CHECK:   store i32 1, ptr %p, align 4
; CHECK:   %again = call i32 @_setjmp(ptr @state)
; CHECK:   %first = icmp eq i32 %again, 0
; CHECK:   br i1 %first, label %leave, label %back
; CHECK: leave:
; CHECK:   store i32 2, ptr %p, align 4
; CHECK:   call void @_longjmp(ptr @state, i32 1)
; CHECK:   unreachable
; CHECK: back:
; CHECK:   %v = load i32, ptr %p, align 4
; CHECK:   %ok = icmp eq i32 %v, 2
; CHECK:   ret i1 %ok
; CHECK: }
define i1 @jumps() {
  %p = call ptr @malloc(i64 4)
  store i32 1, ptr %p
  %again = call i32 @_setjmp(ptr @state)
  %first = icmp eq i32 %again, 0
  br i1 %first, label %leave, label %back
leave:
  store i32 2, ptr %p
  call void @_longjmp(ptr @state, i32 1)
  unreachable
back:
  %v = load i32, ptr %p
  %ok = icmp eq i32 %v, 2
  ret i1 %ok
}

; Throws, and touches no memory of the program.
; CHECK: define void @throw() #2 {
; CHECK:   %e = call ptr @__cxa_allocate_exception(i64 4)
; CHECK:   call void @__cxa_throw(ptr %e, ptr @_ZTIi, ptr null)
; CHECK:   unreachable
; CHECK: }
define void @throw() memory(inaccessiblemem: readwrite) {
  %e = call ptr @__cxa_allocate_exception(i64 4)
  call void @__cxa_throw(ptr %e, ptr @_ZTIi, ptr null)
  unreachable
}

; The first store is all that the caller gets.
; CHECK: define void @interrupted(ptr noalias %p) {
; CHECK:   store i32 5, ptr %p, align 4
; CHECK:   call void @throw()
; CHECK:   store i32 6, ptr %p, align 4
; CHECK:   ret void
; CHECK: }
define void @interrupted(ptr noalias %p) {
  store i32 5, ptr %p
  call void @throw()
  store i32 6, ptr %p
  ret void
}

; Catches, and looks at that store.
; CHECK: define i1 @unwinds() personality ptr @__gxx_personality_v0 {
; CHECK:   %s = alloca i32, align 4
; CHECK:   store i32 0, ptr %s, align 4
; CHECK:   invoke void @interrupted(ptr %s)
; CHECK:           to label %returned unwind label %caught
; CHECK: returned:
; CHECK:   ret i1 false
; CHECK: caught:
; CHECK:   %pad = landingpad { ptr, i32 }
; CHECK:           catch ptr null
; CHECK:   %e = extractvalue { ptr, i32 } %pad, 0
; CHECK:   %object = call ptr @__cxa_begin_catch(ptr %e)
; CHECK:   call void @__cxa_end_catch()
; CHECK:   %v = load i32, ptr %s, align 4
; CHECK:   %ok = icmp eq i32 %v, 5
; CHECK:   ret i1 %ok
; CHECK: }
define i1 @unwinds() personality ptr @__gxx_personality_v0 {
  %s = alloca i32
  store i32 0, ptr %s
  invoke void @interrupted(ptr %s) to label %returned unwind label %caught
returned:
  ret i1 false
caught:
  %pad = landingpad { ptr, i32 } catch ptr null
  %e = extractvalue { ptr, i32 } %pad, 0
  %object = call ptr @__cxa_begin_catch(ptr %e)
  call void @__cxa_end_catch()
  %v = load i32, ptr %s
  %ok = icmp eq i32 %v, 5
  ret i1 %ok
}

; Waits for its turn, doubles the shared value and hands it back.
; CHECK: define ptr @worker(ptr %unused) {
; CHECK:   br label %wait
; CHECK: wait:
; CHECK:   %turn = load atomic i32, ptr @ready acquire, align 4
; CHECK:   %go = icmp eq i32 %turn, 1
; CHECK:   br i1 %go, label %work, label %wait
; CHECK: work:
; CHECK:   %v = load i32, ptr @shared, align 4
; CHECK:   %w = shl i32 %v, 1
; CHECK:   store i32 %w, ptr @shared, align 4
; CHECK:   store atomic i32 2, ptr @ready release, align 4
; CHECK:   ret ptr null
; CHECK: }
define ptr @worker(ptr %unused) {
  br label %wait
wait:
  %turn = load atomic i32, ptr @ready acquire, align 4
  %go = icmp eq i32 %turn, 1
  br i1 %go, label %work, label %wait
work:
  %v = load i32, ptr @shared
  %w = shl i32 %v, 1
  store i32 %w, ptr @shared
  store atomic i32 2, ptr @ready release, align 4
  ret ptr null
}

; The first store is published by one fence, and the load must follow the other.
; CHECK: define i1 @threads() {
; CHECK:   %id = alloca i64, align 8
; CHECK:   %started = call i32 @pthread_create(ptr %id, ptr null, ptr @worker, ptr null)
; CHECK:   store i32 21, ptr @shared, align 4
; CHECK:   fence release
; CHECK:   store atomic i32 1, ptr @ready monotonic, align 4
; CHECK:   br label %wait
; CHECK: wait:
; CHECK:   %turn = load atomic volatile i32, ptr @ready monotonic, align 4
; CHECK:   %done = icmp eq i32 %turn, 2
; CHECK:   br i1 %done, label %end, label %wait
; CHECK: end:
; CHECK:   fence acquire
; CHECK:   %v = load i32, ptr @shared, align 4
; CHECK:   store i32 0, ptr @shared, align 4
; CHECK:   %thread = load i64, ptr %id, align 4
; CHECK:   %joined = call i32 @pthread_join(i64 %thread, ptr null)
; CHECK:   %ok = icmp eq i32 %v, 42
; CHECK:   ret i1 %ok
; CHECK: }
define i1 @threads() {
  %id = alloca i64
  %started = call i32 @pthread_create(ptr %id, ptr null, ptr @worker, ptr null)
  store i32 21, ptr @shared
  fence release
  store atomic i32 1, ptr @ready monotonic, align 4
  br label %wait
wait:
  %turn = load atomic volatile i32, ptr @ready monotonic, align 4
  %done = icmp eq i32 %turn, 2
  br i1 %done, label %end, label %wait
end:
  fence acquire
  %v = load i32, ptr @shared
  store i32 0, ptr @shared
  %thread = load i64, ptr %id
  %joined = call i32 @pthread_join(i64 %thread, ptr null)
  %ok = icmp eq i32 %v, 42
  ret i1 %ok
}

; Runs all three.
; CHECK: define i32 @main() {
; CHECK:   %a = call i1 @jumps()
; CHECK:   %b = call i1 @unwinds()
; CHECK:   %c = call i1 @threads()
; CHECK:   %ab = and i1 %a, %b
; CHECK:   %all = and i1 %ab, %c
; CHECK:   %status = select i1 %all, i32 0, i32 1
; CHECK:   ret i32 %status
; CHECK: }
define i32 @main() {
  %a = call i1 @jumps()
  %b = call i1 @unwinds()
  %c = call i1 @threads()
  %ab = and i1 %a, %b
  %all = and i1 %ab, %c
  %status = select i1 %all, i32 0, i32 1
  ret i32 %status
}

; CHECK: @state = global [64 x i64] zeroinitializer, align 16
; CHECK: @shared = global i32 0
; CHECK: @ready = global i32 0
; CHECK: @_ZTIi = external constant ptr
; CHECK: attributes #0 = { returns_twice }
; CHECK: attributes #1 = { noreturn }
; CHECK: attributes #2 = { memory(inaccessiblemem: readwrite) }
