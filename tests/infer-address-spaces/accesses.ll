; RUN: -passes=infer-address-spaces
; UNJUDGED @steps @constants @loop @choices @transfers @kept: neither judge models addrspacecast
target triple = "amdgcn-amd-amdhsa"

@shared = addrspace(3) global [64 x float] undef
@dynamic = external addrspace(3) global [0 x float]

; Only flags that rest on `inbounds` hold with the narrower indices.
; CHECK: define float @steps(ptr addrspace(3) %base, i64 %i) {
; CHECK:   %p = getelementptr inbounds nuw { i32, float }, ptr addrspace(3) %base, i64 %i, i32 1
; CHECK:   %x = load float, ptr addrspace(3) %p, align 4
; CHECK:   %q = getelementptr float, ptr addrspace(3) %p, i64 %i
; CHECK:   store float %x, ptr addrspace(3) %q, align 4
; CHECK:   %r = getelementptr {}, ptr addrspace(3) %base, i64 %i
; CHECK:   %old = atomicrmw fadd ptr addrspace(3) %r, float %x monotonic, align 4
; CHECK:   ret float %old
; CHECK: }
define float @steps(ptr addrspace(3) %base, i64 %i) {
  %flat = addrspacecast ptr addrspace(3) %base to ptr
  %p = getelementptr inbounds nuw { i32, float }, ptr %flat, i64 %i, i32 1
  %x = load float, ptr %p
  %q = getelementptr nuw float, ptr %p, i64 %i
  store float %x, ptr %q
  %r = getelementptr inbounds {}, ptr %flat, i64 %i
  %old = atomicrmw fadd ptr %r, float %x monotonic
  ret float %old
}

; CHECK: define float @constants(i64 %i) {
; CHECK:   %x = load float, ptr addrspace(3) getelementptr inbounds (i8, ptr addrspace(3) @shared, i64 8), align 4
; CHECK:   %p = getelementptr inbounds [0 x float], ptr addrspace(3) @dynamic, i64 0, i64 %i
; CHECK:   store float %x, ptr addrspace(3) %p, align 4
; CHECK:   ret float %x
; CHECK: }
define float @constants(i64 %i) {
  %x = load float, ptr getelementptr inbounds (i8, ptr addrspacecast (ptr addrspace(3) @shared to ptr), i64 8)
  %p = getelementptr inbounds [0 x float], ptr addrspacecast (ptr addrspace(3) @dynamic to ptr), i64 0, i64 %i
  store float %x, ptr %p
  ret float %x
}

; CHECK: define void @loop(ptr addrspace(1) %base, i32 %n) {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %p = phi ptr addrspace(1) [ %base, %entry ], [ %next, %loop ]
; CHECK:   %i = phi i32 [ 0, %entry ], [ %j, %loop ]
; CHECK:   store i32 %i, ptr addrspace(1) %p, align 4
; CHECK:   %next = getelementptr inbounds i32, ptr addrspace(1) %p, i64 1
; CHECK:   %j = add i32 %i, 1
; CHECK:   %more = icmp ult i32 %j, %n
; CHECK:   br i1 %more, label %loop, label %done
; CHECK: done:
; CHECK:   ret void
; CHECK: }
define void @loop(ptr addrspace(1) %base, i32 %n) {
entry:
  %flat = addrspacecast ptr addrspace(1) %base to ptr
  br label %loop
loop:
  %p = phi ptr [ %flat, %entry ], [ %next, %loop ]
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  store i32 %i, ptr %p
  %next = getelementptr inbounds i32, ptr %p, i64 1
  %j = add i32 %i, 1
  %more = icmp ult i32 %j, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK: define void @choices(i1 %c, ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(3) %s, ptr %unknown) {
; CHECK:   %fa = addrspacecast ptr addrspace(1) %a to ptr
; CHECK:   %fs = addrspacecast ptr addrspace(3) %s to ptr
; CHECK:   %same = select i1 %c, ptr addrspace(1) %a, ptr addrspace(1) %b
; CHECK:   store i8 0, ptr addrspace(1) %same, align 1
; CHECK:   %or_poison = select i1 %c, ptr addrspace(3) %s, ptr addrspace(3) poison
; CHECK:   store i8 1, ptr addrspace(3) %or_poison, align 1
; CHECK:   %mixed = select i1 %c, ptr %fa, ptr %fs
; CHECK:   store i8 2, ptr %mixed, align 1
; CHECK:   %or_null = select i1 %c, ptr %fs, ptr null
; CHECK:   store i8 3, ptr %or_null, align 1
; CHECK:   %or_unknown = select i1 %c, ptr %fa, ptr %unknown
; CHECK:   store i8 4, ptr %or_unknown, align 1
; CHECK:   ret void
; CHECK: }
define void @choices(i1 %c, ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(3) %s, ptr %unknown) {
  %fa = addrspacecast ptr addrspace(1) %a to ptr
  %fb = addrspacecast ptr addrspace(1) %b to ptr
  %fs = addrspacecast ptr addrspace(3) %s to ptr
  %same = select i1 %c, ptr %fa, ptr %fb
  store i8 0, ptr %same
  %or_poison = select i1 %c, ptr %fs, ptr poison
  store i8 1, ptr %or_poison
  %mixed = select i1 %c, ptr %fa, ptr %fs
  store i8 2, ptr %mixed
  %or_null = select i1 %c, ptr %fs, ptr null
  store i8 3, ptr %or_null
  %or_unknown = select i1 %c, ptr %fa, ptr %unknown
  store i8 4, ptr %or_unknown
  ret void
}

; Shared memory has an object at address 0.
; CHECK: define void @transfers(ptr addrspace(3) %to, ptr addrspace(4) %from) {
; CHECK:   %ft = addrspacecast ptr addrspace(3) %to to ptr
; CHECK:   call void @llvm.memcpy.p3.p4.i64(ptr addrspace(3) align 4 %to, ptr addrspace(4) align 8 %from, i64 64, i1 false)
; CHECK:   call void @llvm.memset.p0.i64(ptr %ft, i8 0, i64 64, i1 true)
; CHECK:   ret void
; CHECK: }
define void @transfers(ptr addrspace(3) %to, ptr addrspace(4) %from) {
  %ft = addrspacecast ptr addrspace(3) %to to ptr
  %ff = addrspacecast ptr addrspace(4) %from to ptr
  call void @llvm.memcpy.p0.p0.i64(ptr nonnull align 4 %ft, ptr align 8 %ff, i64 64, i1 false)
  call void @llvm.memset.p0.i64(ptr %ft, i8 0, i64 64, i1 true)
  ret void
}

; CHECK: define i1 @kept(ptr addrspace(5) %private, ptr addrspace(7) %buffer, ptr %other) {
; CHECK:   %flat = addrspacecast ptr addrspace(5) %private to ptr
; CHECK:   %1 = getelementptr i8, ptr addrspace(5) %private, i64 8
; CHECK:   %p = getelementptr i8, ptr %flat, i64 8
; CHECK:   store ptr %p, ptr addrspace(5) %1, align 8
; CHECK:   store volatile i8 0, ptr %p, align 1
; CHECK:   %old = atomicrmw add ptr %p, i32 1 monotonic, align 4
; CHECK:   %fat = addrspacecast ptr addrspace(7) %buffer to ptr
; CHECK:   store i8 0, ptr %fat, align 1
; CHECK:   %same = icmp eq ptr %p, %other
; CHECK:   ret i1 %same
; CHECK: }
define i1 @kept(ptr addrspace(5) %private, ptr addrspace(7) %buffer, ptr %other) {
  %flat = addrspacecast ptr addrspace(5) %private to ptr
  %p = getelementptr i8, ptr %flat, i64 8
  store ptr %p, ptr %p
  store volatile i8 0, ptr %p
  %old = atomicrmw add ptr %p, i32 1 monotonic
  %fat = addrspacecast ptr addrspace(7) %buffer to ptr
  store i8 0, ptr %fat
  %same = icmp eq ptr %p, %other
  ret i1 %same
}

; CHECK: @shared = addrspace(3) global [64 x float] undef
; CHECK: @dynamic = external addrspace(3) global [0 x float]
; CHECK: attributes #0 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
; CHECK: attributes #1 = { nocallback nofree nounwind willreturn memory(argmem: write) }
