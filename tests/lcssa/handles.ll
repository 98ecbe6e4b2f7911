; RUN: -passes=lcssa,gvn,licm,simplifycfg<sink-common-insts>

; A handle of DirectX passes through no phi.

@first = external global target("dx.RawBuffer", i8, 0, 0)
@second = external global target("dx.RawBuffer", i8, 0, 0)

declare i1 @more() memory(inaccessiblemem: readwrite)
declare target("dx.RawBuffer", i8, 0, 0) @llvm.dx.resource.handlefrombinding(i32, i32, i32, i32, ptr)
declare ptr @llvm.dx.resource.getpointer(target("dx.RawBuffer", i8, 0, 0), i32)

; CHECK: define ptr @leaves_loop() {
; CHECK: entry:
; CHECK:   br label %loop
; CHECK: loop:
; CHECK:   %i = phi i32 [ 0, %entry ], [ %next, %loop ]
; CHECK:   %handle = call target("dx.RawBuffer", i8, 0, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 0, i32 %i, ptr null)
; CHECK:   %next = add i32 %i, 1
; CHECK:   %again = call i1 @more()
; CHECK:   br i1 %again, label %loop, label %exit
; CHECK: exit:
; CHECK:   %data = call ptr @llvm.dx.resource.getpointer(target("dx.RawBuffer", i8, 0, 0) %handle, i32 0)
; CHECK:   ret ptr %data
; CHECK: }
define ptr @leaves_loop() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %handle = call target("dx.RawBuffer", i8, 0, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 0, i32 %i, ptr null)
  %next = add i32 %i, 1
  %again = call i1 @more()
  br i1 %again, label %loop, label %exit
exit:
  %data = call ptr @llvm.dx.resource.getpointer(target("dx.RawBuffer", i8, 0, 0) %handle, i32 0)
  ret ptr %data
}

; CHECK: define ptr @stored_on_one_way(i1 %c) {
; CHECK: entry:
; CHECK:   br i1 %c, label %change, label %join
; CHECK: change:
; CHECK:   %other = load target("dx.RawBuffer", i8, 0, 0), ptr @second, align 8
; CHECK:   store target("dx.RawBuffer", i8, 0, 0) %other, ptr @first, align 8
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %handle = load target("dx.RawBuffer", i8, 0, 0), ptr @first, align 8
; CHECK:   %data = call ptr @llvm.dx.resource.getpointer(target("dx.RawBuffer", i8, 0, 0) %handle, i32 0)
; CHECK:   ret ptr %data
; CHECK: }
define ptr @stored_on_one_way(i1 %c) {
entry:
  br i1 %c, label %change, label %join
change:
  %other = load target("dx.RawBuffer", i8, 0, 0), ptr @second
  store target("dx.RawBuffer", i8, 0, 0) %other, ptr @first
  br label %join
join:
  %handle = load target("dx.RawBuffer", i8, 0, 0), ptr @first
  %data = call ptr @llvm.dx.resource.getpointer(target("dx.RawBuffer", i8, 0, 0) %handle, i32 0)
  ret ptr %data
}

; CHECK: @first = external global target("dx.RawBuffer", i8, 0, 0)
; CHECK: @second = external global target("dx.RawBuffer", i8, 0, 0)
; CHECK: attributes #0 = { memory(inaccessiblemem: readwrite) }
