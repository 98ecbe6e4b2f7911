//! Which field of a debug node goes where in its record.

use hone_ir::{Field, NodeKind};

pub struct Layout {
    pub kind: NodeKind,
    pub code: u32,
    /// The version bits of the first field, whose lowest bit says `distinct`.
    pub version: u64,
    /// The bit of the first field that says that sizes and offsets are metadata; 0 if the node has none.
    pub sizes_are_metadata: u64,
    /// The other fields. `None` is a zero. Older producers leave some out at the end.
    pub fields: &'static [Option<Field>],
}

macro_rules! layouts {
    (@field _) => { None };
    (@field $field:ident) => { Some(Field::$field) };
    ($($kind:ident $code:literal $version:literal $sizes:literal [$($field:tt)*])*) => {
        #[inline]
        pub fn of_kind(kind: NodeKind) -> Option<&'static Layout> {
            match kind {
                $(NodeKind::$kind => Some(&Layout {
                    kind: NodeKind::$kind,
                    code: $code,
                    version: $version,
                    sizes_are_metadata: $sizes,
                    fields: &[$(layouts!(@field $field)),*],
                }),)*
                NodeKind::Tuple => None,
            }
        }

        #[inline]
        pub fn of_code(code: u32) -> Option<&'static Layout> {
            match code {
                $($code => of_kind(NodeKind::$kind),)*
                _ => None,
            }
        }
    };
}

// Readers and writers add what does not fit: wide integers, flags in the first field, and lists at the end.
layouts! {
    Location 7 0 0 [Line Column Scope InlinedAt IsImplicitCode AtomGroup AtomRank]
    Generic 12 0 0 [Tag _ Header]
    Subrange 13 4 0 [Count LowerBound UpperBound Stride]
    Enumerator 14 4 0 [_ Name]
    BasicType 15 0 2 [Tag Name Size Align Encoding Flags NumExtraInhabitants DataSize]
    File 16 0 0 [Filename Directory ChecksumKind Checksum Source]
    DerivedType 17 0 2 [Tag Name File Line Scope BaseType Size Align Offset Flags ExtraData DwarfAddressSpace Annotations]
    CompositeType 18 2 4 [Tag Name File Line Scope BaseType Size Align Offset Flags Elements RuntimeLang VtableHolder
        TemplateParams Identifier Discriminator DataLocation Associated Allocated Rank Annotations NumExtraInhabitants
        Specification EnumKind BitStride]
    SubroutineType 19 2 0 [Flags Types Cc]
    CompileUnit 20 0 0 [Language File Producer IsOptimized Flags RuntimeVersion SplitDebugFilename EmissionKind Enums
        RetainedTypes _ Globals Imports DwoId Macros SplitDebugInlining DebugInfoForProfiling NameTableKind
        RangesBaseAddress Sysroot Sdk SourceLanguageVersion]
    Subprogram 21 6 0 [Scope Name LinkageName File Line Type ScopeLine ContainingType SpFlags VirtualIndex Flags Unit
        TemplateParams Declaration RetainedNodes ThisAdjustment ThrownTypes Annotations TargetFuncName KeyInstructions]
    LexicalBlock 22 0 0 [Scope File Line Column]
    LexicalBlockFile 23 0 0 [Scope File Discriminator]
    Namespace 24 0 0 [Scope Name]
    TemplateTypeParameter 25 0 0 [Name Type Defaulted]
    TemplateValueParameter 26 0 0 [Tag Name Type Defaulted Value]
    GlobalVariable 27 4 0 [Scope Name LinkageName File Line Type IsLocal IsDefinition Declaration TemplateParams Align
        Annotations]
    LocalVariable 28 2 0 [Scope Name File Line Type Arg Flags Align Annotations]
    Expression 29 6 0 []
    ObjCProperty 30 0 0 [Name File Line Setter Getter Attributes Type]
    ImportedEntity 31 0 0 [Tag Scope Entity Line Name File Elements]
    Module 32 0 0 [File Scope Name ConfigMacros IncludePath ApiNotes Line IsDecl]
    Macro 33 0 0 [Type Line Name Value]
    MacroFile 34 0 0 [Type Line File Nodes]
    GlobalVariableExpression 37 0 0 [Var Expr]
    Label 40 0 0 [Scope Name File Line Column CoroSuspendIdx]
    StringType 41 0 2 [Tag Name StringLength StringLengthExpression StringLocationExpression Size Align Encoding]
    CommonBlock 44 0 0 [Scope Declaration Name File Line]
    GenericSubrange 45 0 0 [Count LowerBound UpperBound Stride]
    AssignId 47 0 0 []
    SubrangeType 48 0 2 [Name File Line Scope Size Align Flags BaseType LowerBound UpperBound Stride Bias]
    FixedPointType 49 0 2 [Tag Name Size Align Encoding Flags Kind Factor]
}

/// The field that the second bit of a record's first field holds.
pub fn flag_field(kind: NodeKind) -> Option<Field> {
    match kind {
        NodeKind::Enumerator => Some(Field::IsUnsigned),
        NodeKind::Namespace => Some(Field::ExportSymbols),
        NodeKind::Label => Some(Field::IsArtificial),
        _ => None,
    }
}

/// The fields that share the last number of a derived type, each with its lowest bit and its width.
pub const POINTER_AUTHENTICATION: [(Field, u32, u32); 5] = [
    (Field::PtrAuthKey, 0, 3),
    (Field::PtrAuthIsAddressDiscriminated, 4, 1),
    (Field::PtrAuthExtraDiscriminator, 5, 16),
    (Field::PtrAuthIsaPointer, 21, 1),
    (Field::PtrAuthAuthenticatesNullValues, 22, 1),
];

/// Marks a compile unit's language as a `sourceLanguageName`.
pub const VERSIONED_LANGUAGE: u64 = 1 << 63;
