//! What each kind of debug node may hold.

use hone_ir::Field::{self, *};
use hone_ir::{Context, FieldType, Md, Node, NodeKind as Kind, dwarf};

use crate::{Checked, fail, require};

const ARRAY_TAG: u64 = 0x01;
const POINTER_TAG: u64 = 0x0f;
const REFERENCE_TAG: u64 = 0x10;
const VARIANT_PART_TAG: u64 = 0x33;
const RVALUE_REFERENCE_TAG: u64 = 0x42;

const DEFINITION_FLAG: u64 = 8;
/// Pairs of flags that conflict. No method is for both lvalues and rvalues, and no type is passed both by value and by
/// reference.
const REFERENCE_QUALIFIERS: u64 = 0b11 << 13;
const PASSING_MODES: u64 = 0b11 << 22;

/// The hexadecimal digits of no checksum, and of MD5, SHA-1 and SHA-256.
const CHECKSUM_LENGTHS: [usize; 4] = [0, 32, 40, 64];

fn is_variable_or_expression(kind: Kind) -> bool {
    matches!(kind, Kind::LocalVariable | Kind::GlobalVariable | Kind::Expression)
}

/// Whether a field that is not null may hold `value`.
#[inline]
fn fits(ctx: &Context, owner: Kind, field: Field, ty: FieldType, value: Md) -> bool {
    let is = |wanted: fn(Kind) -> bool| ctx.node_kind(value).is_some_and(wanted);
    let list_of = |wanted: fn(Kind) -> bool| {
        is(|kind| kind == Kind::Tuple)
            && ctx.md_operands(value).iter().all(|&item| ctx.node_kind(item).is_some_and(wanted))
    };
    match (ty, owner, field) {
        (FieldType::Str | FieldType::OptStr, ..) => value.as_symbol().is_some(),
        (FieldType::Bound, Kind::Subrange, _) => ctx.md_as_int(value).is_some() || is(is_variable_or_expression),
        (FieldType::ExprBound, ..) => is(is_variable_or_expression),
        (FieldType::Ref, _, field) => match (owner, field) {
            (
                Kind::Location | Kind::LexicalBlock | Kind::LexicalBlockFile | Kind::LocalVariable | Kind::Label,
                Scope,
            ) => is(Kind::is_local_scope),
            (Kind::Module, _) => true,
            (_, Scope) => is(Kind::is_scope),
            (_, File) => is(|kind| kind == Kind::File),
            (_, InlinedAt) => is(|kind| kind == Kind::Location),
            (Kind::Subprogram, Type) => is(|kind| kind == Kind::SubroutineType),
            (_, Type | BaseType | ContainingType | VtableHolder) => is(Kind::is_type),
            (_, Unit) => is(|kind| kind == Kind::CompileUnit),
            (_, Var) => is(|kind| kind == Kind::GlobalVariable),
            (_, Expr) => is(|kind| kind == Kind::Expression),
            (Kind::Subprogram, Declaration) => {
                is(|kind| kind == Kind::Subprogram) && ctx.number_of(ctx.field(value, SpFlags)) & DEFINITION_FLAG == 0
            }
            (Kind::GlobalVariable, Declaration) => is(|kind| kind == Kind::DerivedType),
            (Kind::CompositeType, Elements) => {
                is(|kind| kind == Kind::Tuple) && !ctx.md_operands(value).contains(&Md::NULL)
            }
            (Kind::CompositeType | Kind::Subprogram, TemplateParams) => {
                list_of(|kind| matches!(kind, Kind::TemplateTypeParameter | Kind::TemplateValueParameter))
            }
            (_, Types) => {
                let is_type_or_void = |&item: &Md| item.is_null() || ctx.node_kind(item).is_some_and(Kind::is_type);
                is(|kind| kind == Kind::Tuple) && ctx.md_operands(value).iter().all(is_type_or_void)
            }
            (_, Enums) => list_of(|kind| kind == Kind::CompositeType),
            (_, RetainedTypes) => list_of(|kind| kind.is_type() || kind == Kind::Subprogram),
            (_, ThrownTypes) => list_of(Kind::is_type),
            (_, Globals) => list_of(|kind| kind == Kind::GlobalVariableExpression),
            (_, Imports) => list_of(|kind| kind == Kind::ImportedEntity),
            (_, Macros | Nodes) => list_of(|kind| matches!(kind, Kind::Macro | Kind::MacroFile)),
            (_, RetainedNodes) => list_of(|kind| {
                kind.is_type() || matches!(kind, Kind::LocalVariable | Kind::Label | Kind::ImportedEntity)
            }),
            _ => true,
        },
        _ => true,
    }
}

pub fn check(ctx: &Context, md: Md, node: &Node) -> Checked {
    for (spec, &value) in node.kind.fields().iter().zip(node.operands.iter()) {
        if !value.is_null() && !fits(ctx, node.kind, spec.field, spec.ty, value) {
            return fail(format!("the field '{}' cannot hold this", spec.field.name()));
        }
    }
    let has = |field| !node.get(field).is_null();
    let number = |field| ctx.number_of(node.get(field));
    let has_both = |flags: u64| node.kind != Kind::CompileUnit && number(Flags) & flags == flags;
    require(!has_both(REFERENCE_QUALIFIERS) && !has_both(PASSING_MODES), "the flags conflict")?;
    let (holds, rule) = match node.kind {
        Kind::Location | Kind::LexicalBlock | Kind::LexicalBlockFile | Kind::LocalVariable | Kind::Label => {
            let scope = node.get(Scope);
            let is_declaration = ctx.node_kind(scope) == Some(Kind::Subprogram)
                && ctx.number_of(ctx.field(scope, SpFlags)) & DEFINITION_FLAG == 0;
            (
                has(Scope) && (!is_declaration || matches!(node.kind, Kind::LocalVariable | Kind::Label)),
                "this needs a scope in a defined subprogram",
            )
        }
        Kind::Expression => (dwarf::is_valid_expression(&ctx.expression_elements(md)), "the expression is invalid"),
        Kind::Subrange => (!(has(Count) && has(UpperBound)), "a subrange has a count or an upper bound, not both"),
        Kind::GenericSubrange => (
            has(Count) != has(UpperBound) && has(LowerBound) && has(Stride),
            "this needs a lower bound, a stride, and a count or an upper bound",
        ),
        Kind::DerivedType => (
            !has(DwarfAddressSpace) || matches!(number(Tag), POINTER_TAG | REFERENCE_TAG | RVALUE_REFERENCE_TAG),
            "only a pointer or reference has an address space",
        ),
        Kind::CompositeType => {
            require(number(Tag) == VARIANT_PART_TAG || !has(Discriminator), "only a variant part has a discriminator")?;
            let fits = if number(Tag) == ARRAY_TAG {
                has(BaseType)
            } else {
                ![DataLocation, Associated, Allocated, Rank].into_iter().any(has)
            };
            (fits, "an array needs a base type, and only an array has a data location, association, allocation or rank")
        }
        Kind::Subprogram if number(SpFlags) & DEFINITION_FLAG != 0 => {
            (node.distinct && has(Unit), "a subprogram definition must be distinct and have a unit")
        }
        Kind::Subprogram => (!has(Unit) && !has(Declaration), "a subprogram declaration has no unit or declaration"),
        Kind::CompileUnit => (
            node.distinct && !ctx.field(node.get(File), Filename).is_null(),
            "a compile unit must be distinct and have a file with a name",
        ),
        Kind::GlobalVariable => (has(Type) || !has(IsDefinition), "a global variable's definition needs a type"),
        Kind::GlobalVariableExpression => (has(Var), "the variable is missing"),
        Kind::AssignId => (node.distinct, "a DIAssignID must be distinct"),
        Kind::File => {
            let checksum = ctx.md_as_bytes(node.get(Checksum)).unwrap_or_default();
            let fits = CHECKSUM_LENGTHS.get(number(ChecksumKind) as usize) == Some(&checksum.len())
                && checksum.iter().all(u8::is_ascii_hexdigit);
            (fits, "the checksum does not fit its kind")
        }
        _ => return Ok(()),
    };
    require(holds, rule)
}
