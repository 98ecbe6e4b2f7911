; RUN: -passes=simplifycfg<no-keep-loops>

; A loop node with nothing but locations exists only under -g, so it must not keep %latch.
declare i1 @c()
; CHECK: define void @f() !dbg !3 {
; CHECK: entry:
; CHECK:   br label %outer
; CHECK: outer:
; CHECK:   %a = call i1 @c()
; CHECK:   br i1 %a, label %inner, label %exit
; CHECK: inner:
; CHECK:   %b = call i1 @c()
; CHECK:   br i1 %b, label %more, label %outer
; CHECK: more:
; CHECK:   %d = call i1 @c()
; CHECK:   br i1 %d, label %inner, label %outer, !llvm.loop !6
; CHECK: exit:
; CHECK:   ret void
; CHECK: }
define void @f() !dbg !3 {
entry:
  br label %outer
outer:
  %a = call i1 @c()
  br i1 %a, label %inner, label %exit
inner:
  %b = call i1 @c()
  br i1 %b, label %more, label %latch
more:
  %d = call i1 @c()
  br i1 %d, label %inner, label %latch, !llvm.loop !7
latch:
  br label %outer, !llvm.loop !5
exit:
  ret void
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !4, unit: !0, spFlags: DISPFlagDefinition)
!4 = !DISubroutineType(types: !{})
!5 = distinct !{!5, !6, !6}
!6 = !DILocation(line: 1, scope: !3)
!7 = distinct !{!7, !{!"llvm.loop.mustprogress"}}

; CHECK: !llvm.dbg.cu = !{!0}
; CHECK: !llvm.module.flags = !{!2}
; CHECK: !0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug)
; CHECK: !1 = !DIFile(filename: "a.c", directory: "/")
; CHECK: !2 = !{i32 2, !"Debug Info Version", i32 3}
; CHECK: !3 = distinct !DISubprogram(name: "f", scope: null, file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
; CHECK: !4 = !DISubroutineType(types: !5)
; CHECK: !5 = !{}
; CHECK: !6 = distinct !{!6, !7}
; CHECK: !7 = !{!"llvm.loop.mustprogress"}
