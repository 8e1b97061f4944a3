//! A small Pascal compiler: the worked example of a frontend for the Reed MIR.
