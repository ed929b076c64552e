//! Passes that move ops down, toward their users.

mod control_flow;
mod operand_defs;
mod reach;
mod records;

pub use self::control_flow::{ControlFlowSink, control_flow_sink};
pub use self::operand_defs::SinkOperandDefs;
