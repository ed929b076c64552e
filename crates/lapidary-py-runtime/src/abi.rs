//! What compiled code and the runtime agree on: how values are encoded and objects laid out.
//!
//! A value is one word. Below [`FLOAT_OFFSET`] it is the address of an object, whose first word is
//! its shape. From [`INT_BASE`] up it is a small integer. In between it is a float. Zero is no value:
//! it is the result of something that raised.

/// What is added to the bits of a float. Only the two NaNs that arithmetic makes are ever encoded.
pub const FLOAT_OFFSET: u64 = 1 << 48;
/// The encoding of the least small integer.
pub const INT_BASE: u64 = 0xFFFC << 48;
/// The encoding of 0, which is added to a small integer.
pub const INT_ZERO: u64 = 0xFFFE << 48;
/// Small integers are less than this, and no less than its negation.
pub const INT_LIMIT: i64 = 1 << 49;

/// The most parameters that a function takes one by one. One with more takes their address.
pub const MAX_DIRECT: usize = 8;
/// The most inline caches in a shape. It makes the stride an odd number of the processor's cache
/// lines: at a power of two, all the shapes would compete for the same few.
pub const MAX_CACHES: usize = 688;
/// The bytes of one inline cache.
pub const CACHE_SIZE: usize = 24;
/// The distance between the shapes in `py_shapes`, which are in the order of [`Type`].
pub const SHAPE_STRIDE: usize = offset::CACHES + MAX_CACHES * CACHE_SIZE;
/// The distance between the classes in `py_classes`, likewise.
pub const CLASS_STRIDE: usize = 1088;
/// The distance between the functions in `py_functions`, in the order of [`FUNCTIONS`].
pub const FUNCTION_STRIDE: usize = 64;
/// The distance between the objects in `py_singletons`.
pub const SINGLETON_STRIDE: usize = 32;
/// Sizes of objects are multiples of this. `py_runs` has a cursor and a limit for each multiple.
pub const GRANULE: usize = 16;
/// The largest object that compiled code allocates by itself.
pub const MAX_INLINE_SIZE: usize = 256;

/// Where fields are, in bytes.
pub mod offset {
    /// The length of a list, tuple, string, dictionary, set or array.
    pub const LEN: usize = 8;
    /// The address of the items of a list, tuple, string or array.
    pub const ITEMS: usize = 16;
    /// How many items a list has room for.
    pub const CAPACITY: usize = 24;
    /// The items of a tuple.
    pub const TUPLE_ITEMS: usize = 24;
    /// How many bytes a string has.
    pub const TEXT_SIZE: usize = 24;
    /// The bytes of a string.
    pub const TEXT_BYTES: usize = 40;
    /// The type code of an array.
    pub const ARRAY_CODE: usize = 32;
    /// The content of a cell.
    pub const CELL: usize = 8;
    /// How many arguments a function's entry takes as they are, or -1.
    pub const ARITY: usize = 8;
    /// The machine code of a function.
    pub const ENTRY: usize = 16;
    /// The tuple that describes a function's code.
    pub const CODE: usize = 24;
    /// The tuple of a function's defaults.
    pub const DEFAULTS: usize = 32;
    /// The dictionary of its defaults for keywords.
    pub const KEYWORD_DEFAULTS: usize = 40;
    /// What a function has captured.
    pub const CAPTURES: usize = 64;
    /// The description of a generator's code.
    pub const MACHINE: usize = 8;
    /// Where a generator goes on.
    pub const STATE: usize = 16;
    /// What a generator returned.
    pub const RETURNED: usize = 24;
    /// What a generator has captured, and then its variables.
    pub const FRAME: usize = 64;
    /// The start of a range, which its stop, step and length follow.
    pub const RANGE: usize = 8;
    /// The entry of a plain class's `__init__`, which the shape and the size of an instance follow.
    pub const INITIALIZER: usize = 8;
    /// The class of a shape.
    pub const CLASS: usize = 0;
    /// The built-in class whose layout a shape has, as a byte.
    pub const KIND: usize = 8;
    /// The inline caches of a shape.
    pub const CACHES: usize = 64;
}

/// The positions in the tuple that describes a function's code.
#[allow(missing_docs)]
pub enum Code {
    Name,
    QualifiedName,
    File,
    Module,
    Doc,
    /// The names of the positional parameters, and then of those that are only keywords.
    Parameters,
    Positional,
    PositionalOnly,
    HasStar,
    HasDoubleStar,
}

/// The objects in `py_singletons`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs)]
pub enum Singleton {
    None,
    False,
    True,
    NotImplemented,
    Ellipsis,
    /// What an exhausted iterator gives. Programs never see it.
    Stop,
    /// What a variable holds while it has no value. Programs never see it either.
    Unbound,
}

impl Singleton {
    /// Each, at the position of its number.
    pub const ALL: &[Self] = &[
        Self::None,
        Self::False,
        Self::True,
        Self::NotImplemented,
        Self::Ellipsis,
        Self::Stop,
        Self::Unbound,
    ];
}

macro_rules! numbered {
    ($(#[$doc:meta])* $name:ident { $($variant:ident $text:literal)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        #[repr(u8)]
        pub enum $name { $(#[doc = concat!("`", $text, "`")] $variant,)* }

        impl $name {
            /// Each, at the position of its number.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// How Python spells it.
            pub fn text(self) -> &'static str {
                const TEXTS: &[&str] = &[$($text,)*];
                TEXTS[self as usize]
            }
        }
    };
}

numbered! {
    /// An operator of arithmetic.
    Binary {
        Add "+" Sub "-" Mul "*" Div "/" FloorDiv "//" Mod "%" Pow "**" Shl "<<" Shr ">>" And "&"
        Or "|" Xor "^" MatMul "@" DivMod "divmod()"
    }
}

numbered! {
    /// An operator with one operand.
    Unary { Neg "unary -" Pos "unary +" Invert "unary ~" Abs "abs()" }
}

numbered! {
    /// A rich comparison.
    Comparison { Lt "<" Le "<=" Eq "==" Ne "!=" Gt ">" Ge ">=" }
}

macro_rules! types {
    ($($plain:ident $text:literal)* ; $($base:ident: $($error:ident)*,)*) => {
        /// A class that the runtime defines. The first few keep their length at [`offset::LEN`].
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        #[repr(u8)]
        #[allow(missing_docs)]
        pub enum Type { $($plain,)* $($($error,)*)* }

        impl Type {
            /// Each, at the position of its number.
            pub const ALL: &[Self] = &[$(Self::$plain,)* $($(Self::$error,)*)*];

            /// Its name. One that starts with a dot or a module is not in `builtins`.
            pub fn path(self) -> &'static str {
                const PATHS: &[&str] = &[$($text,)* $($(stringify!($error),)*)*];
                PATHS[self as usize]
            }

            /// The class that it derives from.
            pub fn base(self) -> Option<Self> {
                match self {
                    Self::Object => None,
                    Self::Bool => Some(Self::Int),
                    $($(Self::$error)|* => Some(Self::$base),)*
                    _ => Some(Self::Object),
                }
            }
        }
    };
}

types! {
    List "list" Tuple "tuple" Str "str" Bytes "bytes" ByteArray "bytearray" Dict "dict" Set "set"
    FrozenSet "frozenset" Array "array.array" Deque "collections.deque"
    Object "object" Type "type" Int "int" Bool "bool" Float "float" Range "range" Slice "slice"
    Property "property" ClassMethod "classmethod" StaticMethod "staticmethod" Super "super"
    None ".NoneType" NotImplemented ".NotImplementedType" Ellipsis ".ellipsis" Function ".function"
    Native ".builtin_function_or_method" Getter ".getset_descriptor" Member ".member_descriptor"
    Method ".method" Module ".module" Generator ".generator" Traceback ".traceback"
    MappingProxy ".mappingproxy" Keys ".dict_keys" Values ".dict_values" Items ".dict_items"
    File "_io.TextIOWrapper" StringIo "_io.StringIO" BytesIo "_io.BytesIO" Random "_random.Random"
    Alias "types.GenericAlias" Union "types.UnionType"
    Partial "functools.partial" Memo "functools._lru_cache_wrapper"
    ItemGetter "operator.itemgetter" AttrGetter "operator.attrgetter"
    MethodCaller "operator.methodcaller"
    Enumerate "enumerate" Zip "zip" Map "map" Filter "filter" Reversed "reversed"
    ListIterator ".list_iterator" ListReverseIterator ".list_reverseiterator"
    TupleIterator ".tuple_iterator" StrIterator ".str_iterator"
    AsciiIterator ".str_ascii_iterator" BytesIterator ".bytes_iterator"
    RangeIterator ".range_iterator" SetIterator ".set_iterator" KeyIterator ".dict_keyiterator"
    ValueIterator ".dict_valueiterator" ItemIterator ".dict_itemiterator"
    CallableIterator ".callable_iterator" DequeIterator "_collections._deque_iterator"
    Accumulate "itertools.accumulate" Chain "itertools.chain" Combinations "itertools.combinations"
    Multisets "itertools.combinations_with_replacement" Compress "itertools.compress"
    Count "itertools.count" Cycle "itertools.cycle" DropWhile "itertools.dropwhile"
    FilterFalse "itertools.filterfalse" GroupBy "itertools.groupby" Grouper "itertools._grouper"
    Islice "itertools.islice" Pairwise "itertools.pairwise" Permutations "itertools.permutations"
    Product "itertools.product" Repeat "itertools.repeat" StarMap "itertools.starmap"
    TakeWhile "itertools.takewhile" Tee "itertools._tee" ZipLongest "itertools.zip_longest"
    Iterator ".iterator";
    Object: BaseException,
    BaseException: Exception GeneratorExit KeyboardInterrupt SystemExit,
    Exception: ArithmeticError AssertionError AttributeError BufferError EOFError ImportError
        LookupError MemoryError NameError OSError ReferenceError RuntimeError StopAsyncIteration
        StopIteration SyntaxError SystemError TypeError ValueError Warning,
    ArithmeticError: FloatingPointError OverflowError ZeroDivisionError,
    ImportError: ModuleNotFoundError,
    LookupError: IndexError KeyError,
    NameError: UnboundLocalError,
    OSError: BlockingIOError ChildProcessError ConnectionError FileExistsError FileNotFoundError
        InterruptedError IsADirectoryError NotADirectoryError PermissionError ProcessLookupError
        TimeoutError UnsupportedOperation,
    ConnectionError: BrokenPipeError ConnectionAbortedError ConnectionRefusedError
        ConnectionResetError,
    RuntimeError: NotImplementedError RecursionError,
    SyntaxError: IndentationError,
    IndentationError: TabError,
    ValueError: UnicodeError,
    UnicodeError: UnicodeDecodeError UnicodeEncodeError,
    Warning: BytesWarning DeprecationWarning FutureWarning ImportWarning PendingDeprecationWarning
        ResourceWarning RuntimeWarning SyntaxWarning UnicodeWarning UserWarning,
}

impl Type {
    /// The class that a built-in name stands for.
    pub fn named(name: &str) -> Option<Self> {
        let name = if matches!(name, "IOError" | "EnvironmentError") { "OSError" } else { name };
        Self::ALL.iter().copied().find(|&it| it.path() == name && it != Self::UnsupportedOperation)
    }
}

/// The functions whose addresses the compiler knows. Those without a dot are in `builtins`.
#[rustfmt::skip]
pub const FUNCTIONS: &[&str] = &[
    "abs", "all", "any", "ascii", "bin", "callable", "chr", "delattr", "dir", "divmod", "exit",
    "format", "getattr", "hasattr", "hash", "hex", "id", "input", "isinstance", "issubclass",
    "iter", "len", "max", "min", "next", "oct", "open", "ord", "pow", "print", "quit", "repr",
    "round", "setattr", "sorted", "sum", "vars",
    "math.sqrt", "math.sin", "math.cos",
];

/// The modules that the runtime implements.
#[rustfmt::skip]
pub const MODULES: &[&str] = &[
    "_bisect", "_collections", "_functools", "_heapq", "_random", "array", "builtins", "io",
    "itertools", "math", "operator", "sys", "time",
];

/// The first eight bytes, filled up with zeros, as a number that orders as they do.
#[inline(always)]
pub fn leading_word(bytes: &[u8]) -> u64 {
    let len = bytes.len();
    if let Some(&word) = bytes.first_chunk() {
        u64::from_be_bytes(word)
    } else if let Some((&first, &last)) = bytes.first_chunk().zip(bytes.last_chunk()) {
        u64::from(u32::from_be_bytes(first)) << 32
            | u64::from(u32::from_be_bytes(last)) << (64 - 8 * len)
    } else if len > 0 {
        [0, len / 2, len - 1]
            .iter()
            .fold(0, |word, &at| word | u64::from(bytes[at]) << (56 - 8 * at))
    } else {
        0
    }
}

/// The hash of a string or of bytes. It is never 0, which stands for one that is not yet known.
#[inline]
pub fn hash_bytes(bytes: &[u8]) -> i64 {
    let mix = |state: u64, word: u64| {
        let product = u128::from(state ^ word) * 0x9E37_79B9_7F4A_7C15;
        product as u64 ^ (product >> 64) as u64
    };
    let (words, rest) = bytes.as_chunks::<8>();
    let start = 0x243F_6A88_85A3_08D3 ^ bytes.len() as u64;
    let state = words.iter().fold(start, |state, &word| mix(state, u64::from_le_bytes(word)));
    let last = (1 << 56 | leading_word(rest) >> 8) >> (56 - 8 * rest.len());
    (mix(state, last) >> 2 | 1 << 62) as i64
}
