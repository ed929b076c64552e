//! Classes: the built-in ones, and the attributes and special methods of all.

mod define;
mod lookup;

use self::define::linearize;
pub use self::define::{announce, define};
pub use self::lookup::forget_lookups;
use crate::abi::{CLASS_STRIDE, GRANULE, MAX_INLINE_SIZE};
use crate::prelude::*;
use crate::types::descriptors::Member;
use crate::{heap, native, shape, types};

macro_rules! specials {
    ($($variant:ident $name:ident)*) => {
        /// A method that the language calls by itself.
        #[derive(Clone, Copy, PartialEq, Eq)]
        #[allow(dead_code, reason = "most are reached by their positions")]
        pub enum Special { $($variant,)* }

        const SPECIAL_NAMES: &[&str] = &[$(concat!("__", stringify!($name), "__"),)*];
    };
}

// The operators come in the order of `Binary`, three times, then of `Comparison` and of `Unary`.
specials! {
    Add add Sub sub Mul mul Div truediv FloorDiv floordiv Mod mod Pow pow Shl lshift Shr rshift
    And and Or or Xor xor MatMul matmul DivMod divmod
    RAdd radd RSub rsub RMul rmul RDiv rtruediv RFloorDiv rfloordiv RMod rmod RPow rpow
    RShl rlshift RShr rrshift RAnd rand ROr ror RXor rxor RMatMul rmatmul RDivMod rdivmod
    IAdd iadd ISub isub IMul imul IDiv itruediv IFloorDiv ifloordiv IMod imod IPow ipow
    IShl ilshift IShr irshift IAnd iand IOr ior IXor ixor IMatMul imatmul
    Lt lt Le le Eq eq Ne ne Gt gt Ge ge Neg neg Pos pos Invert invert Abs abs
    New new Init init Call call Repr repr Str str Format format Hash hash Bool bool Len len
    GetItem getitem SetItem setitem DelItem delitem Missing missing Contains contains Iter iter
    Next next Reversed reversed GetAttr getattr GetAttribute getattribute SetAttr setattr
    DelAttr delattr Get get Set set Delete delete Index index Int int Float float Enter enter
    Exit exit Admits admits
}

/// The most attributes that objects are given room for.
const MAX_CAPACITY: usize = 64;

#[repr(C)]
pub struct Class {
    shape: Ref<Shape>,
    /// The entry of `__init__`, if making an instance is no more than allocating it and calling that.
    initializer: usize,
    /// The shape of a new instance.
    pub instances: Ref<Shape>,
    /// The bytes of one, if there is an `initializer`.
    instance_size: usize,
    pub name: Value,
    pub qualified_name: Value,
    pub dict: Ref<Dict>,
    pub bases: Value,
    pub mro: Value,
    pub dictionary_shape: Option<Ref<Shape>>,
    /// The bytes of an instance's built-in part and `__slots__`.
    pub size: usize,
    /// The class that added the last of those.
    layout: Ref<Class>,
    pub has_dict: bool,
    /// For a named tuple, the tuple of its names.
    pub item_names: Option<Value>,
    /// For an abstract class, the names of the methods that it lacks.
    pub missing_methods: Option<Ref<List>>,
    /// Which built-in class it is.
    pub id: Option<Type>,
    /// What each special name finds. Those of `object` that handle attributes count as none.
    pub special: [Option<Value>; SPECIAL_NAMES.len()],
}

const _: () = assert!(size_of::<Class>() <= CLASS_STRIDE);

#[unsafe(export_name = "py_classes")]
static CLASSES: Global<[[usize; CLASS_STRIDE / 8]; Type::ALL.len()]> =
    Global::new([[0; CLASS_STRIDE / 8]; Type::ALL.len()]);

/// The classes that the program has defined and that are alive, oldest first.
pub static DEFINED: Global<Vec<Ref<Class>>> = Global::new(Vec::new());

impl Type {
    #[inline(always)]
    pub(crate) fn class(self) -> Ref<Class> {
        CLASSES.get().field(self as usize * CLASS_STRIDE)
    }

    pub(crate) fn value(self) -> Value {
        self.class().value()
    }

    fn layout(self) -> Self {
        match self as u8 {
            number if number >= Self::BaseException as u8 => Self::BaseException,
            number if number >= Self::Enumerate as u8 => Self::Iterator,
            _ if self == Self::Bool => Self::Int,
            _ => self,
        }
    }
}

pub fn initialize_shapes() {
    for &ty in Type::ALL {
        *ty.shape() = Shape::root(ty.class(), ty.layout(), 0);
    }
    Type::Function.shape().is_dictionary = true;
}

pub fn initialize_classes() {
    initialize_class(Type::Object);
    Type::ALL.iter().filter(|&&ty| ty != Type::Object).for_each(|&ty| initialize_class(ty));
    let bases = [Type::OSError.value(), Type::ValueError.value()];
    let mut class = Type::UnsupportedOperation.class();
    class.bases = tuple(&bases);
    class.mro = linearize(class, &bases).unwrap_or(class.mro);
}

fn initialize_class(ty: Type) {
    let (mut class, base) = (ty.class(), ty.base().map(Type::class));
    let name = ty.path().rsplit('.').next().unwrap_or_default().into();
    let mro = List::from_slice(&[class.value()]);
    base.iter().for_each(|base| mro.extend_from_slice(base.mro.sequence()));
    let (size, tables) = types::definition(ty);
    *class = Class {
        shape: Type::Type.shape(),
        initializer: 0,
        instance_size: 0,
        name,
        qualified_name: name,
        dict: Dict::new(),
        bases: tuple(base.map(Ref::value).as_slice()),
        mro: tuple(mro.slice()),
        instances: ty.shape(),
        dictionary_shape: None,
        size: base.map_or(0, |base| base.size).max(size),
        layout: base.filter(|base| base.size >= size).map_or(class, |base| base.layout),
        has_dict: matches!(
            ty.layout(),
            Type::BaseException | Type::Function | Type::Partial | Type::Memo
        ),
        item_names: None,
        missing_methods: None,
        id: Some(ty),
        special: base.map_or([None; SPECIAL_NAMES.len()], |base| base.special),
    };
    for method in tables.iter().copied().flatten() {
        let (name, value) = native::define(method, ty.path(), Some(ty));
        class.dict.set_name(name.into(), value);
        let is_default = ty == Type::Object && name.contains("attr");
        if name.starts_with("__") && !is_default {
            let index = SPECIAL_NAMES.iter().position(|&special| special == name);
            index.into_iter().for_each(|index| class.special[index] = Some(value));
        }
    }
    use Type::{Array, ByteArray, Deque, Items, Keys, Set, Slice};
    if matches!(
        ty,
        Type::List | Type::Dict | Set | ByteArray | Array | Deque | Keys | Items | Slice
    ) {
        class.dict.set_name("__hash__".into(), NONE);
        class.special[Special::Hash as usize] = Some(NONE);
    }
}

impl Value {
    #[inline(always)]
    pub fn as_class(self) -> Option<Ref<Class>> {
        (self.kind() == Type::Type).then(|| self.cast())
    }
}

impl Ref<Class> {
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        self.mro.sequence().iter().map(|class| class.cast())
    }

    #[inline]
    pub fn derives_from(self, other: Self) -> bool {
        self.ancestors().any(|class| class == other)
    }

    pub fn layout(self) -> Self {
        self.layout
    }

    /// Makes its instances one word longer, for an attribute.
    pub fn add_member(mut self, name: Value, is_read_only: bool) {
        let (shape, offset) = (Type::Member.shape(), self.size);
        let member = Member { shape, class: self, name, offset, is_read_only };
        self.dict.set_name(name, Ref::new(member).value());
        lookup::forget(name);
        (self.size, self.layout) = (offset + 8, self);
    }

    pub fn display_name(self) -> &'static str {
        self.id.map(Type::path).filter(|path| !path.starts_with('.')).unwrap_or(self.name.str())
    }

    pub fn module(self) -> Value {
        match self.id.map(|id| (id, id.path().split_once('.'))) {
            None => self.dict.get_str("__module__").into(),
            Some((Type::UnsupportedOperation, _)) => "io".into(),
            Some((_, Some((module, _)))) if !module.is_empty() => module.into(),
            Some(_) => "builtins".into(),
        }
    }

    /// Its qualified name, after that of its module unless that is `builtins`.
    pub fn full_name(self) -> String {
        match self.module().as_str().filter(|&module| module != "builtins") {
            Some(module) => format!("{module}.{}", self.qualified_name.str()),
            None => self.qualified_name.str().to_owned(),
        }
    }

    /// A new instance, all zero after its shape.
    #[inline(always)]
    pub fn instantiate<T>(self) -> Ref<T> {
        let shape = self.instances;
        let attributes = if self.has_dict { 8 * (shape.capacity + 1) } else { 0 };
        Ref::with_room(shape, self.size + attributes).field(0)
    }

    /// `value`, which is of the built-in class that this one derives from, as an instance of it.
    pub fn adopt(self, value: Value) -> Value {
        if self.id.is_some() {
            return value;
        }
        let (object, size) = (self.instantiate::<u8>(), value.class().size);
        // SAFETY: both objects start with the built-in part.
        unsafe { object.address().add(8).copy_from(value.cast::<u8>().address().add(8), size - 8) };
        object.value()
    }

    /// Gives later instances room for `count` attributes.
    pub fn make_room_for(mut self, count: usize) {
        if self.id.is_none() && (self.instances.capacity + 1..=MAX_CAPACITY).contains(&count) {
            self.instances = Shape::root(self, self.instances.kind, count).allocate();
            self.find_initializer();
        }
    }

    fn find_initializer(mut self) {
        let attributes = if self.has_dict { 8 * (self.instances.capacity + 1) } else { 0 };
        self.instance_size = (self.size + attributes).next_multiple_of(GRANULE);
        let init = crate::call::plain_initializer(self);
        self.initializer =
            init.filter(|_| self.instance_size <= MAX_INLINE_SIZE).map_or(0, |it| it.entry);
    }

    fn find_specials(mut self) {
        self.special = [None; SPECIAL_NAMES.len()];
        for class in self.ancestors() {
            for (name, value) in class.dict.pairs() {
                let name = name.as_str().filter(|name| name.starts_with("__")).unwrap_or_default();
                let is_default = class.id == Some(Type::Object) && name.contains("attr");
                if let Some(index) = SPECIAL_NAMES.iter().position(|&it| it == name && !is_default)
                {
                    self.special[index].get_or_insert(value);
                }
            }
        }
        self.find_initializer();
    }

    /// Sets or, without a value, deletes one of the class's attributes.
    pub fn set(mut self, name: Value, value: Option<Value>) -> Outcome<()> {
        let text = name.str();
        if self.id.is_some() {
            let class = self.display_name();
            return fail!(TypeError, "cannot set '{text}' attribute of immutable type '{class}'");
        }
        match (text, value) {
            ("__name__", Some(value)) => self.name = value.expect_str("__name__").map(|_| value)?,
            ("__qualname__", Some(value)) => {
                self.qualified_name = value.expect_str("__qualname__").map(|_| value)?;
            }
            ("__bases__" | "__mro__" | "__dict__" | "__class__" | "__del__", _) => {
                return unsupported(format_args!("setting a class's {text}"));
            }
            (_, Some(value)) => self.dict.set_name(name, value),
            (_, None) if self.dict.remove(name)?.is_some() => {}
            (_, None) => {
                let class = self.display_name();
                return fail!(AttributeError, "type object '{class}' has no attribute '{text}'");
            }
        }
        lookup::forget(name);
        shape::invalidate(name);
        if text.starts_with("__") && SPECIAL_NAMES.contains(&text) {
            shape::invalidate_all();
            DEFINED
                .get()
                .iter()
                .filter(|it| it.derives_from(self))
                .for_each(|it| it.find_specials());
        }
        Ok(())
    }
}

/// A string that is made once and never freed.
pub fn permanent_name(cell: &Global<Option<Value>>, text: &str) -> Value {
    *cell.get().get_or_insert_with(|| heap::permanently(|| text.into()))
}

/// The string with this text, without allocating it anew.
macro_rules! name {
    ($text:literal) => {{
        static CELL: Global<Option<Value>> = Global::new(None);
        $crate::class::permanent_name(&CELL, $text)
    }};
}
pub(crate) use name;
