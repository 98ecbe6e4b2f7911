; RUN: -passes=simplifycfg

; An address that leaves its object on the way is poison, wherever it ends up, so its load stays under the test.

; CHECK: define i32 @direct(ptr align 4 dereferenceable(16) %p, i1 %c) #0 {
; CHECK: entry:
; CHECK:   %address = getelementptr inbounds [2 x i32], ptr %p, i64 1, i64 1
; CHECK:   %value = load i32, ptr %address, align 4
; CHECK:   %0 = select i1 %c, i32 %value, i32 0
; CHECK:   ret i32 %0
; CHECK: }
define i32 @direct(ptr align 4 dereferenceable(16) %p, i1 %c) nofree nosync {
entry:
  br i1 %c, label %read, label %join
read:
  %address = getelementptr inbounds [2 x i32], ptr %p, i64 1, i64 1
  %value = load i32, ptr %address
  br label %join
join:
  %result = phi i32 [ 0, %entry ], [ %value, %read ]
  ret i32 %result
}

; CHECK: define i32 @out_and_back(ptr align 4 dereferenceable(16) %p, i1 %c) #0 {
; CHECK: entry:
; CHECK:   br i1 %c, label %read, label %join
; CHECK: read:
; CHECK:   %address = getelementptr inbounds [2 x i32], ptr %p, i64 100, i64 -199
; CHECK:   %value = load i32, ptr %address, align 4
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %result = phi i32 [ 0, %entry ], [ %value, %read ]
; CHECK:   ret i32 %result
; CHECK: }
define i32 @out_and_back(ptr align 4 dereferenceable(16) %p, i1 %c) nofree nosync {
entry:
  br i1 %c, label %read, label %join
read:
  %address = getelementptr inbounds [2 x i32], ptr %p, i64 100, i64 -199
  %value = load i32, ptr %address
  br label %join
join:
  %result = phi i32 [ 0, %entry ], [ %value, %read ]
  ret i32 %result
}

; CHECK: define i32 @wraps(ptr align 4 dereferenceable(16) %p, i1 %c) #0 {
; CHECK: entry:
; CHECK:   br i1 %c, label %read, label %join
; CHECK: read:
; CHECK:   %address = getelementptr inbounds [2 x i32], ptr %p, i64 2305843009213693952, i64 1
; CHECK:   %value = load i32, ptr %address, align 4
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %result = phi i32 [ 0, %entry ], [ %value, %read ]
; CHECK:   ret i32 %result
; CHECK: }
define i32 @wraps(ptr align 4 dereferenceable(16) %p, i1 %c) nofree nosync {
entry:
  br i1 %c, label %read, label %join
read:
  %address = getelementptr inbounds [2 x i32], ptr %p, i64 2305843009213693952, i64 1
  %value = load i32, ptr %address
  br label %join
join:
  %result = phi i32 [ 0, %entry ], [ %value, %read ]
  ret i32 %result
}

; CHECK: attributes #0 = { nofree nosync }
