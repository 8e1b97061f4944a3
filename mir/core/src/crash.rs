//! Says which function the compiler was working on when it crashed.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// The payload of a Rust panic that happened while a function was being worked on.
#[derive(Debug)]
pub struct Crash {
    /// The function's name.
    pub function: Option<String>,
    /// The panic's message.
    pub message: String,
}

impl Crash {
    /// Reads the payload that [`catch_unwind`] returned.
    pub fn from_payload(payload: Box<dyn Any + Send>) -> Crash {
        match payload.downcast::<Crash>() {
            Ok(crash) => *crash,
            Err(payload) => {
                let owned = payload.downcast_ref::<String>().map(String::as_str);
                let message = owned.or(payload.downcast_ref::<&str>().copied()).unwrap_or("unknown cause");
                Crash { function: None, message: message.to_owned() }
            }
        }
    }
}

/// Runs `work`, so that a Rust panic in it becomes a [`Crash`] that names the function.
pub fn in_function<R>(name: &str, work: impl FnOnce() -> R) -> R {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        resume_unwind(Box::new(Crash { function: Some(name.to_owned()), ..Crash::from_payload(payload) }))
    })
}
