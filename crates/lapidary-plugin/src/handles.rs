//! The function that a pass runs on, seen from a plugin in Rust.
//!
//! The lifetime keeps every handle within its call, and none can be sent to another thread. Using an
//! op or value that was erased fails the pass; until it returns, all lists are then empty.

use std::fmt;
use std::iter::successors;
use std::marker::PhantomData;

use crate::abi::{self, Api, Handle, Text, c_string};

/// The function that a pass runs on.
///
/// ```
/// use lapidary_plugin::Function;
///
/// /// Rewrites `x * 2` as `x << 1`.
/// fn shift(function: Function<'_>) {
///     for op in function.ops().into_iter().filter(|op| op.name() == "mul") {
///         if let (&[x, factor], Some(product)) = (&op.operands()[..], op.result(0))
///             && factor.as_integer() == Some(2)
///             && let Some(shifted) = op.prepend("shl", Some(x.ty()), &[x, x.ty().integer(1)]).result(0)
///         {
///             product.replace_uses(shifted);
///             op.erase();
///         }
///     }
/// }
/// ```
#[derive(Clone, Copy)]
pub struct Function<'call> {
    api: &'call Api,
    thread: PhantomData<*const ()>,
}

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name<'call>(Function<'call>, Handle);

        impl PartialEq for $name<'_> {
            fn eq(&self, other: &Self) -> bool {
                self.1 == other.1
            }
        }

        impl Eq for $name<'_> {}

        impl fmt::Debug for $name<'_> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                // The upper half only says which call it belongs to.
                f.debug_tuple(stringify!($name)).field(&(self.1 as u32)).finish()
            }
        }

        impl std::hash::Hash for $name<'_> {
            fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
                self.1.hash(hasher);
            }
        }
    )*};
}

handles! {
    /// A sequence of ops.
    Block,
    /// An operation.
    Op,
    /// A result, a block argument or a constant.
    Value,
    /// The type of a value.
    Type,
}

fn some(handle: Handle) -> Option<Handle> {
    (handle != 0).then_some(handle)
}

/// What `get` gives for each index, up to the first none.
fn listed(get: extern "C" fn(Handle, usize) -> Handle, of: Handle) -> impl Iterator<Item = Handle> {
    (0..).map_while(move |index| some(get(of, index)))
}

/// Copies a string that the host has just returned.
fn returned(text: Text) -> Option<String> {
    // SAFETY: the host's strings live until the pass returns.
    unsafe { abi::string(text) }
}

impl<'call> Function<'call> {
    pub(crate) fn new(api: &'call Api) -> Self {
        Self { api, thread: PhantomData }
    }

    /// Its name.
    pub fn name(self) -> String {
        returned((self.api.function_name)()).unwrap_or_default()
    }

    fn blocks_from(self, entry: Handle) -> Vec<Block<'call>> {
        let handles = successors(some(entry), |&block| some((self.api.next_block)(block)));
        handles.map(|block| Block(self, block)).collect()
    }

    /// Its outermost blocks. The arguments of the first are its parameters.
    pub fn blocks(self) -> Vec<Block<'call>> {
        self.blocks_from((self.api.entry_block)(0, 0))
    }

    /// All its ops, each before those in its regions.
    pub fn ops(self) -> Vec<Op<'call>> {
        let in_reverse = |blocks: Vec<Block<'call>>| blocks.into_iter().flat_map(Block::ops).rev();
        let (mut all, mut pending) = (Vec::new(), Vec::from_iter(in_reverse(self.blocks())));
        while let Some(op) = pending.pop() {
            all.push(op);
            pending.extend(in_reverse(op.regions().concat()));
        }
        all
    }

    /// The integer type of that many bits.
    pub fn integer_type(self, width: u32) -> Type<'call> {
        Type(self, (self.api.integer_type)(width))
    }

    /// Adds to the statistic at that position of [the pass's list](crate::Pass::counting).
    pub fn count(self, statistic: usize, amount: u64) {
        (self.api.count)(statistic, amount);
    }

    /// Refuses the input.
    pub fn fail(self, message: &str) {
        Op(self, 0).fail(message);
    }
}

impl<'call> Block<'call> {
    /// Its arguments, which are LLVM's phis.
    pub fn arguments(self) -> Vec<Value<'call>> {
        listed(self.0.api.block_argument, self.1).map(|it| Value(self.0, it)).collect()
    }

    /// Its ops, in order.
    pub fn ops(self) -> Vec<Op<'call>> {
        let api = self.0.api;
        let handles = successors(some((api.first_op)(self.1)), |&op| some((api.next_op)(op)));
        handles.map(|op| Op(self.0, op)).collect()
    }
}

impl<'call> Op<'call> {
    /// LLVM's name where LLVM has the op (`mul` is also `arith.muli`), else as in `scf.for`.
    pub fn name(self) -> String {
        returned((self.0.api.op_name)(self.1)).unwrap_or_default()
    }

    /// Its operands. The first of a call is the callee.
    pub fn operands(self) -> Vec<Value<'call>> {
        listed(self.0.api.operand, self.1).map(|it| Value(self.0, it)).collect()
    }

    /// One of its results.
    pub fn result(self, index: usize) -> Option<Value<'call>> {
        some((self.0.api.result)(self.1, index)).map(|it| Value(self.0, it))
    }

    /// The blocks that it may go on to.
    pub fn successors(self) -> Vec<Block<'call>> {
        listed(self.0.api.successor, self.1).map(|it| Block(self.0, it)).collect()
    }

    /// The blocks of each of its regions that has any.
    pub fn regions(self) -> Vec<Vec<Block<'call>>> {
        listed(self.0.api.entry_block, self.1).map(|entry| self.0.blocks_from(entry)).collect()
    }

    /// Whether it has a flag as LLVM spells it, such as `nsw`, `volatile` or the predicate `slt`.
    pub fn has_flag(self, flag: &str) -> bool {
        // SAFETY: the string outlives the call.
        unsafe { (self.0.api.has_flag)(self.1, c_string(flag).as_ptr()) }
    }

    /// Sets or clears such a flag.
    pub fn set_flag(self, flag: &str, on: bool) {
        // SAFETY: the string outlives the call.
        unsafe { (self.0.api.set_flag)(self.1, c_string(flag).as_ptr(), on) }
    }

    /// Whether nothing uses it and it has no effect that must be kept.
    pub fn is_dead(self) -> bool {
        (self.0.api.is_dead)(self.1)
    }

    fn insert_with(
        self,
        insert: abi::Insert,
        name: &str,
        ty: Option<Type<'call>>,
        inputs: &[Value<'call>],
    ) -> Self {
        let (name, ty) = (c_string(name), ty.map_or(0, |ty| ty.1));
        let inputs: Vec<Handle> = inputs.iter().map(|input| input.1).collect();
        // SAFETY: the string and the array outlive the call.
        Op(self.0, unsafe { insert(self.1, name.as_ptr(), ty, inputs.as_ptr(), inputs.len()) })
    }

    /// Adds an op before this one, at the same source location. `ty` is that of its result.
    pub fn prepend(self, name: &str, ty: Option<Type<'call>>, operands: &[Value<'call>]) -> Self {
        self.insert_with(self.0.api.insert, name, ty, operands)
    }

    /// Adds a call before this op. A callee that the module lacks is declared.
    pub fn prepend_call(
        self,
        callee: &str,
        ty: Option<Type<'call>>,
        args: &[Value<'call>],
    ) -> Self {
        self.insert_with(self.0.api.insert_call, callee, ty, args)
    }

    /// Changes one operand.
    pub fn set_operand(self, index: usize, value: Value<'call>) {
        (self.0.api.set_operand)(self.1, index, value.1);
    }

    /// Erases the op, whose results must be unused.
    pub fn erase(self) {
        (self.0.api.erase)(self.1);
    }

    /// Tells the user, if remarks are on, what was done to the op or why it was left alone.
    pub fn remark(self, message: &str) {
        // SAFETY: the string outlives the call.
        unsafe { (self.0.api.remark)(self.1, c_string(message).as_ptr()) }
    }

    /// Refuses the input, pointing at this op.
    pub fn fail(self, message: &str) {
        // SAFETY: the string outlives the call.
        unsafe { (self.0.api.fail)(self.1, c_string(message).as_ptr()) }
    }
}

impl<'call> Value<'call> {
    /// Its type.
    pub fn ty(self) -> Type<'call> {
        Type(self.0, (self.0.api.type_of)(self.1))
    }

    /// The op whose result it is.
    pub fn defining_op(self) -> Option<Op<'call>> {
        some((self.0.api.defining_op)(self.1)).map(|it| Op(self.0, it))
    }

    /// The users of a result or an argument, once for each use.
    pub fn users(self) -> Vec<Op<'call>> {
        // SAFETY: no more than the slice's length is written.
        let fill = |users: &mut [Handle]| unsafe {
            (self.0.api.users)(self.1, users.as_mut_ptr(), users.len())
        };
        let mut users = vec![0; fill(&mut [])];
        fill(&mut users);
        users.into_iter().map(|it| Op(self.0, it)).collect()
    }

    /// The name of the global whose address it is.
    pub fn symbol_name(self) -> Option<String> {
        returned((self.0.api.symbol_name)(self.1))
    }

    /// The integer constant that it is, taken as signed.
    pub fn as_integer(self) -> Option<i64> {
        let mut number = 0;
        // SAFETY: the number outlives the call.
        unsafe { (self.0.api.as_integer)(self.1, &raw mut number) }.then_some(number)
    }

    /// Puts another value of the same type wherever this one is used.
    pub fn replace_uses(self, replacement: Self) {
        (self.0.api.replace_uses)(self.1, replacement.1);
    }
}

impl<'call> Type<'call> {
    /// The number of bits of an integer type.
    pub fn integer_width(self) -> Option<u32> {
        Some((self.0.api.integer_width)(self.1)).filter(|&width| width > 0)
    }

    /// A constant of this integer type: the number, truncated or sign-extended.
    pub fn integer(self, number: i64) -> Value<'call> {
        Value(self.0, (self.0.api.integer)(self.1, number))
    }
}
