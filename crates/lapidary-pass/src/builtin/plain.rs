//! Passes that leave the IR as it is.

use lapidary_ir::{Body, Module};

use crate::option::NAME_KIND;
use crate::{
    Contract, OptionText, OptionValue, Pass, PassContext, PassError, PassResult, Passes,
    PipelineError, Property, Role, Unit, pass,
};

pass! {
    /// Does nothing to the module. It is never skipped, so it shows what running a pass costs.
    struct NoOpModule("no-op-module") {}
}

pass! {
    /// Does nothing to each function. It is never skipped, so it shows what running a pass costs.
    struct NoOpFunction("no-op-function") {}
}

pass! {
    /// Runs the verifier.
    struct Verify("verify") {}
}

pass! {
    /// Takes the user's word that a property holds, as in `assume<name>`.
    struct Assume("assume") {
        /// The name of the property.
        property: Assumed = Assumed(None),
    }
}

struct Assumed(Option<Property>);

impl OptionValue for Assumed {
    const KIND: &'static str = NAME_KIND;

    fn parse(text: &OptionText<'_>) -> Result<Self, PipelineError> {
        let known: Vec<_> = text.passes().properties().map(|it| (it.name(), it)).collect();
        text.choose("property", &known).map(|property| Self(Some(property)))
    }

    fn print(&self) -> String {
        self.0.map_or("", Property::name).to_owned()
    }

    fn contract(&self) -> Contract {
        Contract::establishing(self.0)
    }
}

macro_rules! does_nothing {
    ($($pass:ty: $unit:ty),*) => {$(
        impl Pass<$unit> for $pass {
            fn run(&self, _: &mut $unit, _: &mut PassContext<'_, $unit>) -> PassResult {
                Ok(())
            }

            fn role(&self) -> Role {
                Role::Required
            }
        }
    )*};
}

does_nothing!(NoOpModule: Module, NoOpFunction: Body, Assume: Module, Assume: Body);

impl<U: Unit> Pass<U> for Verify {
    fn run(&self, unit: &mut U, cx: &mut PassContext<'_, U>) -> PassResult {
        unit.ir(&cx.scope).verify().map_err(PassError::fault)
    }

    fn role(&self) -> Role {
        Role::Required
    }
}

pub(super) fn register(passes: &mut Passes) {
    passes.add(NoOpModule::default);
    passes.add(NoOpFunction::default);
    passes.add::<Module, _>(Verify::default);
    passes.add::<Body, _>(Verify::default);
    passes.add::<Module, _>(Assume::default);
    passes.add::<Body, _>(Assume::default);
}
