; RUN: -O2
; No call stays.

target triple = "x86_64-unknown-linux-gnu"

@table = internal constant [2 x ptr] [ptr @double, ptr @through_slot]

define internal i32 @square(i32 %x) "target-features"="+avx2" {
  %r = mul i32 %x, %x
  ret i32 %r
}

define internal i32 @generic(i32 %x) {
  %r = call i32 @square(i32 %x)
  ret i32 %r
}

; CHECK: define i32 @features_agree(i32 %x) #0 {
; CHECK:   %r = mul i32 %x, %x
; CHECK:   ret i32 %r
; CHECK: }
define i32 @features_agree(i32 %x) "target-features"="+avx2" {
  %r = call i32 @generic(i32 %x)
  ret i32 %r
}

define internal i32 @entry(i64 %index, i32 %x) {
  %place = getelementptr ptr, ptr @table, i64 %index
  %function = load ptr, ptr %place
  %r = call i32 %function(i32 %x)
  ret i32 %r
}

; CHECK: define i32 @direct_while_inlining(i32 %x) #1 {
; CHECK:   %r = shl i32 %x, 2
; CHECK:   %s = or disjoint i32 %r, 1
; CHECK:   ret i32 %s
; CHECK: }
define i32 @direct_while_inlining(i32 %x) {
  %a = call i32 @entry(i64 0, i32 %x)
  %b = call i32 @entry(i64 1, i32 %a)
  ret i32 %b
}

; CHECK: define i32 @direct_after_unrolling(i32 %x) #1 {
; CHECK: entry:
; CHECK:   %r = shl i32 %x, 2
; CHECK:   %s = or disjoint i32 %r, 1
; CHECK:   ret i32 %s
; CHECK: }
define i32 @direct_after_unrolling(i32 %x) {
entry:
  br label %loop
loop:
  %index = phi i64 [ 0, %entry ], [ %next, %loop ]
  %value = phi i32 [ %x, %entry ], [ %r, %loop ]
  %r = call i32 @entry(i64 %index, i32 %value)
  %next = add i64 %index, 1
  %more = icmp ult i64 %next, 2
  br i1 %more, label %loop, label %end
end:
  ret i32 %r
}

define internal i32 @double(i32 %x) {
  %r = shl i32 %x, 1
  ret i32 %r
}

define internal void @construct(ptr %object) {
  store ptr @table, ptr %object
  ret void
}

; Its call becomes direct in the passes after the inliner, as that of a virtual method does.
define internal i32 @through_slot(i32 %x) {
  %object = alloca ptr
  call void @construct(ptr %object)
  %methods = load ptr, ptr %object
  %method = load ptr, ptr %methods
  %r = call i32 %method(i32 %x)
  %s = add i32 %r, 1
  ret i32 %s
}

; CHECK: attributes #0 = { nofree norecurse nosync nounwind willreturn memory(none) "target-features"="+avx2" }
; CHECK: attributes #1 = { nofree norecurse nosync nounwind willreturn memory(none) }
