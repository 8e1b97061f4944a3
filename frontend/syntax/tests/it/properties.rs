//! What formatting always keeps, over the project's own files and over random programs.

use fastrand::Rng;

use crate::{TOUR, corpus, formatted, generate, parsed, shape, tokens};

/// The text of the comments, without white space.
fn comments(text: &str) -> String {
    let mut rest = text.to_owned();
    tokens(text).iter().rev().for_each(|token| rest.replace_range(token.range.bytes(), ""));
    rest.split_whitespace().collect()
}

/// Formats `text`, and checks that the result has the same tree and comments, and is formatted.
#[track_caller]
fn checked(text: &str) -> String {
    let once = formatted(text);
    assert!(shape(&once) == shape(text), "another tree:\n{text}\n=====\n{once}");
    assert!(comments(&once) == comments(text), "other comments:\n{text}\n=====\n{once}");
    let twice = formatted(&once);
    assert!(twice == once, "not idempotent:\n{text}\n=====\n{once}\n=====\n{twice}");
    once
}

/// The tokens of `text`, with what `gap` gives around each.
fn respaced(text: &str, mut gap: impl FnMut() -> String) -> String {
    tokens(text).iter().flat_map(|token| [gap(), text[token.range.bytes()].into()]).collect::<String>() + &gap()
}

/// `text` with comments of every kind before about one token in `rarity`.
fn commented(text: &str, rarity: u32, random: &mut Rng) -> String {
    respaced(text, || {
        let mut gap = String::from(" ");
        while random.u32(..rarity) == 0 {
            let forms =
                ["// N\n", "/* N */", "/* N */ ", "\n", "\n\n", "\n/// N \n", "/* N\n * b\n */", "/* N\n  b */\n"];
            gap += &random.choice(forms).unwrap().replace('N', &random.u16(..).to_string());
        }
        gap
    })
}

#[test]
fn the_projects_files_keep_their_trees_and_comments() {
    for (_, text) in corpus().iter().filter(|(_, text)| text.len() < 40_000 && parsed(text).diagnostics.is_empty()) {
        checked(text);
    }
}

#[test]
fn a_comment_can_be_in_any_gap() {
    let mut random = Rng::with_seed(1);
    for rarity in [2, 3, 5, 10, 30] {
        for _ in 0..5 {
            checked(&commented(TOUR, rarity, &mut random));
        }
    }
}

#[test]
fn random_programs_keep_their_trees_and_comments() {
    let count = std::env::var("REED_FORMAT_SEEDS").map_or(500, |count| count.parse().unwrap());
    for seed in 0..count {
        let mut random = Rng::with_seed(seed);
        let text = generate::program(&mut random);
        let plain = checked(&text);
        assert!(plain.lines().all(|line| !line.ends_with(' ')), "{plain}");
        let broken = respaced(&text, || random.choice([" ", "\n", "\t  ", " \n "]).unwrap().into());
        assert!(formatted(&broken) == plain, "the layout of the input shows:\n{text}");
        checked(&commented(&text, random.u32(2..30), &mut random));
    }
}
