//! Passes that move ops down, toward their users.

mod control_flow;
mod limits;
mod operand_defs;
mod records;

pub use self::control_flow::{ControlFlowSink, control_flow_sink};
pub use self::operand_defs::SinkOperandDefs;
