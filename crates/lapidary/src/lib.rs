//! An optimizing middle end.
