; RUN: -passes=lower-atomic
; CHECK: define i64 @f(ptr %p) !dbg !3 {
; CHECK:   %old = load i64, ptr %p, align 8, !dbg !6
; CHECK:   %1 = add i64 %old, 1, !dbg !6
; CHECK:   store i64 %1, ptr %p, align 8, !dbg !6
; CHECK:     #dbg_value(i64 %old, !7, !DIExpression(), !6)
; CHECK:   ret i64 %old, !dbg !9
; CHECK: }
define i64 @f(ptr %p) !dbg !3 {
  %old = atomicrmw add ptr %p, i64 1 seq_cst, !dbg !5
    #dbg_value(i64 %old, !4, !DIExpression(), !5)
  fence seq_cst, !dbg !6
  ret i64 %old, !dbg !6
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, line: 1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "v", scope: !3, type: !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed))
!5 = !DILocation(line: 2, scope: !3)
!6 = !DILocation(line: 3, scope: !3)

; CHECK: !llvm.dbg.cu = !{!0}
; CHECK: !llvm.module.flags = !{!2}
; CHECK: !0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug)
; CHECK: !1 = !DIFile(filename: "f.c", directory: "/")
; CHECK: !2 = !{i32 2, !"Debug Info Version", i32 3}
; CHECK: !3 = distinct !DISubprogram(name: "f", scope: null, file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
; CHECK: !4 = !DISubroutineType(types: !5)
; CHECK: !5 = !{}
; CHECK: !6 = !DILocation(line: 2, scope: !3)
; CHECK: !7 = !DILocalVariable(name: "v", scope: !3, type: !8)
; CHECK: !8 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
; CHECK: !9 = !DILocation(line: 3, scope: !3)
