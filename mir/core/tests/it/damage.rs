//! Damaged input gets errors and never a panic, and whatever is still accepted is a module that reads back.

use crate::serial::from_ron;
use crate::{TOUR, parse};
use fastrand::Rng;
use reed_mir::*;

fn survive(rounds: u64, read: impl Fn(&mut Rng) -> Option<Module>) {
    let accepted: Vec<Module> = (0..rounds).filter_map(|seed| read(&mut Rng::with_seed(seed))).collect();
    assert!(!accepted.is_empty() && accepted.len() < rounds as usize, "the damage has to matter, but not always");
    for printed in accepted.iter().map(text::print) {
        assert_eq!(text::print(&parse(&printed)), printed);
    }
}

#[test]
fn text() {
    let words: Vec<&str> = TOUR.split_inclusive([' ', '\n', '(', ')', ',']).collect();
    survive(2000, |rng| {
        let mut damaged = words.clone();
        damaged[rng.usize(..words.len())] = if rng.u8(..4) == 0 { "" } else { words[rng.usize(..words.len())] };
        text::parse_str(&damaged.concat()).ok()
    });
}

#[test]
fn ron() {
    let ron = serial::to_ron(&parse(TOUR));
    let digits: Vec<usize> = ron.match_indices(|it: char| it.is_ascii_digit()).map(|(at, _)| at).collect();
    survive(200, |rng| {
        let (at, mut damaged) = (digits[rng.usize(..digits.len())], ron.clone());
        damaged.replace_range(at..=at, ["0", "1", "3", "9", "40", "4294967295"][rng.usize(..6)]);
        from_ron(&damaged).ok()
    });
}

#[test]
fn binary() {
    let bytes = serial::to_bytes(&parse(TOUR));
    survive(4000, |rng| {
        let mut damaged = bytes.clone();
        damaged[rng.usize(..bytes.len())] = if rng.bool() { rng.u8(..12) } else { rng.u8(..) };
        serial::from_bytes(&damaged).ok()
    });
}
