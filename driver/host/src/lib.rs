//! Files, reed.ron and backend programs for the Reed compiler.
