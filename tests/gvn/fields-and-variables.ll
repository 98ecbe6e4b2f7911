; RUN: -passes=gvn

@counter = global i32 0
@triple = global [3 x i32] zeroinitializer

declare noalias ptr @malloc(i64)

; A field lies at least 4 bytes into its object, and @counter ends there.
; CHECK: define i32 @field_beyond_variable(ptr %p) {
; CHECK:   store i32 1, ptr @counter, align 4
; CHECK:   %field = getelementptr inbounds i8, ptr %p, i64 4
; CHECK:   store i32 2, ptr %field, align 4
; CHECK:   ret i32 1
; CHECK: }
define i32 @field_beyond_variable(ptr %p) {
  store i32 1, ptr @counter
  %field = getelementptr inbounds i8, ptr %p, i64 4
  store i32 2, ptr %field
  %v = load i32, ptr @counter
  ret i32 %v
}

; Without `inbounds`, %p may lie before @counter.
; CHECK: define i32 @base_out_of_bounds(ptr %p) {
; CHECK:   store i32 1, ptr @counter, align 4
; CHECK:   %field = getelementptr i8, ptr %p, i64 4
; CHECK:   store i32 2, ptr %field, align 4
; CHECK:   %v = load i32, ptr @counter, align 4
; CHECK:   ret i32 %v
; CHECK: }
define i32 @base_out_of_bounds(ptr %p) {
  store i32 1, ptr @counter
  %field = getelementptr i8, ptr %p, i64 4
  store i32 2, ptr %field
  %v = load i32, ptr @counter
  ret i32 %v
}

; CHECK: define i32 @field_within_variable(ptr %p) {
; CHECK:   store i32 1, ptr getelementptr inbounds nuw (i8, ptr @triple, i64 4), align 4
; CHECK:   %field = getelementptr inbounds i8, ptr %p, i64 4
; CHECK:   store i32 2, ptr %field, align 4
; CHECK:   %v = load i32, ptr getelementptr inbounds nuw (i8, ptr @triple, i64 4), align 4
; CHECK:   ret i32 %v
; CHECK: }
define i32 @field_within_variable(ptr %p) {
  %second = getelementptr inbounds i8, ptr @triple, i64 4
  store i32 1, ptr %second
  %field = getelementptr inbounds i8, ptr %p, i64 4
  store i32 2, ptr %field
  %v = load i32, ptr %second
  ret i32 %v
}

; Null is no object that the two could share.
; CHECK: define i32 @each_null_or_fresh(i1 %is_empty) {
; CHECK:   %first = call ptr @malloc(i64 4)
; CHECK:   %second = call ptr @malloc(i64 4)
; CHECK:   %p = select i1 %is_empty, ptr null, ptr %first
; CHECK:   %q = select i1 %is_empty, ptr null, ptr %second
; CHECK:   store i32 1, ptr %p, align 4
; CHECK:   store i32 2, ptr %q, align 4
; CHECK:   ret i32 1
; CHECK: }
define i32 @each_null_or_fresh(i1 %is_empty) {
  %first = call ptr @malloc(i64 4)
  %second = call ptr @malloc(i64 4)
  %p = select i1 %is_empty, ptr null, ptr %first
  %q = select i1 %is_empty, ptr null, ptr %second
  store i32 1, ptr %p
  store i32 2, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK: define i32 @both_null_or_the_same(i1 %a, i1 %b) {
; CHECK:   %only = call ptr @malloc(i64 4)
; CHECK:   %p = select i1 %a, ptr null, ptr %only
; CHECK:   %q = select i1 %b, ptr null, ptr %only
; CHECK:   store i32 1, ptr %p, align 4
; CHECK:   store i32 2, ptr %q, align 4
; CHECK:   %v = load i32, ptr %p, align 4
; CHECK:   ret i32 %v
; CHECK: }
define i32 @both_null_or_the_same(i1 %a, i1 %b) {
  %only = call ptr @malloc(i64 4)
  %p = select i1 %a, ptr null, ptr %only
  %q = select i1 %b, ptr null, ptr %only
  store i32 1, ptr %p
  store i32 2, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}


; Only one path promises that %p lies in its object. On the other, the address is that of @counter.
; CHECK: define i32 @in_bounds_on_one_path(ptr %p, i1 %c) {
; CHECK: entry:
; CHECK:   %half = getelementptr i8, ptr %p, i64 4
; CHECK:   %first = getelementptr i8, ptr %half, i64 4
; CHECK:   %old = load i32, ptr %first, align 4
; CHECK:   store i32 42, ptr @counter, align 4
; CHECK:   br i1 %c, label %promised, label %free
; CHECK: promised:
; CHECK:   %a = getelementptr inbounds i32, ptr %p, i64 2
; CHECK:   br label %join
; CHECK: free:
; CHECK:   %b = getelementptr i16, ptr %p, i64 4
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %address = phi ptr [ %a, %promised ], [ %b, %free ]
; CHECK:   %new = load i32, ptr %address, align 4
; CHECK:   %sum = add i32 %new, %old
; CHECK:   ret i32 %sum
; CHECK: }
define i32 @in_bounds_on_one_path(ptr %p, i1 %c) {
entry:
  %half = getelementptr i8, ptr %p, i64 4
  %first = getelementptr i8, ptr %half, i64 4
  %old = load i32, ptr %first
  store i32 42, ptr @counter
  br i1 %c, label %promised, label %free
promised:
  %a = getelementptr inbounds i32, ptr %p, i64 2
  br label %join
free:
  %b = getelementptr i16, ptr %p, i64 4
  br label %join
join:
  %address = phi ptr [ %a, %promised ], [ %b, %free ]
  %new = load i32, ptr %address
  %sum = add i32 %new, %old
  ret i32 %sum
}

; CHECK: define i32 @from_before_the_variable() {
; CHECK:   %r = call i32 @in_bounds_on_one_path(ptr getelementptr (i8, ptr @counter, i64 -8), i1 false)
; CHECK:   ret i32 %r
; CHECK: }
define i32 @from_before_the_variable() {
  %r = call i32 @in_bounds_on_one_path(ptr getelementptr (i8, ptr @counter, i64 -8), i1 false)
  ret i32 %r
}

; CHECK: define i32 @neighbours_in_null_or_fresh(i1 %is_empty, ptr %p, i64 %i) {
; CHECK:   %v = select i1 %is_empty, ptr null, ptr %p
; CHECK:   %j = add nsw i64 %i, 1
; CHECK:   %a = getelementptr inbounds i32, ptr %v, i64 %i
; CHECK:   %b = getelementptr inbounds i32, ptr %v, i64 %j
; CHECK:   store i32 1, ptr %a, align 4
; CHECK:   store i32 2, ptr %b, align 4
; CHECK:   ret i32 1
; CHECK: }
define i32 @neighbours_in_null_or_fresh(i1 %is_empty, ptr %p, i64 %i) {
  %v = select i1 %is_empty, ptr null, ptr %p
  %j = add nsw i64 %i, 1
  %a = getelementptr inbounds i32, ptr %v, i64 %i
  %b = getelementptr inbounds i32, ptr %v, i64 %j
  store i32 1, ptr %a
  store i32 2, ptr %b
  %r = load i32, ptr %a
  ret i32 %r
}

; CHECK: @counter = global i32 0
; CHECK: @triple = global [3 x i32] zeroinitializer
