//! Fixtures, their runner and backend comparison reports for Reed.
