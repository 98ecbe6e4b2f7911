//! Input that LLVM reads but does not write.

use crate::*;

const MODULE: u64 = 8;
const METADATA: u64 = 15;
const BLOCK_INFO: u64 = 0;

#[derive(Clone, Copy)]
enum Operand {
    Literal(u64),
    Fixed(u64),
    Array,
    Blob,
}

/// The contents of a block whose entries start with four bits.
#[derive(Default)]
struct Bits(Vec<bool>);

impl Bits {
    fn fixed(mut self, value: u64, width: u64) -> Bits {
        self.0.extend((0..width).map(|bit| value >> bit & 1 == 1));
        self
    }

    fn vbr(self, value: u64, width: u64) -> Bits {
        let more = 1 << (width - 1);
        if value < more { self.fixed(value, width) } else { self.fixed(value | more, width).vbr(value / more, width) }
    }

    fn aligned(mut self) -> Bits {
        self.0.resize(self.0.len().next_multiple_of(32), false);
        self
    }

    fn text(self, text: &str) -> Bits {
        text.bytes().fold(self, |bits, byte| bits.fixed(byte.into(), 8))
    }

    fn record(self, code: u64, fields: &[u64]) -> Bits {
        let start = self.fixed(3, 4).vbr(code, 6).vbr(fields.len() as u64, 6);
        fields.iter().fold(start, |bits, &field| bits.vbr(field, 6))
    }

    fn abbreviation(self, operands: &[Operand]) -> Bits {
        let start = self.fixed(2, 4).vbr(operands.len() as u64, 5);
        operands.iter().fold(start, |bits, &operand| match operand {
            Operand::Literal(value) => bits.fixed(1, 1).vbr(value, 8),
            Operand::Fixed(width) => bits.fixed(0, 1).fixed(1, 3).vbr(width, 5),
            Operand::Array => bits.fixed(0, 1).fixed(3, 3),
            Operand::Blob => bits.fixed(0, 1).fixed(5, 3),
        })
    }

    /// What follows the entry's first bits.
    fn block_body(self, id: u64, inner: Bits) -> Bits {
        let inner = inner.fixed(0, 4).aligned();
        let mut bits = self.vbr(id, 8).vbr(4, 4).aligned().fixed(inner.0.len() as u64 / 32, 32);
        bits.0.extend(inner.0);
        bits
    }

    fn block(self, id: u64, inner: Bits) -> Bits {
        self.fixed(1, 4).block_body(id, inner)
    }
}

fn module(contents: impl FnOnce(Bits) -> Bits) -> Vec<u8> {
    let version = Bits::default().record(1, &[2]);
    let file = Bits::default().text("BC").fixed(0xdec0, 16).fixed(1, 2).block_body(MODULE, contents(version));
    file.0.chunks(8).map(|byte| byte.iter().rev().fold(0, |sum, &bit| sum << 1 | u8::from(bit))).collect()
}

#[track_caller]
fn reads_as_llvm_does(input: impl AsRef<[u8]>) -> String {
    let text = read(&input).unwrap().to_string();
    assert_same_text(&text, &opt_text(&input));
    text
}

#[test]
fn a_malformed_abbreviation_is_an_error_only_where_it_is_used() {
    use Operand::*;
    for odd in [&[Literal(16), Array, Fixed(0)][..], &[Literal(16), Array], &[Array, Fixed(8)], &[Blob]] {
        reads_as_llvm_does(module(|bits| bits.abbreviation(odd)));
        let error = read(module(|bits| bits.abbreviation(odd).fixed(4, 4).vbr(0, 6))).map(drop).unwrap_err();
        assert!(error.message().contains("malformed abbreviation"), "{error}");
    }
}

#[test]
fn standard_abbreviations_hold_only_for_later_blocks() {
    let name = [Operand::Literal(4), Operand::Array, Operand::Fixed(8)];
    let named_list = Bits::default().abbreviation(&name).fixed(4, 4).vbr(4, 6).text("list").record(10, &[]);
    let standard = Bits::default().record(1, &[METADATA]).abbreviation(&[Operand::Literal(3), Operand::Fixed(2)]);
    let text = reads_as_llvm_does(module(|bits| bits.block(METADATA, named_list).block(BLOCK_INFO, standard)));
    assert!(text.contains("!list = !{}"), "{text}");
}

#[test]
fn text_may_come_as_a_blob() {
    let source_name = [Operand::Literal(16), Operand::Blob];
    let input = module(|bits| bits.abbreviation(&source_name).fixed(4, 4).vbr(5, 6).aligned().text("a.zig").aligned());
    assert!(reads_as_llvm_does(input).contains("source_filename = \"a.zig\""));
}

#[test]
fn an_immediate_argument_may_be_an_expression() {
    let text = reads_as_llvm_does(
        "define void @f(ptr %p) {
           call void @llvm.prefetch.p0(ptr %p, i32 ptrtoint (ptr null to i32), i32 add (i32 1, i32 2), i32 1)
           ret void
         }",
    );
    assert!(text.contains("i32 0, i32 3, i32 1"), "{text}");
}

#[test]
fn a_vendors_intrinsic_is_left_for_llvm_to_upgrade() {
    let source = "declare float @llvm.amdgcn.ds.fmin.f32(ptr addrspace(3), float)
        define float @f(ptr addrspace(3) %p) {
          %old = call float @llvm.amdgcn.ds.fmin.f32(ptr addrspace(3) %p, float 1.0, i32 0, i32 0, i1 false)
          ret float %old
        }";
    assert_same_text(&opt_text(read(source).unwrap().to_string()), &opt_text(source));
}

#[test]
fn a_debug_value_with_an_offset_is_dropped() {
    let text = reads_as_llvm_does(
        r#"define void @f() !dbg !3 {
             call void @llvm.dbg.value(metadata i8 1, i64 0, metadata !4, metadata !DIExpression()), !dbg !5
             call void @llvm.dbg.value(metadata i8 2, i64 8, metadata !4, metadata !DIExpression()), !dbg !5
             ret void
           }
           declare void @llvm.dbg.value(metadata, i64, metadata, metadata)
           !llvm.module.flags = !{!0}
           !llvm.dbg.cu = !{!1}
           !0 = !{i32 2, !"Debug Info Version", i32 3}
           !1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2)
           !2 = !DIFile(filename: "f.c", directory: "")
           !3 = distinct !DISubprogram(name: "f", unit: !1, spFlags: DISPFlagDefinition)
           !4 = !DILocalVariable(name: "x", scope: !3)
           !5 = !DILocation(line: 1, scope: !3)"#,
    );
    assert_eq!(text.matches("#dbg_value").count(), 1);
}
