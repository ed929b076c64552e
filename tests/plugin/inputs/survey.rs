//! A plugin on the safe Rust side, which between its passes uses every function of the ABI.

#![forbid(unsafe_code)]

use lapidary_plugin::{Function, Pass, Plugin};

struct Survey {
    hook: String,
}

impl Plugin for Survey {
    const NAME: &str = "survey";
    const PASSES: &[Pass<Self>] = &[
        Pass::new("describe", "Remarks on each op.", describe).required(),
        Pass::new("edit", "Edits.", edit).thread_safe().counting(&["Erased"]).at("start"),
        Pass::new("panics", "Has a bug.", |_, _| panic!("on purpose")),
        Pass::new("refuses", "Takes no input.", |_, function| function.fail("not this one")),
    ];

    fn new(arguments: &[&str]) -> Result<Self, String> {
        match arguments {
            [hook] => Ok(Self { hook: hook.to_string() }),
            _ => Err("name one hook".into()),
        }
    }
}

fn describe(_: &Survey, function: Function<'_>) {
    let blocks = function.blocks();
    for op in function.ops() {
        let mut words = vec![function.name(), op.name()];
        words.extend(["nsw", "slt"].into_iter().filter(|it| op.has_flag(it)).map(String::from));
        for operand in op.operands() {
            let known = operand.symbol_name().or(operand.as_integer().map(|it| it.to_string()));
            words.push(known.or(operand.defining_op().map(|it| it.name())).unwrap_or("arg".into()));
        }
        let targets = op.successors().into_iter();
        words.extend(targets.map(|to| format!("{:?}", blocks.iter().position(|&it| it == to))));
        if let Some(result) = op.result(0) {
            words.push(format!("{:?} x{}", result.ty().integer_width(), result.users().len()));
        }
        op.remark(&words.join(" "));
    }
}

fn edit(survey: &Survey, function: Function<'_>) {
    let (entry, bit) = (function.blocks()[0], function.integer_type(1));
    let (first, x) = (entry.ops()[0], entry.arguments()[0]);
    let negative = first.prepend("icmp", Some(bit), &[x, x]);
    negative.set_flag("sle", true);
    negative.set_operand(1, x.ty().integer(-1));
    first.prepend_call(&survey.hook, None, &Vec::from_iter(negative.result(0)));
    for op in function.ops() {
        if let Some(result) = op.result(0).filter(|_| op.name() == "freeze") {
            result.replace_uses(op.operands()[0]);
        }
        if op.is_dead() {
            op.erase();
            function.count(0, 1);
        }
    }
}

lapidary_plugin::export!(Survey);
