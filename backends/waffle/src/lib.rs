//! The waffle backend of the Reed MIR.
