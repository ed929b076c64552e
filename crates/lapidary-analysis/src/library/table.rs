//! The functions of the C and C++ libraries whose behaviour is fixed by their names.

/// What a library function does, besides what it does through its pointer parameters.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Behaviour {
    /// Nothing, and it returns.
    Contained,
    /// It may end the program, if a size check fails.
    Checked,
    /// It may set `errno`, and returns.
    SetsErrno,
    /// It reads the locale, and returns.
    ReadsState,
    /// Anything, except freeing memory and throwing.
    Io,
    /// Anything, except throwing.
    Releases,
    /// It returns a new object, whose size is the product of the parameters at these positions.
    Allocates {
        /// Those positions.
        size: (usize, Option<usize>),
        /// The position of the alignment.
        align: Option<usize>,
        /// Whether the object holds zeros.
        zeroed: bool,
    },
    /// It is `realloc`.
    Reallocates,
    /// It returns a new copy of a string.
    Duplicates,
    /// It releases its first parameter.
    Frees,
}

const fn allocates(size: usize, align: Option<usize>) -> Behaviour {
    Behaviour::Allocates { size: (size, None), align, zeroed: false }
}

/// The signature and behaviour of a function.
///
/// A signature has a letter for the result and one for each parameter: `v` void, `i` `int`,
/// `z` `size_t`, `l` any integer, `f` `float`, `d` `double` and `.` more arguments. A pointer is
/// `r` if it is only read, `w` if only written, `u` if either, and none of these is kept. It is
/// `R` or `W` if it may also be returned or kept, and `p` if nothing is known.
pub(super) fn describe(name: &str) -> Option<(&'static str, Behaviour)> {
    use Behaviour::*;
    Some(match name {
        "strlen" => ("zr", Contained),
        "strnlen" => ("zrz", Contained),
        "strcmp" => ("irr", Contained),
        "strncmp" | "memcmp" | "bcmp" => ("irrz", Contained),
        "strspn" | "strcspn" => ("zrr", Contained),
        "strchr" | "strrchr" => ("pRi", Contained),
        "memchr" | "memrchr" => ("pRiz", Contained),
        "strstr" | "strpbrk" => ("pRr", Contained),
        "strcpy" | "stpcpy" => ("pWr", Contained),
        "strcat" => ("ppr", Contained),
        "strncat" => ("pprz", Contained),
        "strncpy" | "stpncpy" | "memcpy" | "memmove" | "mempcpy" => ("pWrz", Contained),
        "memset" => ("pWiz", Contained),
        "bzero" => ("vwz", Contained),
        "abs" | "ffs" => ("ii", Contained),
        "labs" | "llabs" => ("ll", Contained),
        "__memcpy_chk" | "__memmove_chk" | "__strncpy_chk" => ("pWrzz", Checked),
        "__memset_chk" => ("pWizz", Checked),
        "__strcpy_chk" => ("pWrz", Checked),
        "strcoll" | "strcasecmp" => ("irr", ReadsState),
        "strncasecmp" => ("irrz", ReadsState),
        "atoi" => ("ir", ReadsState),
        "atol" | "atoll" => ("lr", ReadsState),
        "atof" => ("dr", ReadsState),
        "getenv" => ("pr", ReadsState),
        "strtol" | "strtoll" | "strtoul" | "strtoull" => ("lpui", Io),
        "strtod" => ("dpu", Io),
        "strtof" => ("fpu", Io),
        "printf" => ("ir.", Io),
        "fprintf" | "sprintf" => ("iur.", Io),
        "snprintf" => ("iuzr.", Io),
        "sscanf" => ("irr.", Io),
        "puts" | "remove" | "unlink" => ("ir", Io),
        "putchar" => ("ii", Io),
        "fputs" => ("iru", Io),
        "fputc" | "putc" | "ungetc" => ("iiu", Io),
        "fgetc" | "getc" | "feof" | "ferror" | "fflush" | "fileno" => ("iu", Io),
        "fread" => ("zuzzu", Io),
        "fwrite" => ("zrzzu", Io),
        "fopen" | "fopen64" => ("prr", Io),
        "fclose" => ("iu", Releases),
        "stat" | "lstat" | "stat64" | "lstat64" => ("iru", Io),
        "fstat" | "fstat64" => ("iiu", Io),
        "gettimeofday" => ("iuu", Io),
        "frexp" | "modf" => ("ddw", Contained),
        "ldexp" => ("ddi", SetsErrno),
        "malloc" | "_Znwm" | "_Znam" | "_Znwj" | "_Znaj" => ("pz", allocates(0, None)),
        "_ZnwmRKSt9nothrow_t" | "_ZnamRKSt9nothrow_t" => ("pzp", allocates(0, None)),
        "_ZnwmSt11align_val_t" | "_ZnamSt11align_val_t" => ("pzz", allocates(0, Some(1))),
        "aligned_alloc" | "memalign" => ("pzz", allocates(1, Some(0))),
        "calloc" => ("pzz", Allocates { size: (0, Some(1)), align: None, zeroed: true }),
        "realloc" => ("puz", Reallocates),
        "strdup" => ("pr", Duplicates),
        "strndup" => ("prz", Duplicates),
        "free" | "_ZdlPv" | "_ZdaPv" => ("vu", Frees),
        "_ZdlPvm" | "_ZdaPvm" | "_ZdlPvj" | "_ZdaPvj" => ("vuz", Frees),
        "_ZdlPvSt11align_val_t" | "_ZdaPvSt11align_val_t" => ("vuz", Frees),
        "_ZdlPvmSt11align_val_t" | "_ZdaPvmSt11align_val_t" => ("vuzz", Frees),
        _ => return mathematical(name),
    })
}

fn mathematical(name: &str) -> Option<(&'static str, Behaviour)> {
    let arity = |name| match name {
        "sin" | "cos" | "tan" | "asin" | "acos" | "atan" | "sinh" | "cosh" | "tanh" | "asinh"
        | "acosh" | "atanh" | "exp" | "exp2" | "expm1" | "log" | "log2" | "log10" | "log1p"
        | "sqrt" | "cbrt" | "erf" => Some(1),
        "pow" | "fmod" | "atan2" | "hypot" | "remainder" => Some(2),
        _ => None,
    };
    let signature = match arity(name) {
        Some(count) => &"ddd"[..=count],
        None => &"fff"[..=arity(name.strip_suffix('f')?)?],
    };
    Some((signature, Behaviour::SetsErrno))
}
