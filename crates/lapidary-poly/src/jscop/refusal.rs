//! Why an edit of a model was not made.

use std::fmt;

use lapidary_isl::Error;

/// Why a region did not take a new order.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Refusal {
    /// The work budget ran out before it was known whether the order is legal.
    Budget,
    /// It is malformed, or breaks a dependence. The text says where and how.
    Invalid(String),
}

#[doc(hidden)]
impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        match error {
            Error::Budget => Self::Budget,
            Error::Failed(message) => Self::Invalid(message),
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Budget => Error::Budget.fmt(f),
            Self::Invalid(message) => f.write_str(message),
        }
    }
}

impl std::error::Error for Refusal {}
