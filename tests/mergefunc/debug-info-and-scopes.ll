; RUN: -passes=mergefunc -verify-each

; Each has a scope of its own, and they are used alike.
; CHECK: define i8 @first(ptr %p) !dbg !3 {
; CHECK:   %slot = alloca i8, align 1
; CHECK:   store i8 1, ptr %slot, align 1, !alias.scope !6
; CHECK:   %a = load i8, ptr %p, align 1, !dbg !9, !noalias !6
; CHECK:   ret i8 %a
; CHECK: }
define i8 @first(ptr %p) !dbg !3 {
  %slot = alloca i8
  store i8 1, ptr %slot, !alias.scope !{!6}
  %a = load i8, ptr %p, !noalias !{!6}, !dbg !DILocation(line: 1, scope: !3)
  ret i8 %a
}

; CHECK: define i8 @second(ptr %0) !dbg !10 {
; CHECK:   %2 = tail call i8 @first(ptr %0), !dbg !11
; CHECK:   ret i8 %2, !dbg !11
; CHECK: }
define i8 @second(ptr %p) !dbg !4 {
  %slot = alloca i8
  store i8 1, ptr %slot, !alias.scope !{!7}
  %a = load i8, ptr %p, !noalias !{!7}, !dbg !DILocation(line: 2, scope: !4)
  ret i8 %a
}

; This one promises nothing of the two accesses.
; CHECK: define i8 @third(ptr %p) !dbg !12 {
; CHECK:   %slot = alloca i8, align 1
; CHECK:   store i8 1, ptr %slot, align 1, !alias.scope !6
; CHECK:   %a = load i8, ptr %p, align 1, !noalias !13
; CHECK:   ret i8 %a
; CHECK: }
define i8 @third(ptr %p) !dbg !8 {
  %slot = alloca i8
  store i8 1, ptr %slot, !alias.scope !{!6}
  %a = load i8, ptr %p, !noalias !{!7}
  ret i8 %a
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "first", file: !1, type: !9, spFlags: DISPFlagDefinition, unit: !0)
!4 = distinct !DISubprogram(name: "second", file: !1, type: !9, spFlags: DISPFlagDefinition, unit: !0)
!5 = distinct !{!5}
!6 = distinct !{!6, !5}
!7 = distinct !{!7, !5}
!8 = distinct !DISubprogram(name: "third", file: !1, type: !9, spFlags: DISPFlagDefinition, unit: !0)
!9 = !DISubroutineType(types: !{})

; CHECK: !llvm.dbg.cu = !{!0}
; CHECK: !llvm.module.flags = !{!2}
; CHECK: !0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug)
; CHECK: !1 = !DIFile(filename: "a.c", directory: "/")
; CHECK: !2 = !{i32 2, !"Debug Info Version", i32 3}
; CHECK: !3 = distinct !DISubprogram(name: "first", scope: null, file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
; CHECK: !4 = !DISubroutineType(types: !5)
; CHECK: !5 = !{}
; CHECK: !6 = !{!7}
; CHECK: !7 = distinct !{!7, !8}
; CHECK: !8 = distinct !{!8}
; CHECK: !9 = !DILocation(line: 1, scope: !3)
; CHECK: !10 = distinct !DISubprogram(name: "second", scope: null, file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
; CHECK: !11 = !DILocation(line: 0, scope: !10)
; CHECK: !12 = distinct !DISubprogram(name: "third", scope: null, file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
; CHECK: !13 = !{!14}
; CHECK: !14 = distinct !{!14, !8}
