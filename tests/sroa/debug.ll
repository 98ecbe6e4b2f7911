; RUN: -passes=sroa

target datalayout = "e-p:64:64-i64:64-n8:16:32:64"


; CHECK: define i32 @fragments(i32 %x, i1 %c) !dbg !3 {
; CHECK: entry:
; CHECK:     #dbg_value(i32 %x, !4, !DIExpression(DW_OP_LLVM_fragment, 0, 32), !6)
; CHECK:     #dbg_value(i32 1, !4, !DIExpression(DW_OP_LLVM_fragment, 32, 32), !6)
; CHECK:   br i1 %c, label %side, label %join
; CHECK: side:
; CHECK:     #dbg_value(i32 2, !4, !DIExpression(DW_OP_LLVM_fragment, 32, 32), !6)
; CHECK:   br label %join
; CHECK: join:
; CHECK:   %a.4.phi = phi i32 [ 1, %entry ], [ 2, %side ]
; CHECK:     #dbg_value(i32 %a.4.phi, !4, !DIExpression(DW_OP_LLVM_fragment, 32, 32), !6)
; CHECK:   %r = add i32 %x, %a.4.phi
; CHECK:   ret i32 %r
; CHECK: }
define i32 @fragments(i32 %x, i1 %c) !dbg !3 {
entry:
  %a = alloca [2 x i32]
  #dbg_declare(ptr %a, !6, !DIExpression(), !5)
  %second = getelementptr i32, ptr %a, i64 1
  store i32 %x, ptr %a
  store i32 1, ptr %second
  br i1 %c, label %side, label %join
side:
  store i32 2, ptr %second
  br label %join
join:
  %low = load i32, ptr %a
  %high = load i32, ptr %second
  %r = add i32 %low, %high
  ret i32 %r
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
; CHECK: !6 = !DILocation(line: 0, scope: !3)
