//! `print<name>`, `require<name>` and `invalidate<name>`, and the table of analyses that they use.

use lapidary_ir::{Body, Diagnostic, Module};

use crate::option::NAME_KIND;
use crate::{
    Analysis, ModuleAnalysis, OptionText, OptionValue, Pass, PassContext, PassResult, Passes,
    PipelineError, Prerequisites, Printable, Role, Setup, Unit, pass,
};

/// Computes an analysis, and returns its text if the last argument asks for it.
type Fetch<U> = fn(&U, &mut PassContext<'_, U>, bool) -> String;

#[derive(Clone, Copy)]
enum Fetcher {
    Function(Fetch<Body>),
    Module(Fetch<Module>),
}

/// An analysis that pipeline text can name.
#[derive(Clone, Copy)]
pub(crate) struct KnownAnalysis {
    pub(crate) name: &'static str,
    fetcher: Fetcher,
}

impl KnownAnalysis {
    pub(crate) fn unit_name(&self) -> &'static str {
        match self.fetcher {
            Fetcher::Function(_) => Body::NAME,
            Fetcher::Module(_) => Module::NAME,
        }
    }
}

impl Passes {
    fn add_known(&mut self, name: &'static str, fetcher: Fetcher) {
        self.analyses.retain(|known| known.name != name);
        self.analyses.push(KnownAnalysis { name, fetcher });
    }

    /// Makes an analysis that has no text known to `require<name>` and `invalidate<name>`.
    pub fn add_analysis<A: Analysis>(&mut self) {
        let fetch: Fetch<Body> = |body, cx, _| {
            cx.analysis::<A>(body);
            "computed\n".to_owned()
        };
        self.add_known(A::NAME, Fetcher::Function(fetch));
    }

    /// Makes an analysis known to `print<name>`, `require<name>` and `invalidate<name>`.
    pub fn add_printable<A: Printable>(&mut self) {
        let fetch: Fetch<Body> = |body, cx, is_shown| {
            let result = cx.analysis::<A>(body);
            if is_shown { result.print(body) } else { String::new() }
        };
        self.add_known(A::NAME, Fetcher::Function(fetch));
    }

    /// Makes an analysis of modules known to `print<name>`, `require<name>` and `invalidate<name>`.
    pub fn add_module_analysis<A: ModuleAnalysis>(&mut self) {
        let fetch: Fetch<Module> = |module, cx, is_shown| {
            let result = cx.module_analysis::<A>(module);
            if is_shown { result.print(module) } else { String::new() }
        };
        self.add_known(A::NAME, Fetcher::Module(fetch));
    }
}

/// One analysis, or all.
#[derive(Default)]
struct Chosen {
    name: Option<&'static str>,
    /// What the name stands for, once the pass is initialized.
    analyses: Vec<KnownAnalysis>,
}

impl OptionValue for Chosen {
    const KIND: &'static str = NAME_KIND;

    fn parse(text: &OptionText<'_>) -> Result<Self, PipelineError> {
        let known = text.passes().analyses.iter().map(|known| (known.name, Some(known.name)));
        let choices: Vec<_> = known.chain([("all", None)]).collect();
        Ok(Self { name: text.choose("analysis", &choices)?, analyses: Vec::new() })
    }

    fn print(&self) -> String {
        self.name.unwrap_or("all").to_owned()
    }
}

/// What the three passes do on each kind of unit.
trait Analysed: Unit {
    fn fetch(&mut self, it: KnownAnalysis, show: bool, cx: &mut PassContext<Self>) -> PassResult;
    fn forget(&self, name: Option<&str>, cx: &mut PassContext<Self>);
}

fn show<U: Unit>(title: &str, text: &str, cx: &mut PassContext<U>) {
    let gap = if text.starts_with('\n') { "" } else { " " };
    cx.print(&format!("{title}:{gap}{text}"));
}

impl Analysed for Body {
    fn fetch(&mut self, it: KnownAnalysis, is_shown: bool, cx: &mut PassContext) -> PassResult {
        if let Fetcher::Function(fetch) = it.fetcher {
            let text = fetch(self, cx, is_shown);
            if is_shown {
                let function = cx.symbols().display_name(cx.function());
                show(&format!("{} of '{function}'", it.name), &text, cx);
            }
        }
        Ok(())
    }

    fn forget(&self, name: Option<&str>, cx: &mut PassContext) {
        cx.scope.state.analyses.forget(name);
    }
}

impl Analysed for Module {
    fn fetch(
        &mut self,
        it: KnownAnalysis,
        is_shown: bool,
        cx: &mut PassContext<Self>,
    ) -> PassResult {
        let Fetcher::Module(fetch) = it.fetcher else {
            return cx.sweep(self, &Prerequisites::default(), |body, cx, _| {
                body.fetch(it, is_shown, cx)
            });
        };
        let text = fetch(self, cx, is_shown);
        if is_shown {
            show(it.name, &text, cx);
        }
        Ok(())
    }

    fn forget(&self, name: Option<&str>, cx: &mut PassContext<Self>) {
        cx.scope.analyses.forget(name);
        self.bodies().for_each(|(symbol, _)| cx.scope.functions[symbol].analyses.forget(name));
    }
}

impl Chosen {
    fn resolve<U: Unit>(&mut self, setup: &Setup<'_>) -> Result<(), Diagnostic> {
        let known = setup.passes().analyses.iter().copied();
        self.analyses = known.filter(|it| self.name.is_none_or(|name| name == it.name)).collect();
        let is_out_of_reach =
            |it: &KnownAnalysis| U::NAME != Module::NAME && it.unit_name() != U::NAME;
        match self.name.filter(|_| self.analyses.iter().any(is_out_of_reach)) {
            Some(name) => Err(Diagnostic::new(
                None,
                format!("'{name}' analyses a module, so it cannot stand in a function pipeline"),
            )),
            None => Ok(()),
        }
    }

    fn fetch<U: Analysed>(&self, unit: &mut U, show: bool, cx: &mut PassContext<U>) -> PassResult {
        self.analyses.iter().try_for_each(|&analysis| unit.fetch(analysis, show, cx))
    }
}

macro_rules! analysis_pass {
    ($doc:literal, $pass:ident($name:literal), |$chosen:ident, $unit:ident, $cx:ident| $run:expr) => {
        pass! {
            #[doc = $doc]
            struct $pass($name) {
                /// The name of the analysis.
                analysis: Chosen = Chosen::default(),
            }
        }

        impl<U: Analysed> Pass<U> for $pass {
            fn run(&self, $unit: &mut U, $cx: &mut PassContext<'_, U>) -> PassResult {
                let $chosen = &self.analysis;
                $run
            }

            fn initialize(&mut self, setup: &Setup<'_>) -> Result<(), Diagnostic> {
                self.analysis.resolve::<U>(setup)
            }

            fn role(&self) -> Role {
                Role::Required
            }
        }
    };
}

analysis_pass!("Prints an analysis, as in `print<liveness>`.", Print("print"), |it, unit, cx| {
    it.fetch(unit, true, cx)
});

analysis_pass!("Computes an analysis, unless it is cached.", Require("require"), |it, unit, cx| {
    it.fetch(unit, false, cx)
});

analysis_pass!("Drops an analysis from the cache.", Invalidate("invalidate"), |it, unit, cx| {
    unit.forget(it.name, cx);
    Ok(())
});

pub(super) fn register(passes: &mut Passes) {
    fn on<U: Analysed>(passes: &mut Passes) {
        passes.add::<U, _>(Print::default);
        passes.add::<U, _>(Require::default);
        passes.add::<U, _>(Invalidate::default);
    }
    on::<Module>(passes);
    on::<Body>(passes);
}
