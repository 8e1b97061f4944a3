//! Side-by-side measurements of Reed and its peers.
