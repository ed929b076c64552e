//! The dialects `pyHIR`, `py` and `pyMem`.
//!
//! A Python value is a `ptr`, encoded as the runtime's `abi` says. An op that raises gives null, and
//! a branch on that is its exceptional edge, so every pass sees exceptions as plain control flow.

mod fold;
mod lifetimes;

use lapidary_ir::{
    Body, Context, Cost, Effects, OP_COST, Op, OpInfo, Opcode, Registry, Symbols, Traits, Type,
    Value,
};

const ANYTHING: Effects =
    Effects::READ.union(Effects::WRITE).union(Effects::PINNED).union(Effects::DIVERGE);
const PURE: Effects = Effects::empty();
const NEW: Effects = Effects::ALLOCATE;
const READS: Effects = Effects::READ.union(Effects::PARTIAL);
const PARTIAL: Effects = Effects::PARTIAL;
const PINNED: Effects = Effects::PINNED;

macro_rules! kinds {
    ($($effects:ident { $($(#[$doc:meta])* $kind:ident $name:literal $signature:literal)* })*) => {
        /// An op of the three dialects. One that may do anything is the runtime's `py_NAME`, unless it
        /// says otherwise.
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub(crate) enum Kind { $($($(#[$doc])* $kind,)*)* }

        const KINDS: &[(Kind, &str, &str, Effects)] = &[$($((Kind::$kind, $name, $signature, $effects),)*)*];
    };
}

// A signature has a letter for each operand: `p` for a value, `i` for an `i64`, `b` for an `i1`, `f`
// for a `double`, and `*` for any number of values. After `>` comes the result, unless it is a value.
kinds! {
    ANYTHING {
        Binary "pyHIR.binary" "ipp"
        InPlace "pyHIR.inplace" "ipp"
        Unary "pyHIR.unary" "ip"
        Compare "pyHIR.compare" "ipp"
        /// The truth of a comparison.
        Test "pyHIR.test" "ipp"
        Truth "pyHIR.truth" "p"
        Contains "pyHIR.contains" "pp"
        GetItem "pyHIR.get_item" "pp"
        SetItem "pyHIR.set_item" "ppp"
        DeleteItem "pyHIR.delete_item" "pp"
        GetSlice "pyHIR.get_slice" "pppp"
        SetSlice "pyHIR.set_slice" "ppppp"
        /// The last operand is the offset of an inline cache, or 0.
        GetAttribute "pyHIR.get_attribute" "ppi"
        SetAttribute "pyHIR.set_attribute" "pppi"
        DeleteAttribute "pyHIR.delete_attribute" "pp"
        FindMethod "pyHIR.find_method" "ppii"
        FindInherited "pyHIR.find_inherited" "pppi"
        /// Takes the `__init__` or function that it likely runs, by name or `None`; then the callee.
        Call "pyHIR.call" "pp*"
        /// Takes the method's name or `None`, the code and the callee that were found, and the object.
        CallMethod "pyHIR.call_method" "pppp*"
        CallNamed "pyHIR.call_named" "pp*"
        CallSpread "pyHIR.call_spread" "ppp"
        AddKeywords "pyHIR.add_keywords" "ppp"
        Initialized "pyHIR.initialized" "pp"
        Format "pyHIR.format" "pp"
        Extend "pyHIR.extend" "pp"
        Update "pyHIR.update" "pp"
        Unpack "pyHIR.unpack" "pi"
        UnpackStarred "pyHIR.unpack_starred" "pii"
        Iter "pyHIR.iter" "p"
        Iterate "pyHIR.iterate" "p"
        /// An iterable for a loop that takes each item apart at once, so that one tuple can serve.
        Lend "pyHIR.lend" "p"
        Advance "pyHIR.advance" "pi"
        Index "pyHIR.index" "p"
        Count "pyHIR.count" "ppp"
        BuildClass "pyHIR.build_class" "pppppi"
        Raise "pyHIR.raise" "p"
        RaiseFrom "pyHIR.raise_from" "pp"
        RaiseAgain "pyHIR.raise_again" ""
        Matches "pyHIR.matches" "pp"
        FindExit "pyHIR.find_exit" "p"
        Enter "pyHIR.enter" "p"
        Exit "pyHIR.exit" "pp"
        Delegate "pyHIR.delegate" "pp"
        Delegated "pyHIR.delegated" ""
        Import "pyHIR.import" "p"
        ImportNative "pyHIR.import_native" "p"
        ImportFrom "pyHIR.import_from" "pp"
        ImportPublic "pyHIR.import_public" "pp"
        ImportRest "pyHIR.import_rest" "pp"
        FindBuiltin "pyHIR.find_builtin" "p"
        FindName "pyHIR.find_name" "pp"
        MatchSequence "pyHIR.match_sequence" "pii"
        MatchMapping "pyHIR.match_mapping" "ppi"
        MatchClass "pyHIR.match_class" "pppi"
        /// A function, whose region is its code: its description, both kinds of defaults, its arity,
        /// and whether this runs at most once.
        Func "pyHIR.func" "pppib"
        /// A generator, whose region is its code, with its description.
        Generator "pyHIR.generator" "p"
        /// A class, whose region fills its namespace: as `build_class`, with a description first.
        Class "pyHIR.class" "pppppi"

        MakeDict "py.make_dict" "*"
        MakeSet "py.make_set" "*"
        MakeInt "py.make_int" "p"
        MakeSlice "py.make_slice" "ppp"
        Append "py.append" "pp"
        Add "py.add" "pp"
        Join "py.join" "*"
        /// Suspends a generator, and gives what it is sent.
        Yield "py.yield" "p"
        Trace "py.trace" "pi"
        Catch "py.catch" ""
        Handle "py.handle" "p"
        ResumeRaising "py.resume_raising" "p"
        LeaveGenerator "py.leave_generator" ""
        Unbound "py.unbound" "pi"
        TooDeep "py.too_deep" ""
    }
    PINNED {
        /// Ends the region of a function, a generator or a class.
        Return "pyHIR.return" "p>v"
    }
    NEW {
        MakeTuple "py.make_tuple" "*"
        /// A tuple in the frame, which lasts until the op runs again.
        StackTuple "py.stack_tuple" "*"
        MakeList "py.make_list" "*"
        MakeCell "py.make_cell" "p"
        /// The arity, the entry, the description, both kinds of defaults, and the captures.
        MakeFunction "py.make_function" "ipppp*"
        /// The code, the description and the captures.
        MakeGenerator "py.make_generator" "pp*"
        /// Zeroed memory that the collector scans, in whole granules. Only a constant size may be large.
        Allocate "pyMem.allocate" "i"
    }
    READS {
        /// An item of a list or a tuple that is known to have it.
        Item "py.item" "pi"
    }
    PARTIAL {
        /// Whether a value is a small integer, or whether an object is a list or a tuple, or of one type.
        Is "py.is" "pi>b"
    }
    PURE {
        IsObject "py.is_object" "p>b"
        /// A value that a test has shown to be of one of some types.
        Known "py.known" "pi"
        BoxInt "py.box_int" "i"
        BoxFloat "py.box_float" "f"
        BoxBool "py.box_bool" "b"
        AsInt "py.as_int" "p>i"
        /// The number of a float. Any other value gives a NaN, from which `wrap_float` restores it.
        AsFloat "py.as_float" "p>f"
        WrapFloat "py.wrap_float" "f"
    }
}

fn type_of(letter: u8) -> Type {
    match letter {
        b'i' => Type::I64,
        b'b' => Type::I1,
        b'f' => Type::F64,
        b'v' => Type::VOID,
        _ => Type::PTR,
    }
}

impl Kind {
    pub(crate) fn of(body: &Body, op: Op) -> Option<Self> {
        if !body.info(op).name.starts_with("py") {
            return None;
        }
        body.cx().registry().interface::<Self>().get(body.opcode(op)).copied()
    }

    /// The operands of the op that gives a value, if it is of this kind.
    pub(crate) fn operands_of(self, body: &Body, value: Value) -> Option<&[Value]> {
        let op = body.defining_op(value).filter(|&op| Self::of(body, op) == Some(self))?;
        Some(body.operands(op))
    }

    /// Every op of this kind in a body.
    pub(crate) fn ops_in(self, body: &Body) -> Vec<Op> {
        let opcode = self.opcode(body.cx());
        body.all_ops().filter(|&op| body.opcode(op) == opcode).collect()
    }

    pub(crate) fn name(self) -> &'static str {
        KINDS[self as usize].1
    }

    pub(crate) fn opcode(self, cx: &Context) -> Opcode {
        cx.registry().opcode(self.name()).expect("the dialects are registered with their passes")
    }

    /// The types of the operands that it always has, and whether more values may follow.
    fn parameters(self) -> (&'static [u8], bool) {
        let letters = KINDS[self as usize].2.split('>').next().unwrap_or_default();
        (letters.trim_end_matches('*').as_bytes(), letters.ends_with('*'))
    }

    /// Where the operands start of which there may be any number.
    pub(crate) fn variadic_start(self) -> Option<usize> {
        let (fixed, is_variadic) = self.parameters();
        is_variadic.then_some(fixed.len())
    }

    pub(crate) fn result_type(self) -> Type {
        KINDS[self as usize].2.split_once('>').map_or(Type::PTR, |it| type_of(it.1.as_bytes()[0]))
    }

    pub(crate) fn has_region(self) -> bool {
        matches!(self, Self::Func | Self::Generator | Self::Class)
    }

    pub(crate) fn may_do_anything(self) -> bool {
        KINDS[self as usize].3 == ANYTHING
    }
}

fn verify(body: &Body, _: &Symbols, op: Op) -> Result<(), String> {
    let Some(kind) = Kind::of(body, op) else { return Ok(()) };
    let ((fixed, is_variadic), operands) = (kind.parameters(), body.operands(op));
    let expected = fixed.iter().map(|&letter| type_of(letter)).chain(std::iter::repeat(Type::PTR));
    let takes_values = |&region: &lapidary_ir::Region| {
        let args = body.entry_of(region).map_or(&[][..], |entry| body.block_args(entry));
        !args.is_empty() && args.iter().all(|&arg| body.ty(arg) == Type::PTR)
    };
    let is_valid = (operands.len() == fixed.len() || is_variadic && operands.len() > fixed.len())
        && operands.iter().zip(expected).all(|(&operand, ty)| body.ty(operand) == ty)
        && body.result_type(op) == kind.result_type()
        && body.further_results(op).is_empty()
        && body.edges(op).is_empty()
        && body.regions(op).len() == usize::from(kind.has_region())
        && body.regions(op).iter().all(takes_values);
    if is_valid {
        Ok(())
    } else {
        Err(format!("'{}' has the wrong operands, results or regions", kind.name()))
    }
}

/// Adds the ops of `pyHIR`, `py` and `pyMem`.
pub fn register_dialects(registry: &mut Registry) {
    for &(kind, name, _, effects) in KINDS {
        let opcode = registry.add_op(OpInfo {
            traits: if kind == Kind::Return { Traits::TERMINATOR } else { Traits::empty() },
            effects,
            verify: Some(verify),
            fold: (!kind.may_do_anything()).then_some(fold::fold),
            ..OpInfo::new(name)
        });
        registry.attach(opcode, kind);
        lifetimes::attach(registry, opcode, kind);
        match kind {
            Kind::Trace | Kind::TooDeep | Kind::Unbound | Kind::Known => {
                registry.attach(opcode, Cost(|_, _| 0));
            }
            // It stands for its fast paths as well.
            _ if kind.may_do_anything() => registry.attach(opcode, Cost(|_, _| 4 * OP_COST)),
            _ => {}
        }
    }
}
