//! One call of a plugin's pass, and the handles that are valid during it.
//!
//! A handle holds the number of its call and a position in that call's table. So no handle is ever
//! followed as a pointer, and one that was kept, mixed up or made up is found out.

use std::cell::Cell;
use std::ffi::CString;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU32, Ordering};

use lapidary_ir::{Block, Body, Diagnostic, Op, Type, Value};
use lapidary_pass::{PassContext, PassError, PassResult, Statistic};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::abi::{Handle, Text, c_string, panic_message};

thread_local! {
    /// The call that this thread is in, while no function of the API is using it.
    static CURRENT: Cell<Option<NonNull<()>>> = const { Cell::new(None) };
}

/// What a handle stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Entity {
    Block(Block),
    Op(Op),
    Value(Value),
    Type(Type),
}

/// How the API was misused, to follow "it passed".
pub(super) type Checked<T> = Result<T, String>;

pub(super) struct Call<'a, 'cx> {
    pub(super) body: &'a mut Body,
    pub(super) cx: &'a mut PassContext<'cx>,
    pub(super) statistics: &'static [Statistic],
    pub(super) outcome: PassResult,
    number: u32,
    entities: Vec<Entity>,
    positions: FxHashMap<Entity, u32>,
    strings: FxHashSet<CString>,
}

impl<'a, 'cx> Call<'a, 'cx> {
    pub(super) fn new(
        body: &'a mut Body,
        cx: &'a mut PassContext<'cx>,
        statistics: &'static [Statistic],
    ) -> Self {
        static CALLS: AtomicU32 = AtomicU32::new(0);
        let number = CALLS.fetch_add(1, Ordering::Relaxed) | 1 << 31;
        let (entities, positions, strings) = Default::default();
        Self { body, cx, statistics, outcome: Ok(()), number, entities, positions, strings }
    }

    /// Lets the API reach this call while `work`, which cannot unwind, runs on this thread.
    pub(super) fn during(mut self, work: impl FnOnce()) -> PassResult {
        let outer = CURRENT.replace(Some(NonNull::from(&mut self).cast()));
        work();
        CURRENT.set(outer);
        self.outcome
    }

    /// The handle of something, or 0 for nothing.
    pub(super) fn handle(&mut self, entity: Option<Entity>) -> Handle {
        let Some(entity) = entity else { return 0 };
        let position = *self.positions.entry(entity).or_insert_with(|| {
            self.entities.push(entity);
            self.entities.len() as u32 - 1
        });
        u64::from(self.number) << 32 | u64::from(position)
    }

    /// A string that lives as long as the call.
    pub(super) fn text(&mut self, text: impl AsRef<[u8]>) -> Text {
        let text = c_string(text);
        if !self.strings.contains(&text) {
            self.strings.insert(text.clone());
        }
        self.strings.get(&text).map_or(std::ptr::null(), |kept| kept.as_ptr())
    }

    fn entity(&self, handle: Handle) -> Checked<Entity> {
        let known = self.entities.get(handle as u32 as usize);
        let is_live = |op| self.body.is_live(op);
        match known.copied().filter(|_| handle >> 32 == u64::from(self.number)) {
            None if handle == 0 => Err("a null handle".into()),
            None => Err("a handle that this call did not get".into()),
            Some(Entity::Op(op)) if !is_live(op) => Err("an op that was erased".into()),
            Some(Entity::Block(block)) if !self.body.is_block_live(block) => {
                Err("a block that was erased".into())
            }
            Some(Entity::Value(value)) if !value.is_const() && self.is_erased(value) => {
                Err("a value that was erased".into())
            }
            Some(entity) => Ok(entity),
        }
    }

    fn is_erased(&self, value: Value) -> bool {
        match self.body.defining_op(value) {
            Some(op) => !self.body.is_live(op),
            None => self.body.defining_block(value).is_none_or(|it| !self.body.is_block_live(it)),
        }
    }
}

macro_rules! lookups {
    ($($method:ident: $kind:ident = $name:literal,)*) => {
        impl Call<'_, '_> {$(
            pub(super) fn $method(&self, handle: Handle) -> Checked<$kind> {
                match self.entity(handle)? {
                    Entity::$kind(found) => Ok(found),
                    _ => Err(concat!("a handle that is not ", $name).into()),
                }
            }
        )*}
    };
}

lookups! {
    block: Block = "a block",
    op: Op = "an op",
    value: Value = "a value",
    ty: Type = "a type",
}

/// What a function of the API can return.
pub(super) trait Answer {
    /// What it returns when it can do nothing. That ends a plugin's loops, and is safe to read.
    const NOTHING: Self;
}

macro_rules! answers {
    ($($ty:ty = $nothing:expr),*) => {$(
        impl Answer for $ty {
            const NOTHING: Self = $nothing;
        }
    )*};
}

answers!(() = (), bool = false, u32 = 0, u64 = 0, usize = 0, Text = c"".as_ptr());

/// Does the work of the API's function `name`. Outside a call, or once that has failed, it is
/// not done.
pub(super) fn serve<T: Answer>(
    name: &str,
    work: impl FnOnce(&mut Call<'_, '_>) -> Checked<T>,
) -> T {
    let Some(current) = CURRENT.take() else { return T::NOTHING };
    // SAFETY: `during` keeps the call alive and untouched while the pointer is set, and taking the
    // pointer made this the only reference. `work` cannot name the lifetimes, so nothing escapes.
    let call = unsafe { current.cast::<Call<'_, '_>>().as_mut() };
    let mut answer = T::NOTHING;
    if call.outcome.is_ok() {
        let fault = |message| Err(PassError::fault(Diagnostic::new(None, message)));
        match catch_unwind(AssertUnwindSafe(|| work(call))) {
            Ok(Ok(found)) => answer = found,
            Ok(Err(misuse)) => call.outcome = fault(format!("it passed {misuse} to '{name}'")),
            Err(panic) => {
                call.outcome = fault(format!("'{name}' panicked: {}", panic_message(&*panic)));
            }
        }
    }
    CURRENT.set(Some(current));
    answer
}
