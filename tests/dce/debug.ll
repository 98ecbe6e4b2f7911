; RUN: -passes=dce

; CHECK: define void @values_are_restated(i32 %x, i64 %y, ptr %p) !dbg !3 {
; CHECK:     #dbg_value(i32 %x, !4, !DIExpression(DW_OP_LLVM_convert, 32, DW_ATE_signed, DW_OP_LLVM_convert, 64, DW_ATE_signed, DW_OP_constu, 5, DW_OP_minus, DW_OP_stack_value), !6)
; CHECK:     #dbg_value(!DIArgList(i64 %y, i32 %x), !4, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_LLVM_convert, 32, DW_ATE_signed, DW_OP_LLVM_convert, 64, DW_ATE_signed, DW_OP_mul, DW_OP_stack_value), !6)
; CHECK:     #dbg_declare(ptr %p, !4, !DIExpression(DW_OP_plus_uconst, 24), !6)
; CHECK:     #dbg_value(i64 poison, !4, !DIExpression(), !6)
; CHECK:   ret void
; CHECK: }
define void @values_are_restated(i32 %x, i64 %y, ptr %p) !dbg !3 {
  %wide = sext i32 %x to i64
  %less = sub i64 %wide, 5
  #dbg_value(i64 %less, !6, !DIExpression(), !5)
  %product = mul i64 %y, %wide
  #dbg_value(i64 %product, !6, !DIExpression(), !5)
  %field = getelementptr i8, ptr %p, i64 24
  #dbg_declare(ptr %field, !6, !DIExpression(), !5)
  %lost = load i64, ptr %p
  #dbg_value(i64 %lost, !6, !DIExpression(), !5)
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", scope: !1, file: !1, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!5 = !DILocation(line: 7, scope: !3)
!6 = !DILocalVariable(name: "v", scope: !3, file: !1, type: !4)

; CHECK: !llvm.dbg.cu = !{!0}
; CHECK: !llvm.module.flags = !{!2}
; CHECK: !0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug)
; CHECK: !1 = !DIFile(filename: "a.c", directory: "")
; CHECK: !2 = !{i32 2, !"Debug Info Version", i32 3}
; CHECK: !3 = distinct !DISubprogram(name: "f", scope: !1, file: !1, spFlags: DISPFlagDefinition, unit: !0)
; CHECK: !4 = !DILocalVariable(name: "v", scope: !3, file: !1, type: !5)
; CHECK: !5 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
; CHECK: !6 = !DILocation(line: 7, scope: !3)
