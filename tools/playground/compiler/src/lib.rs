//! The compiler behind the playground. The page writes a JSON request at [`reserve`], calls [`respond`], and reads
//! the JSON response at [`address`]. `src/protocol.ts` has the types of both.

// The lint covers `no_mangle`, without which a module exports nothing. There is no `unsafe` block.
#![allow(unsafe_code)]

mod answer;

use std::cell::RefCell;

thread_local! {
    static MESSAGE: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// Makes room for a request of this many bytes, and returns its address.
#[unsafe(no_mangle)]
pub extern "C" fn reserve(len: usize) -> *mut u8 {
    MESSAGE.set(vec![0; len]);
    address()
}

/// Replaces the request with its response, and returns the length of that.
#[unsafe(no_mangle)]
pub extern "C" fn respond() -> usize {
    let request = serde_json::from_slice(&MESSAGE.take()).expect("the page sends a valid request");
    MESSAGE.set(serde_json::to_vec(&answer::answer(&request)).expect("a response is plain data"));
    MESSAGE.with_borrow(Vec::len)
}

/// The address of the request or response.
#[unsafe(no_mangle)]
pub extern "C" fn address() -> *mut u8 {
    MESSAGE.with_borrow_mut(Vec::as_mut_ptr)
}
