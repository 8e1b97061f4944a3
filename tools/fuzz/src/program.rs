//! Random Reed programs that know their own results.
//!
//! The backends share their lowering, so agreement among them proves little. A program is therefore run by an
//! interpreter of its own, and written out as a conformance fixture that states what the interpreter found.

mod arithmetic;
mod generate;
mod interpret;
mod print;
mod repair;
mod shrink;
mod tree;

use interpret::{Machine, Stop, Value};
pub use tree::Program;
use tree::{Number, Site};

impl Program {
    /// The program as a fixture: its source, after the outcome of each call with and without checks.
    pub fn fixture(&self) -> String {
        let mut machines = [true, false].map(|checks| Machine::new(self, checks));
        let mut marked = Vec::new();
        let mut text = format!("//! allow_warnings: true,\n//! tail_calls: {},\n//! calls: [\n", self.tail_calls);
        for call in &self.calls {
            let [on, off] = machines.each_mut().map(|machine| expectation(machine.call(call), &mut marked));
            let expect = if on == off { on } else { format!("Checks({on}, {off})") };
            let args: Vec<_> = call.args.iter().map(Number::to_string).collect();
            text += &format!("//!     (\"f{}({})\", {expect}),\n", call.func, args.join(", "));
        }
        text + "//! ],\n\n" + &print::source(self, &marked)
    }
}

fn expectation(result: Result<Value, Stop>, marked: &mut Vec<Site>) -> String {
    match result {
        Ok(Value::Number(number)) => format!("Is(\"{number}\")"),
        Err(Stop::Throw(..)) => "Exception".to_owned(),
        Err(Stop::Panic(message, frames)) => {
            let mut mark = |site| {
                let number = marked.iter().position(|&known| known == site).unwrap_or(marked.len());
                marked.extend((number == marked.len()).then_some(site));
                format!("m{number}")
            };
            format!("Panic({message:?}, {:?})", frames.into_iter().map(&mut mark).collect::<Vec<_>>())
        }
        _ => "Undefined".to_owned(),
    }
}
