//! Running a module as a program.

use std::io::{self, BufRead, Write};

use lapidary_ir::{Diagnostic, Int, Module, Symbol, Type};

use crate::check::Inputs;
use crate::data::Data;
use crate::datum::Datum;
use crate::libc::Process;
use crate::machine::{Machine, Outside, Program};
use crate::memory::Origin;
use crate::stop::{Step, Stop, malformed, unsupported};
use crate::world::World;

/// What to run, and what it is connected to.
#[non_exhaustive]
pub struct Invocation<'a> {
    /// The function to call.
    pub entry: Symbol,
    /// The program's name and arguments. An entry that takes `argc` and `argv` gets them as such;
    /// any other gets each after the first as a number.
    pub args: &'a [Vec<u8>],
    /// The most ops to run.
    pub steps: u64,
    /// Standard input.
    pub stdin: &'a mut dyn BufRead,
    /// Standard output.
    pub stdout: &'a mut dyn Write,
    /// Standard error.
    pub stderr: &'a mut dyn Write,
}

impl Invocation<'_> {
    /// A call of `entry` without arguments, input or a limit on steps, whose output is dropped.
    pub fn new(entry: Symbol) -> Self {
        // These have no size, so nothing is lost by leaking them.
        let stdin = Box::leak(Box::new(io::empty()));
        let (stdout, stderr) = (Box::leak(Box::new(io::sink())), Box::leak(Box::new(io::sink())));
        Self { entry, args: &[], steps: u64::MAX, stdin, stdout, stderr }
    }
}

/// How a program ended.
#[derive(Debug)]
pub enum Ending {
    /// The entry returned these values, each with its type.
    Returned(Vec<(Type, Datum)>),
    /// It stopped in another way, at the place that the diagnostic gives.
    Stopped(Stop, Diagnostic),
}

/// Runs the constructors of a module, an entry, and then what was registered to run at exit.
pub fn run(module: &Module, invocation: Invocation<'_>) -> Ending {
    let Invocation { entry, args, steps, stdin, stdout, stderr } = invocation;
    let bodies = |symbol| module.body(symbol);
    let program = Program::new(module.symbols(), &bodies);
    let triple = module.header.triple.map(|triple| module.cx().text(triple).into_owned());
    let process = Process::new(triple.unwrap_or_default(), stdin, stdout, stderr);
    let world = World::new(Inputs::default());
    let mut machine = Machine::new(program, world, Outside::Process(Box::new(process)), steps);
    let mut outcome = machine.run_entry(entry, args);
    if matches!(outcome, Ok(_) | Err(Stop::Exit(_))) {
        outcome = machine.run_exit_handlers().and(outcome);
    }
    outcome.map_or_else(
        |stop| {
            let diagnostic = Diagnostic::new(machine.origin(), stop.to_string());
            Ending::Stopped(stop, diagnostic)
        },
        Ending::Returned,
    )
}

impl Machine<'_> {
    fn run_entry(&mut self, entry: Symbol, args: &[Vec<u8>]) -> Step<Vec<(Type, Datum)>> {
        let signature =
            self.cx.function_type(self.program.symbols[entry].ty).ok_or_else(malformed)?;
        for destructor in self.listed_functions("llvm.global_dtors")? {
            self.process()?.exit_handlers.push((destructor, Data::new()));
        }
        for constructor in self.listed_functions("llvm.global_ctors")? {
            self.run(constructor, Data::new())?;
        }
        let args = match *signature.params {
            [Type::I32, Type::PTR] | [Type::I32, Type::PTR, Type::PTR] => {
                let count = Int::new(32, args.len() as u128).into();
                [count, self.string_list(args)?, self.string_list(&[])?].into_iter().collect()
            }
            ref types => self.parse_arguments(types, args.get(1..).unwrap_or_default())?,
        };
        let callee = self.address_of(entry)?.into();
        let results = self.run(callee, args)?;
        if let ([Type::I32], [status], "main") =
            (&*signature.results, &results[..], &*self.program.symbols.display_name(entry))
        {
            self.number(status, "the exit status")?;
        }
        Ok(signature.results.iter().copied().zip(results).collect())
    }

    fn run_exit_handlers(&mut self) -> Step {
        while let Some((handler, args)) = self.process()?.exit_handlers.pop() {
            self.run(handler, args)?;
        }
        Ok(())
    }

    /// The functions in `llvm.global_ctors` or `llvm.global_dtors`, by priority.
    fn listed_functions(&mut self, name: &str) -> Step<Vec<Datum>> {
        let (cx, symbols) = (self.cx, self.program.symbols);
        let variable = symbols.lookup(cx.name(name)).and_then(|list| symbols[list].as_variable());
        let Some(list) = variable.and_then(|variable| variable.initializer) else {
            return Ok(Vec::new());
        };
        if cx.is_zero(list) || cx.is_undef_or_poison(list) {
            return Ok(Vec::new());
        }
        let entries = (0..).map_while(|index| cx.member(list, index));
        let mut entries: Vec<_> = entries
            .filter_map(|entry| Some((cx.as_u64(cx.member(entry, 0)?)?, cx.member(entry, 1)?)))
            .filter(|&(_, function)| !cx.is_zero(function))
            .collect();
        entries.sort_by_key(|&(priority, _)| priority);
        entries.into_iter().map(|(_, function)| self.constant(function)).collect()
    }

    /// An array of strings that ends with a null pointer.
    fn string_list(&mut self, strings: &[Vec<u8>]) -> Step<Datum> {
        let (bits, size) = (self.pointer_bits(), self.layout(Type::PTR)?.size);
        let list = self.allocate(Origin::Heap, (strings.len() as u64 + 1) * size, size, bits)?;
        for (index, text) in (0..).zip(strings) {
            let string = self.new_string(text)?;
            self.store(list.plus(index * size), Type::PTR, &string.into())?;
        }
        self.store(list.plus(strings.len() as u64 * size), Type::PTR, &self.null())?;
        Ok(list.into())
    }

    fn parse_arguments(&self, types: &[Type], words: &[Vec<u8>]) -> Step<Data> {
        if words.len() != types.len() && !types.is_empty() {
            let (wanted, given) = (types.len(), words.len());
            return Err(unsupported(format_args!(
                "{given} arguments for an entry that takes {wanted}"
            )));
        }
        let parse = |ty, word: &str| match (self.cx.float_kind(ty), self.cx.int_width(ty)) {
            (Some(kind), _) => kind.nearest_to(word.parse().ok()?),
            (_, Some(1)) if word.parse::<bool>().is_ok() => Some((word == "true").into()),
            (_, Some(width @ ..=Int::MAX_WIDTH)) => {
                let number = word.parse().ok()?;
                let int = Int::from_signed(width, number);
                (int.signed() == number || int.unsigned() == number as u128).then_some(int)
            }
            _ => None,
        };
        let arguments = types.iter().zip(words).map(|(&ty, word)| {
            let word = String::from_utf8_lossy(word);
            let refusal =
                || unsupported(format_args!("'{word}' as a value of that parameter's type"));
            parse(ty, &word).map(Datum::from).ok_or_else(refusal)
        });
        arguments.collect()
    }
}
