//! The fields of each kind of debug node, in the order in which they print.

use super::dwarf::Names;
use crate::keyword::keywords;

keywords! {
    Field {
        Align "align", Allocated "allocated", Annotations "annotations", ApiNotes "apinotes", Arg "arg",
        Associated "associated", AtomGroup "atomGroup", AtomRank "atomRank", Attributes "attributes",
        BaseType "baseType", Bias "bias", BitStride "bitStride", Cc "cc", Checksum "checksum",
        ChecksumKind "checksumkind", Column "column", ConfigMacros "configMacros", ContainingType "containingType",
        CoroSuspendIdx "coroSuspendIdx", Count "count", DataLocation "dataLocation", DataSize "dataSize",
        DebugInfoForProfiling "debugInfoForProfiling", Declaration "declaration", Defaulted "defaulted",
        Denominator "denominator", Directory "directory", Discriminator "discriminator",
        DwarfAddressSpace "dwarfAddressSpace", DwoId "dwoId", Elements "elements", EmissionKind "emissionKind",
        Encoding "encoding", Entity "entity", EnumKind "enumKind", Enums "enums", ExportSymbols "exportSymbols",
        Expr "expr", ExtraData "extraData", Factor "factor", File "file", Filename "filename", Flags "flags",
        Getter "getter", Globals "globals", Header "header", Identifier "identifier", Imports "imports",
        IncludePath "includePath", InlinedAt "inlinedAt", IsArtificial "isArtificial", IsDecl "isDecl",
        IsDefinition "isDefinition", IsImplicitCode "isImplicitCode", IsLocal "isLocal", IsOptimized "isOptimized",
        IsUnsigned "isUnsigned", KeyInstructions "keyInstructions", Kind "kind", Language "language", Line "line",
        LinkageName "linkageName", LowerBound "lowerBound", Macros "macros", Name "name",
        NameTableKind "nameTableKind", Nodes "nodes", NumExtraInhabitants "num_extra_inhabitants",
        Numerator "numerator", Offset "offset", Producer "producer",
        PtrAuthAuthenticatesNullValues "ptrAuthAuthenticatesNullValues",
        PtrAuthExtraDiscriminator "ptrAuthExtraDiscriminator",
        PtrAuthIsAddressDiscriminated "ptrAuthIsAddressDiscriminated", PtrAuthIsaPointer "ptrAuthIsaPointer",
        PtrAuthKey "ptrAuthKey", RangesBaseAddress "rangesBaseAddress", Rank "rank", RetainedNodes "retainedNodes",
        RetainedTypes "retainedTypes", RuntimeLang "runtimeLang", RuntimeVersion "runtimeVersion", Scope "scope",
        ScopeLine "scopeLine", Sdk "sdk", Setter "setter", Size "size", Source "source",
        SourceLanguageName "sourceLanguageName", SourceLanguageVersion "sourceLanguageVersion", SpFlags "spFlags",
        Specification "specification", SplitDebugFilename "splitDebugFilename",
        SplitDebugInlining "splitDebugInlining", Stride "stride", StringLength "stringLength",
        StringLengthExpression "stringLengthExpression", StringLocationExpression "stringLocationExpression",
        Sysroot "sysroot", Tag "tag", TargetFuncName "targetFuncName", TemplateParams "templateParams",
        ThisAdjustment "thisAdjustment", ThrownTypes "thrownTypes", Type "type", Types "types", Unit "unit",
        UpperBound "upperBound", Value "value", Var "var", VirtualIndex "virtualIndex", VtableHolder "vtableHolder",
    }
}

/// What a field holds, and so how it is spelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldType {
    /// Any metadata, or null.
    Ref,
    /// A string; the empty one is null.
    Str,
    /// A string that may be present and empty.
    OptStr,
    Bool,
    /// A number of at most this many bits.
    Uint(u8),
    /// A 32-bit number that may be absent, stored plus one.
    OptUint,
    /// A 32-bit signed number, stored sign-extended.
    Sint,
    /// An integer constant of any width.
    BigInt,
    /// A plain number or a node.
    Size,
    /// An `i64` constant, which prints as a bare number, or a node.
    Bound,
    /// Like `Bound`, but a constant prints with its type.
    Constant,
    /// A node; an expression of one signed constant prints as a bare number.
    ExprBound,
    /// A number with a name.
    Enum(Names),
    /// A number with a name that may be absent, stored plus one.
    OptEnum(Names),
    /// A set of named bits.
    Bits(Names),
}

#[derive(Clone, Copy, Debug)]
pub struct FieldSpec {
    pub field: Field,
    pub ty: FieldType,
    /// Text must give the field.
    pub required: bool,
    /// The field prints even when it has its default value.
    pub always_shown: bool,
    /// The number that an omitted field stands for.
    pub default: u32,
}

impl FieldSpec {
    const fn new(field: Field, ty: FieldType) -> FieldSpec {
        FieldSpec { field, ty, required: false, always_shown: false, default: 0 }
    }

    const fn required(self) -> FieldSpec {
        FieldSpec { required: true, ..self }
    }

    const fn shown(self) -> FieldSpec {
        FieldSpec { always_shown: true, ..self }
    }

    const fn or(self, default: u32) -> FieldSpec {
        FieldSpec { default, ..self }
    }
}

macro_rules! schema {
    ($($kind:ident $text:literal {
        $($field:ident: $ty:ident $(($argument:expr))? $(.$modifier:ident($($value:expr)?))*),* $(,)?
    } [$($child:ident)*])*) => {
        keywords!(NodeKind { $($kind $text),* });

        const FIELDS: &[&[FieldSpec]] = {
            use Names::*;
            &[$(&[$(FieldSpec::new(Field::$field, FieldType::$ty $(($argument))?)$(.$modifier($($value)?))*),*]),*]
        };
        const NUMBERING_ORDER: &[&[Field]] = &[$(&[$(Field::$child),*]),*];
    };
}

// The brackets list the fields that can hold nodes, in the order in which those are numbered.
schema! {
    Tuple "" {} []
    Expression "DIExpression" {} []
    AssignId "DIAssignID" {} []
    Location "DILocation" {
        Line: Uint(32).shown(), Column: Uint(16), Scope: Ref.required().shown(), InlinedAt: Ref, IsImplicitCode: Bool,
        AtomGroup: Uint(64), AtomRank: Uint(8),
    } [Scope InlinedAt]
    Generic "GenericDINode" { Tag: Enum(Tags).required().shown(), Header: Str } []
    Subrange "DISubrange" { Count: Bound, LowerBound: Bound, UpperBound: Bound, Stride: Bound }
        [Count LowerBound UpperBound Stride]
    GenericSubrange "DIGenericSubrange" {
        Count: ExprBound, LowerBound: ExprBound, UpperBound: ExprBound, Stride: ExprBound,
    } [Count LowerBound UpperBound Stride]
    Enumerator "DIEnumerator" { Name: Str.required().shown(), Value: BigInt.required().shown(), IsUnsigned: Bool } []
    BasicType "DIBasicType" {
        Tag: Enum(Tags).or(0x24), Name: Str, Size: Size, Align: Uint(32), DataSize: Uint(32), Encoding: Enum(Encodings),
        NumExtraInhabitants: Uint(32), Flags: Bits(DebugFlags),
    } [Size]
    FixedPointType "DIFixedPointType" {
        Tag: Enum(Tags).or(0x24), Name: Str, Size: Size, Align: Uint(32), Encoding: Enum(Encodings),
        Flags: Bits(DebugFlags), Kind: Enum(FixedPointKinds).shown(), Factor: Sint, Numerator: BigInt,
        Denominator: BigInt,
    } [Size]
    StringType "DIStringType" {
        Tag: Enum(Tags).or(0x12), Name: Str, StringLength: Ref, StringLengthExpression: Ref,
        StringLocationExpression: Ref, Size: Size, Align: Uint(32), Encoding: Enum(Encodings),
    } [Size StringLength StringLengthExpression StringLocationExpression]
    DerivedType "DIDerivedType" {
        Tag: Enum(Tags).required().shown(), Name: Str, Scope: Ref, File: Ref, Line: Uint(32),
        BaseType: Ref.required().shown(), Size: Size, Align: Uint(32), Offset: Size, Flags: Bits(DebugFlags),
        ExtraData: Ref, DwarfAddressSpace: OptUint, Annotations: Ref, PtrAuthKey: Uint(3),
        PtrAuthIsAddressDiscriminated: Bool, PtrAuthExtraDiscriminator: Uint(16), PtrAuthIsaPointer: Bool,
        PtrAuthAuthenticatesNullValues: Bool,
    } [File Scope Size Offset BaseType ExtraData Annotations]
    SubrangeType "DISubrangeType" {
        Name: Str, Scope: Ref, File: Ref, Line: Uint(32), Size: Size, Align: Uint(32), Flags: Bits(DebugFlags),
        BaseType: Ref.shown(), LowerBound: Constant, UpperBound: Constant, Stride: Constant, Bias: Constant,
    } [File Scope Size BaseType LowerBound UpperBound Stride Bias]
    CompositeType "DICompositeType" {
        Tag: Enum(Tags).required().shown(), Name: Str, Scope: Ref, File: Ref, Line: Uint(32), BaseType: Ref, Size: Size,
        Align: Uint(32), Offset: Size, NumExtraInhabitants: Uint(32), Flags: Bits(DebugFlags), Elements: Ref,
        RuntimeLang: Enum(Languages), VtableHolder: Ref, TemplateParams: Ref, Identifier: Str, Discriminator: Ref,
        DataLocation: Ref, Associated: Ref, Allocated: Ref, Rank: Bound, Annotations: Ref, Specification: Ref,
        EnumKind: OptEnum(EnumKinds), BitStride: Constant,
    } [File Scope Size Offset BaseType Elements VtableHolder TemplateParams Discriminator DataLocation Associated
        Allocated Rank Annotations Specification BitStride]
    SubroutineType "DISubroutineType" {
        Flags: Bits(DebugFlags), Cc: Enum(Conventions), Types: Ref.required().shown(),
    } [Types]
    File "DIFile" {
        Filename: Str.required().shown(), Directory: Str.required().shown(), ChecksumKind: Enum(ChecksumKinds),
        Checksum: OptStr, Source: OptStr,
    } []
    CompileUnit "DICompileUnit" {
        Language: Enum(Languages), SourceLanguageName: Enum(LanguageNames), SourceLanguageVersion: Uint(32),
        File: Ref.required().shown(), Producer: Str, IsOptimized: Bool.shown(), Flags: Str,
        RuntimeVersion: Uint(32).shown(), SplitDebugFilename: Str, EmissionKind: Enum(EmissionKinds).shown(),
        Enums: Ref, RetainedTypes: Ref, Globals: Ref, Imports: Ref, Macros: Ref, DwoId: Uint(64),
        SplitDebugInlining: Bool.or(1), DebugInfoForProfiling: Bool, NameTableKind: Enum(NameTableKinds),
        RangesBaseAddress: Bool, Sysroot: Str, Sdk: Str,
    } [File Enums RetainedTypes Globals Imports Macros]
    Subprogram "DISubprogram" {
        Name: Str, LinkageName: Str, Scope: Ref.shown(), File: Ref, Line: Uint(32), Type: Ref, ScopeLine: Uint(32),
        ContainingType: Ref, VirtualIndex: Uint(32), ThisAdjustment: Sint, Flags: Bits(DebugFlags),
        SpFlags: Bits(SubprogramFlags).shown(), Unit: Ref, TemplateParams: Ref, Declaration: Ref, RetainedNodes: Ref,
        ThrownTypes: Ref, Annotations: Ref, TargetFuncName: Str, KeyInstructions: Bool,
    } [File Scope Type Unit Declaration RetainedNodes ContainingType TemplateParams ThrownTypes Annotations]
    LexicalBlock "DILexicalBlock" { Scope: Ref.required().shown(), File: Ref, Line: Uint(32), Column: Uint(16) }
        [File Scope]
    LexicalBlockFile "DILexicalBlockFile" {
        Scope: Ref.required().shown(), File: Ref, Discriminator: Uint(32).required().shown(),
    } [File Scope]
    Namespace "DINamespace" { Name: Str, Scope: Ref.required().shown(), ExportSymbols: Bool } [Scope]
    CommonBlock "DICommonBlock" {
        Scope: Ref.required().shown(), Declaration: Ref.shown(), Name: Str, File: Ref, Line: Uint(32),
    } [Scope Declaration File]
    Macro "DIMacro" { Type: Enum(MacroKinds).required().shown(), Line: Uint(32), Name: Str.required(), Value: Str } []
    MacroFile "DIMacroFile" { Type: Enum(MacroKinds).or(3), Line: Uint(32), File: Ref.required().shown(), Nodes: Ref }
        [File Nodes]
    Module "DIModule" {
        Scope: Ref.required().shown(), Name: Str.required(), ConfigMacros: Str, IncludePath: Str, ApiNotes: Str,
        File: Ref, Line: Uint(32), IsDecl: Bool,
    } [File Scope]
    TemplateTypeParameter "DITemplateTypeParameter" { Name: Str, Type: Ref.required().shown(), Defaulted: Bool } [Type]
    TemplateValueParameter "DITemplateValueParameter" {
        Tag: Enum(Tags).or(0x30), Name: Str, Type: Ref, Defaulted: Bool, Value: Ref.required().shown(),
    } [Type Value]
    GlobalVariable "DIGlobalVariable" {
        Name: Str, LinkageName: Str, Scope: Ref.shown(), File: Ref, Line: Uint(32), Type: Ref, IsLocal: Bool.shown(),
        IsDefinition: Bool.shown().or(1), Declaration: Ref, TemplateParams: Ref, Align: Uint(32), Annotations: Ref,
    } [Scope File Type Declaration TemplateParams Annotations]
    LocalVariable "DILocalVariable" {
        Name: Str, Arg: Uint(16), Scope: Ref.required().shown(), File: Ref, Line: Uint(32), Type: Ref,
        Flags: Bits(DebugFlags), Align: Uint(32), Annotations: Ref,
    } [Scope File Type Annotations]
    Label "DILabel" {
        Scope: Ref.required().shown(), Name: Str.required(), File: Ref.required(), Line: Uint(32).required().shown(),
        Column: Uint(16), IsArtificial: Bool, CoroSuspendIdx: OptUint,
    } [Scope File]
    GlobalVariableExpression "DIGlobalVariableExpression" { Var: Ref.required(), Expr: Ref.required() } [Var Expr]
    ObjCProperty "DIObjCProperty" {
        Name: Str, File: Ref, Line: Uint(32), Setter: Str, Getter: Str, Attributes: Uint(32), Type: Ref,
    } [File Type]
    ImportedEntity "DIImportedEntity" {
        Tag: Enum(Tags).required().shown(), Name: Str, Scope: Ref.required().shown(), Entity: Ref, File: Ref,
        Line: Uint(32), Elements: Ref,
    } [Scope Entity File Elements]
}

static POSITIONS: [[Option<u8>; Field::ALL.len()]; NodeKind::ALL.len()] = {
    let mut positions = [[None; Field::ALL.len()]; NodeKind::ALL.len()];
    let mut kind = 0;
    while kind < FIELDS.len() {
        let mut index = 0;
        while index < FIELDS[kind].len() {
            positions[kind][FIELDS[kind][index].field as usize] = Some(index as u8);
            index += 1;
        }
        kind += 1;
    }
    positions
};

impl NodeKind {
    #[inline]
    pub fn fields(self) -> &'static [FieldSpec] {
        FIELDS[self as usize]
    }

    /// Which operand holds the field.
    #[inline]
    pub fn position(self, field: Field) -> Option<usize> {
        POSITIONS[self as usize][field as usize].map(usize::from)
    }

    pub(super) fn numbering_order(self) -> &'static [Field] {
        NUMBERING_ORDER[self as usize]
    }

    pub fn is_type(self) -> bool {
        use NodeKind::*;
        matches!(
            self,
            BasicType | FixedPointType | StringType | DerivedType | SubrangeType | CompositeType | SubroutineType
        )
    }

    pub fn is_local_scope(self) -> bool {
        matches!(self, NodeKind::Subprogram | NodeKind::LexicalBlock | NodeKind::LexicalBlockFile)
    }

    pub fn is_scope(self) -> bool {
        use NodeKind::*;
        self.is_type() || self.is_local_scope() || matches!(self, File | CompileUnit | Namespace | CommonBlock | Module)
    }
}
