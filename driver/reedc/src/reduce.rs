//! Shrinks text while a test of it holds, knowing only its words, lines and brackets.
//!
//! This is hierarchical delta debugging (Misherghi and Su, 2006) over the phrases at each depth of brackets, and then
//! local edits that unwrap groups and replace operands. Every accepted edit makes the text smaller, so it ends.

mod pieces;
pub mod subject;
pub mod trial;

use std::ops::Range;

use pieces::Pieces;

/// The most words and groups in a row that one local edit takes out.
const MAX_RUN: usize = 5;

/// Shrinks `text` until no edit passes `test`. An operand may be replaced by one of `fillers`.
pub fn shrink<E>(text: &str, fillers: &[&str], test: impl FnMut(&str) -> Result<bool, E>) -> Result<String, E> {
    let mut reducer = Reducer { pieces: Pieces::new(text), fillers, test };
    loop {
        let before = reducer.pieces.text();
        let mut depth = 0;
        while reducer.remove_phrases(depth)? {
            depth += 1;
        }
        reducer.pieces = Pieces::new(&reducer.pieces.text());
        for index in 0..reducer.pieces.len() {
            while reducer.edit_at(index)? {}
        }
        let after = reducer.pieces.text();
        if after == before {
            let lines = after.lines().map(str::trim_end).filter(|line| !line.is_empty());
            let tidy: String = lines.flat_map(|line| [line, "\n"]).collect();
            return Ok(if tidy.len() < after.len() && (reducer.test)(&tidy)? { tidy } else { after });
        }
        reducer.pieces = Pieces::new(&after);
    }
}

struct Reducer<'a, F> {
    pieces: Pieces,
    fillers: &'a [&'a str],
    test: F,
}

impl<E, F: FnMut(&str) -> Result<bool, E>> Reducer<'_, F> {
    /// Removes runs of phrases, long ones first, and later before earlier so that uses go before declarations.
    /// Says whether there was anything at this depth.
    fn remove_phrases(&mut self, depth: usize) -> Result<bool, E> {
        let mut phrases = self.pieces.phrases(depth);
        let mut run = phrases.len();
        let found_any = run > 0;
        while run > 0 {
            let mut end = phrases.len();
            while end > 0 {
                let start = end.saturating_sub(run);
                if self.attempt(&phrases[start..end], "")? {
                    phrases.drain(start..end);
                }
                end = start;
            }
            run /= 2;
        }
        Ok(found_any)
    }

    fn edit_at(&mut self, start: usize) -> Result<bool, E> {
        let items: Vec<_> = self.pieces.items_from(start).take(MAX_RUN).collect();
        for item in items.iter().rev() {
            // `if c { body }` and `f(x)` become what is in the brackets.
            if item.len() > 1 && self.attempt(&[start..item.start + 1, item.end - 1..item.end], "")? {
                return Ok(true);
            }
            for filler in [""].iter().chain(self.fillers) {
                if self.attempt(std::slice::from_ref(&(start..item.end)), filler)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn attempt(&mut self, ranges: &[Range<usize>], filler: &str) -> Result<bool, E> {
        let Some(candidate) = self.pieces.text_without(ranges, filler) else { return Ok(false) };
        let holds = (self.test)(&candidate)?;
        if holds {
            self.pieces.replace(ranges, filler);
        }
        Ok(holds)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shrunk(text: &str, test: impl Fn(&str) -> bool) -> String {
        shrink(text, &["0"], |text| Ok::<_, ()>(test(text))).unwrap()
    }

    #[test]
    fn only_what_the_test_needs_is_left() {
        let text = "func a() { one(); }\nfunc b() {\n    if x { two(\"}\", needle); }\n    three();\n}\n";
        assert_eq!(shrunk(text, |text| text.contains("needle")).trim(), "needle");
    }

    #[test]
    fn an_operand_that_must_be_there_becomes_a_filler() {
        let is_call = |text: &str| text.starts_with("f(") && text.ends_with(')') && text.len() > 3;
        assert_eq!(shrunk("f(g(long, [names]))", is_call), "f(0)");
    }

    #[test]
    fn brackets_need_not_match() {
        assert_eq!(shrunk(") é ( [ \"x } needle {", |text| text.contains("needle")).trim(), "needle");
    }
}
