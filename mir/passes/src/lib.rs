//! Optimisation and legalisation passes over the Reed MIR.
