; RUN: -passes=instcombine

target datalayout = "e-p:64:64-i64:64-n8:16:32:64"

@triples = constant [3 x [3 x i8]] [[3 x i8] c"\00\07\00", [3 x i8] c"\07\00\00", [3 x i8] zeroinitializer]

; Three times 0xaaaaaaaaaaaaaaab is 1, where the table holds a 7 too.
; CHECK: define i1 @product_may_wrap(i64 %i) {
; CHECK:   %p = getelementptr [3 x i8], ptr @triples, i64 %i
; CHECK:   %v = load i8, ptr %p, align 1
; CHECK:   %c = icmp eq i8 %v, 7
; CHECK:   ret i1 %c
; CHECK: }
define i1 @product_may_wrap(i64 %i) {
  %p = getelementptr [3 x i8], ptr @triples, i64 %i
  %v = load i8, ptr %p
  %c = icmp eq i8 %v, 7
  ret i1 %c
}

; CHECK: define i1 @product_cannot_wrap(i64 %i) {
; CHECK:   %c = icmp eq i64 %i, 1
; CHECK:   ret i1 %c
; CHECK: }
define i1 @product_cannot_wrap(i64 %i) {
  %p = getelementptr inbounds [3 x i8], ptr @triples, i64 %i
  %v = load i8, ptr %p
  %c = icmp eq i8 %v, 7
  ret i1 %c
}

; CHECK: @triples = constant [3 x [3 x i8]] [[3 x i8] c"\00\07\00", [3 x i8] c"\07\00\00", [3 x i8] zeroinitializer]
