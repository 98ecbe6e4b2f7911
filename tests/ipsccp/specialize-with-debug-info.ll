; RUN: -passes='ipsccp<func-spec>' -verify-each

define i8 @divides(i8 %x, i8 %by) noinline !dbg !3 {
    #dbg_value(i8 %by, !5, !DIExpression(), !6)
  %y = udiv i8 %x, %by, !dbg !7
  ret i8 %y, !dbg !6
}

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
