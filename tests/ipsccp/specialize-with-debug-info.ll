; RUN: -passes='ipsccp<func-spec>' -verify-each

; CHECK: define i8 @divides(i8 %x, i8 %by) #0 !dbg !3 {
; CHECK:     #dbg_value(i8 %by, !7, !DIExpression(), !8)
; CHECK:   %y = udiv i8 %x, %by, !dbg !9
; CHECK:   ret i8 %y, !dbg !8
; CHECK: }
define i8 @divides(i8 %x, i8 %by) noinline !dbg !3 {
    #dbg_value(i8 %by, !5, !DIExpression(), !6)
  %y = udiv i8 %x, %by, !dbg !7
  ret i8 %y, !dbg !6
}

; CHECK: define i8 @calls(i8 %x) {
; CHECK:   %y = call i8 @divides.specialized(i8 %x, i8 3)
; CHECK:   ret i8 %y
; CHECK: }
define i8 @calls(i8 %x) {
  %y = call i8 @divides(i8 %x, i8 3)
  ret i8 %y
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "divides", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !{!5})
!4 = distinct !DILexicalBlock(scope: !3, file: !1, line: 2)
!5 = !DILocalVariable(name: "by", arg: 2, scope: !3)
!6 = !DILocation(line: 1, scope: !3)
!7 = !DILocation(line: 9, scope: !8, inlinedAt: !9)
!8 = distinct !DISubprogram(name: "inlined", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!9 = distinct !DILocation(line: 3, scope: !4)

; CHECK: define internal i8 @divides.specialized(i8 %x, i8 %by) unnamed_addr #0 !dbg !13 {
; CHECK:     #dbg_value(i8 3, !14, !DIExpression(), !15)
; CHECK:   %y = udiv i8 %x, 3, !dbg !16
; CHECK:   ret i8 %y, !dbg !15
; CHECK: }
; CHECK: attributes #0 = { noinline }
; CHECK: !llvm.dbg.cu = !{!0}
; CHECK: !llvm.module.flags = !{!2}
; CHECK: !0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug)
; CHECK: !1 = !DIFile(filename: "a.c", directory: "/")
; CHECK: !2 = !{i32 2, !"Debug Info Version", i32 3}
; CHECK: !3 = distinct !DISubprogram(name: "divides", scope: null, file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !6)
; CHECK: !4 = !DISubroutineType(types: !5)
; CHECK: !5 = !{}
; CHECK: !6 = !{!7}
; CHECK: !7 = !DILocalVariable(name: "by", arg: 2, scope: !3)
; CHECK: !8 = !DILocation(line: 1, scope: !3)
; CHECK: !9 = !DILocation(line: 9, scope: !10, inlinedAt: !11)
; CHECK: !10 = distinct !DISubprogram(name: "inlined", scope: null, file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
; CHECK: !11 = distinct !DILocation(line: 3, scope: !12)
; CHECK: !12 = distinct !DILexicalBlock(scope: !3, file: !1, line: 2)
; CHECK: !13 = distinct !DISubprogram(name: "divides", scope: null, file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
; CHECK: !14 = !DILocalVariable(name: "by", arg: 2, scope: !13)
; CHECK: !15 = !DILocation(line: 1, scope: !13)
; CHECK: !16 = !DILocation(line: 9, scope: !10, inlinedAt: !17)
; CHECK: !17 = distinct !DILocation(line: 3, scope: !18)
; CHECK: !18 = distinct !DILexicalBlock(scope: !13, file: !1, line: 2)
