; RUN: -passes=scalarizer
; CHECK: define i32 @f(<2 x i32> %a) !dbg !3 {
; CHECK:   %a.i0 = extractelement <2 x i32> %a, i64 0
; CHECK:   %a.i1 = extractelement <2 x i32> %a, i64 1
; CHECK:   %v.i0 = mul i32 %a.i0, %a.i0, !dbg !6
; CHECK:   %v.i1 = mul i32 %a.i1, %a.i1, !dbg !6
; CHECK:     #dbg_value(i32 %v.i0, !7, !DIExpression(DW_OP_LLVM_fragment, 0, 32), !6)
; CHECK:     #dbg_value(i32 %v.i1, !7, !DIExpression(DW_OP_LLVM_fragment, 32, 32), !6)
; CHECK:   %r = add i32 %v.i0, %v.i1, !dbg !9
; CHECK:   ret i32 %r, !dbg !9
; CHECK: }
define i32 @f(<2 x i32> %a) !dbg !3 {
  %v = mul <2 x i32> %a, %a, !dbg !5
    #dbg_value(<2 x i32> %v, !4, !DIExpression(), !5)
  %x = extractelement <2 x i32> %v, i32 0, !dbg !6
  %y = extractelement <2 x i32> %v, i32 1, !dbg !6
  %r = add i32 %x, %y, !dbg !6
  ret i32 %r, !dbg !6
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
