//! MLIR's file locations as LLVM's line tables. A function without any gets no debug information.

use lapidary_ir::dialects::{Location, MlirAttr};
use lapidary_ir::{
    Attr, Context, Md, MdKind, MdOperand, Module, Name, NamedAttr, SourceLocation, Spelling,
    Symbol, Table, Type,
};

/// How many names, call sites and fusions are looked through for a place in a file.
const MAX_STEPS: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Place {
    file: Name,
    line: u32,
    column: u32,
}

fn place_of(cx: &Context, location: Md) -> Option<Place> {
    let mut pending = vec![location];
    for _ in 0..MAX_STEPS {
        match cx.as_location(pending.pop()?)? {
            Location::File(file, numbers) => {
                let (line, column) = (*numbers.first()?, numbers.get(1).copied().unwrap_or(0));
                // LLVM holds a column in sixteen bits.
                return Some(Place {
                    file,
                    line,
                    column: if column >> 16 == 0 { column } else { 0 },
                });
            }
            Location::Named(_, inner) => pending.extend(inner),
            Location::CallSite(callee, caller) => pending.extend([caller, callee]),
            Location::Fused(_, members) => pending.extend(members.into_iter().rev()),
            Location::Unknown => {}
        }
    }
    None
}

fn record(cx: &Context, kind: &str, fields: &[(&str, MdOperand)]) -> MdKind {
    MdKind::Record(
        cx.name(kind),
        fields.iter().map(|&(key, value)| (cx.name(key), value)).collect(),
    )
}

fn file_node(cx: &Context, file: Name) -> MdOperand {
    let fields =
        [("filename", MdOperand::String(file)), ("directory", MdOperand::String(Name::EMPTY))];
    MdOperand::Node(cx.md(record(cx, "DIFile", &fields)))
}

/// The scope of one function's lines.
#[derive(Clone, Copy)]
pub(super) struct Subprogram {
    node: Md,
    file: Name,
}

impl Subprogram {
    pub fn locate(self, cx: &Context, location: Option<Md>) -> Md {
        let nowhere = Place { file: self.file, line: 0, column: 0 };
        let Place { file, line, column } =
            location.and_then(|location| place_of(cx, location)).unwrap_or(nowhere);
        let mut scope = self.node;
        if file != self.file {
            let fields = [
                ("scope", MdOperand::Node(scope)),
                ("file", file_node(cx, file)),
                ("discriminator", MdOperand::Int(0)),
            ];
            scope = cx.md(record(cx, "DILexicalBlockFile", &fields));
        }
        let (inlined_at, implicit, atom_group, atom_rank) = Default::default();
        cx.md(MdKind::Location(SourceLocation {
            line,
            column,
            scope,
            inlined_at,
            implicit,
            atom_group,
            atom_rank,
        }))
    }
}

/// Where each function starts. This reads the module before its globals are lowered.
pub(super) fn located_functions(module: &Module) -> Vec<(Symbol, Place)> {
    let cx = module.cx();
    let in_mlir = module.bodies().filter(|(_, body)| body.spelling() == Spelling::Mlir);
    let starts = in_mlir.filter_map(|(function, body)| {
        let stated = cx.attr(module.symbols()[function].details, Name::LOC);
        let own = match stated.and_then(|stated| cx.as_mlir_attr(stated)) {
            Some(&MlirAttr::Location(location)) => Some(location),
            _ => None,
        };
        let mut locations =
            own.into_iter().chain(body.all_ops().filter_map(|op| body.location(op)));
        Some((function, locations.find_map(|location| place_of(cx, location))?))
    });
    starts.collect()
}

pub(super) fn describe_functions(
    module: &mut Module,
    functions: &[(Symbol, Place)],
) -> Table<Symbol, Option<Subprogram>> {
    let (cx, mut subprograms) = (&*module.cx().clone(), Table::default());
    let Some((_, first)) = functions.first() else { return subprograms };
    let word = |text| MdOperand::Word(cx.name(text));
    let unit = [
        ("language", word("DW_LANG_C")),
        ("file", file_node(cx, first.file)),
        ("emissionKind", word("LineTablesOnly")),
    ];
    let unit = cx.distinct_md(record(cx, "DICompileUnit", &unit));
    let number = |number| MdOperand::Const(cx.uint(Type::I32, number));
    let version = [number(2), MdOperand::String(cx.name("Debug Info Version")), number(3)];
    module.header.named_metadata.extend([
        (cx.name("llvm.dbg.cu"), vec![unit]),
        (cx.name("llvm.module.flags"), vec![cx.md(MdKind::Tuple(version.into()))]),
    ]);
    let no_types = MdOperand::Node(cx.md(MdKind::Tuple(Box::default())));
    let signature = cx.md(record(cx, "DISubroutineType", &[("types", no_types)]));
    for &(function, Place { file, line, .. }) in functions {
        let fields = [
            ("name", MdOperand::String(module.symbols().name(function).unwrap_or(Name::EMPTY))),
            ("file", file_node(cx, file)),
            ("line", MdOperand::Int(line.into())),
            ("type", MdOperand::Node(signature)),
            ("spFlags", word("DISPFlagDefinition")),
            ("unit", MdOperand::Node(unit)),
        ];
        let node = cx.distinct_md(record(cx, "DISubprogram", &fields));
        let mut global = module.symbols()[function].clone();
        global.notes = cx.dict(&[NamedAttr::new(Name::DBG, Attr::Metadata(node))]);
        module.symbols_mut().set(function, global);
        subprograms[function] = Some(Subprogram { node, file });
    }
    subprograms
}
