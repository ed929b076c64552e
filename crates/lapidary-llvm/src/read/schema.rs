//! The fields that each kind of specialized metadata node has.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

/// Each kind and its fields. A field may start with `*` if it is required, and then with what it
/// holds: `$` a string, `#` a number, `!` metadata, `?` a number or metadata; otherwise a word.
const SCHEMA: &str = "
    DIAssignID;
    DIBasicType tag $name ?size #align #dataSize encoding #num_extra_inhabitants flags;
    DICommonBlock *!scope !declaration $name !file #line;
    DICompileUnit language sourceLanguageName #sourceLanguageVersion *!file $producer
        isOptimized $flags #runtimeVersion $splitDebugFilename emissionKind !enums
        !retainedTypes !globals !imports !macros #dwoId splitDebugInlining debugInfoForProfiling
        nameTableKind rangesBaseAddress $sysroot $sdk;
    DICompositeType *tag $name !scope !file #line !baseType ?size #align ?offset flags !elements
        runtimeLang enumKind !vtableHolder !templateParams $identifier !discriminator
        !dataLocation !associated !allocated ?rank !annotations #num_extra_inhabitants
        !specification !bitStride;
    DIDerivedType *tag $name !scope !file #line *!baseType ?size #align ?offset flags !extraData
        #dwarfAddressSpace !annotations #ptrAuthKey ptrAuthIsAddressDiscriminated
        #ptrAuthExtraDiscriminator ptrAuthIsaPointer ptrAuthAuthenticatesNullValues;
    DIEnumerator *$name *value isUnsigned;
    DIFile *$filename *$directory checksumkind $checksum $source;
    DIFixedPointType tag $name ?size #align encoding flags kind factor numerator denominator;
    DIGenericSubrange ?count ?lowerBound ?upperBound ?stride;
    DIGlobalVariable $name $linkageName !scope !file #line !type isLocal isDefinition
        !templateParams !declaration #align !annotations;
    DIGlobalVariableExpression *!var *!expr;
    DIImportedEntity *tag *!scope !entity !file #line $name !elements;
    DILabel *!scope *$name *!file *#line #column isArtificial #coroSuspendIdx;
    DILexicalBlock *!scope !file #line #column;
    DILexicalBlockFile *!scope !file *#discriminator;
    DILocalVariable $name #arg *!scope !file #line !type flags #align !annotations;
    DIMacro *type #line *$name $value;
    DIMacroFile type #line *!file !nodes;
    DIModule *!scope *$name $configMacros $includePath $apinotes !file #line isDecl;
    DINamespace *!scope $name exportSymbols;
    DIObjCProperty $name !file #line $setter $getter #attributes !type;
    DIStringType tag $name !stringLength !stringLengthExpression !stringLocationExpression ?size
        #align encoding;
    DISubprogram $name $linkageName !scope !file #line !type #scopeLine flags spFlags !unit
        !retainedNodes !declaration !templateParams isLocal isDefinition !containingType
        virtuality #virtualIndex thisAdjustment isOptimized !thrownTypes !annotations
        $targetFuncName keyInstructions;
    DISubrange ?count ?lowerBound ?upperBound ?stride;
    DISubrangeType $name !file #line !scope !baseType ?size #align flags ?lowerBound ?upperBound
        ?stride ?bias;
    DISubroutineType flags cc *!types;
    DITemplateTypeParameter $name *!type defaulted;
    DITemplateValueParameter tag $name !type defaulted *!value;
    GenericDINode *tag $header !operands";

#[derive(Clone, Copy)]
pub(super) enum Holds {
    String,
    Number,
    Metadata,
    NumberOrMetadata,
    /// A keyword, flags or a signed number.
    Word,
}

pub(super) struct Field {
    pub(super) name: &'static str,
    pub(super) holds: Holds,
    pub(super) required: bool,
}

fn field(entry: &'static str) -> Field {
    let name = entry.trim_start_matches(['*', '$', '#', '!', '?']);
    let holds = match entry.trim_start_matches('*').as_bytes()[0] {
        b'$' => Holds::String,
        b'#' => Holds::Number,
        b'!' => Holds::Metadata,
        b'?' => Holds::NumberOrMetadata,
        _ => Holds::Word,
    };
    Field { name, holds, required: entry.starts_with('*') }
}

/// The fields of the kind of node with that name, of which there are fewer than 64.
pub(super) fn fields_of(kind: &[u8]) -> Option<&'static [Field]> {
    static KINDS: LazyLock<FxHashMap<&[u8], Vec<Field>>> = LazyLock::new(|| {
        let kinds = SCHEMA.split(';').map(str::split_ascii_whitespace);
        kinds
            .filter_map(|mut words| Some((words.next()?.as_bytes(), words.map(field).collect())))
            .collect()
    });
    KINDS.get(kind).map(Vec::as_slice)
}
