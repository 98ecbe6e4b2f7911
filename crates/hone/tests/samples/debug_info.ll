; Every kind of debug node and record.
target triple = "x86_64-unknown-linux-gnu"

@global = global i32 0, !dbg !20

define i32 @f(i32 %a, i32 %b) !dbg !10 {
  %slot = alloca i32, !DIAssignID !15
    #dbg_assign(i32 poison, !12, !DIExpression(), !15, ptr %slot, !DIExpression(), !14)
    #dbg_declare(ptr %slot, !12, !DIExpression(DW_OP_LLVM_fragment, 0, 16), !14)
    #dbg_value(i32 %sum, !12, !DIExpression(), !14)
  %sum = add i32 %a, %b, !dbg !14
    #dbg_value(!DIArgList(i32 %a, i32 7), !12, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_LLVM_convert, 32, DW_ATE_signed, DW_OP_stack_value), !14)
    #dbg_value(i32 %sum, !12, !DIExpression(), !14)
    #dbg_value(!{}, !12, !DIExpression(), !14)
    #dbg_label(!13, !14)
  ret i32 %sum, !dbg !DILocation(line: 0, scope: !16, inlinedAt: !14, isImplicitCode: true, atomGroup: 2, atomRank: 1)
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!others = !{!30, !31, !32, !33, !34, !35, !36, !37, !38}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, producer: "test", isOptimized: true, runtimeVersion: 2, emissionKind: FullDebug, enums: !{!6}, globals: !{!20}, imports: !{!22}, macros: !{!23}, dwoId: 18446744073709551615, splitDebugInlining: false, nameTableKind: None, sdk: "kit")
!1 = !DIFile(filename: "f.c", directory: "/src", checksumkind: CSK_MD5, checksum: "000102030405060708090a0b0c0d0e0f", source: "int f;")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!4 = !DICompositeType(tag: DW_TAG_structure_type, name: "list", file: !1, line: 1, size: 64, flags: DIFlagPublic | DIFlagTypePassByValue, elements: !{!5}, templateParams: !{!DITemplateTypeParameter(name: "T", type: !3), !DITemplateValueParameter(name: "N", type: !3, defaulted: true, value: i32 4)})
!5 = !DIDerivedType(tag: DW_TAG_member, name: "next", scope: !4, baseType: !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !4, size: 64, dwarfAddressSpace: 0), size: 64, offset: 5000000000)
!6 = !DICompositeType(tag: DW_TAG_enumeration_type, baseType: !3, elements: !{!DIEnumerator(name: "low", value: -1), !DIEnumerator(name: "high", value: 340282366920938463463374607431768211455, isUnsigned: true)}, enumKind: DW_APPLE_ENUM_KIND_Closed)
!10 = distinct !DISubprogram(name: "f", linkageName: "_f", scope: !1, file: !1, line: 3, type: !11, scopeLine: 4, thisAdjustment: -8, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !{!12}, keyInstructions: true)
!11 = !DISubroutineType(cc: DW_CC_nocall, types: !{null, !4})
!12 = !DILocalVariable(name: "a", arg: 1, scope: !10, file: !1, line: 3, type: !3, align: 32)
!13 = !DILabel(scope: !10, name: "out", file: !1, line: 9, column: 2, isArtificial: true, coroSuspendIdx: 0)
!14 = !DILocation(line: 5, column: 7, scope: !10)
!15 = distinct !DIAssignID()
!16 = !DILexicalBlockFile(scope: !17, file: !1, discriminator: 2)
!17 = distinct !DILexicalBlock(scope: !10, file: !1, line: 6, column: 1)
!20 = !DIGlobalVariableExpression(var: !21, expr: !DIExpression())
!21 = distinct !DIGlobalVariable(name: "global", scope: !DINamespace(name: "space", scope: null, exportSymbols: true), file: !1, line: 2, type: !3, isLocal: false, isDefinition: true)
!22 = !DIImportedEntity(tag: DW_TAG_imported_module, scope: !0, entity: !DIModule(scope: null, name: "m", configMacros: "-DX", includePath: "/include", isDecl: true), file: !1, line: 1)
!23 = !DIMacroFile(line: 1, file: !1, nodes: !{!DIMacro(type: DW_MACINFO_define, line: 2, name: "X", value: "1")})
!30 = !DICompositeType(tag: DW_TAG_array_type, baseType: !3, size: !DIExpression(DW_OP_constu, 8), offset: 8, elements: !{!DISubrange(count: 0, lowerBound: -1), !DIGenericSubrange(count: !12, lowerBound: 1, stride: -2)}, rank: 2, bitStride: i32 7)
!31 = !DIStringType(name: "text", stringLength: !12, size: 8)
!32 = !DIFixedPointType(name: "ratio", size: 32, encoding: DW_ATE_unsigned_fixed, kind: Rational, numerator: 3, denominator: 7)
!33 = !DISubrangeType(name: "small", size: 8, baseType: !3, lowerBound: i64 -7, upperBound: i64 23)
!34 = !DICommonBlock(scope: !10, declaration: !21, name: "block", file: !1, line: 8)
!35 = !DIObjCProperty(name: "property", file: !1, line: 1, setter: "same", getter: "same", attributes: 7, type: !3)
!36 = !GenericDINode(tag: DW_TAG_entry_point, header: "header", operands: {!3, null})
!37 = !DIDerivedType(tag: DW_TAG_LLVM_ptrauth_type, baseType: !3, ptrAuthKey: 2, ptrAuthIsAddressDiscriminated: true, ptrAuthExtraDiscriminator: 1234)
!38 = !DIFixedPointType(name: "binary", size: 16, encoding: DW_ATE_unsigned_fixed, kind: Binary, factor: -4)
