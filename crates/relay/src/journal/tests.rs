//! Whole turns on virtual time, told to a real workspace.
