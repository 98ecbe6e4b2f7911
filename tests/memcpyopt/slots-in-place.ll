; RUN: -passes=memcpyopt
declare void @remember(ptr captures(address)) nounwind willreturn
declare void @produce(ptr captures(address)) nounwind willreturn
declare void @fill(ptr captures(none)) nounwind willreturn
declare void @fill_or_jump(ptr captures(none)) nounwind
declare void @read(ptr captures(none) readonly) nounwind willreturn

; CHECK: define void @address_seen_before() {
; CHECK:   %value = alloca [32 x i8], align 1
; CHECK:   %scratch = alloca [32 x i8], align 1
; CHECK:   call void @remember(ptr %value)
; CHECK:   call void @produce(ptr %scratch)
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %value, ptr %scratch, i64 32, i1 false)
; CHECK:   %byte = load volatile i8, ptr %value, align 1
; CHECK:   ret void
; CHECK: }
define void @address_seen_before() {
  %value = alloca [32 x i8]
  %scratch = alloca [32 x i8]
  call void @remember(ptr %value)
  call void @produce(ptr %scratch)
  call void @llvm.memcpy.p0.p0.i64(ptr %value, ptr %scratch, i64 32, i1 false)
  %byte = load volatile i8, ptr %value
  ret void
}

; CHECK: define void @address_seen_afterwards() {
; CHECK:   %value = alloca [32 x i8], align 1
; CHECK:   %scratch = alloca [32 x i8], align 1
; CHECK:   call void @produce(ptr %scratch)
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %value, ptr %scratch, i64 32, i1 false)
; CHECK:   call void @remember(ptr %value)
; CHECK:   ret void
; CHECK: }
define void @address_seen_afterwards() {
  %value = alloca [32 x i8]
  %scratch = alloca [32 x i8]
  call void @produce(ptr %scratch)
  call void @llvm.memcpy.p0.p0.i64(ptr %value, ptr %scratch, i64 32, i1 false)
  call void @remember(ptr %value)
  ret void
}

; CHECK: define void @one_address_seen() {
; CHECK:   %value = alloca [32 x i8], align 1
; CHECK:   call void @produce(ptr %value)
; CHECK:   call void @read(ptr %value)
; CHECK:   ret void
; CHECK: }
define void @one_address_seen() {
  %value = alloca [32 x i8]
  %scratch = alloca [32 x i8]
  call void @produce(ptr %scratch)
  call void @llvm.memcpy.p0.p0.i64(ptr %value, ptr %scratch, i64 32, i1 false)
  call void @read(ptr %value)
  ret void
}

; CHECK: define void @caller_may_see_after_jump(ptr noalias writable dereferenceable(32) %out) {
; CHECK:   %scratch = alloca [32 x i8], align 1
; CHECK:   call void @fill_or_jump(ptr %scratch)
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %scratch, i64 32, i1 false)
; CHECK:   ret void
; CHECK: }
define void @caller_may_see_after_jump(ptr noalias writable dereferenceable(32) %out) {
  %scratch = alloca [32 x i8]
  call void @fill_or_jump(ptr %scratch)
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %scratch, i64 32, i1 false)
  ret void
}

; CHECK: define void @bytes_left_alone_are_undef(ptr noalias writable dereferenceable(32) %out) {
; CHECK:   call void @llvm.memset.p0.i64(ptr align 1 %out, i8 undef, i64 32, i1 false)
; CHECK:   call void @fill(ptr %out)
; CHECK:   ret void
; CHECK: }
define void @bytes_left_alone_are_undef(ptr noalias writable dereferenceable(32) %out) {
  %scratch = alloca [32 x i8]
  call void @fill(ptr %scratch)
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %scratch, i64 32, i1 false)
  ret void
}

; CHECK: define void @copy_of_nothing_covers_poison(ptr %out) {
; CHECK:   call void @llvm.memset.p0.i64(ptr align 1 %out, i8 undef, i64 32, i1 false)
; CHECK:   ret void
; CHECK: }
define void @copy_of_nothing_covers_poison(ptr %out) {
  %fresh = alloca [32 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %fresh, i64 32, i1 false)
  ret void
}


; CHECK: define void @padding_is_not_copied(ptr noalias %to, ptr %from) {
; CHECK:   %pair = load { i8, i32 }, ptr %from, align 4
; CHECK:   store { i8, i32 } %pair, ptr %to, align 4
; CHECK:   ret void
; CHECK: }
define void @padding_is_not_copied(ptr noalias %to, ptr %from) {
  %pair = load { i8, i32 }, ptr %from
  store { i8, i32 } %pair, ptr %to
  ret void
}


declare void @two(ptr captures(none) initializes((0, 32)), ptr captures(none)) nounwind willreturn

; CHECK: define void @second_argument_may_read_first(ptr noalias writable dereferenceable(32) %out) {
; CHECK:   call void @llvm.memset.p0.i64(ptr align 1 %out, i8 undef, i64 32, i1 false)
; CHECK:   call void @two(ptr %out, ptr %out)
; CHECK:   ret void
; CHECK: }
define void @second_argument_may_read_first(ptr noalias writable dereferenceable(32) %out) {
  %scratch = alloca [32 x i8]
  call void @two(ptr %scratch, ptr %scratch)
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %scratch, i64 32, i1 false)
  ret void
}

; CHECK: define void @original_may_be_null(ptr noalias readonly %p) #2 {
; CHECK:   %copy = alloca [32 x i8], align 1
; CHECK:   call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %p, i64 32, i1 false)
; CHECK:   call void @read(ptr noundef nonnull %copy)
; CHECK:   ret void
; CHECK: }
define void @original_may_be_null(ptr noalias readonly %p) null_pointer_is_valid {
  %copy = alloca [32 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %p, i64 32, i1 false)
  call void @read(ptr nonnull noundef %copy)
  ret void
}

; CHECK: attributes #0 = { nounwind willreturn }
; CHECK: attributes #1 = { nounwind }
; CHECK: attributes #2 = { null_pointer_is_valid }
; CHECK: attributes #3 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
; CHECK: attributes #4 = { nocallback nofree nounwind willreturn memory(argmem: write) }
