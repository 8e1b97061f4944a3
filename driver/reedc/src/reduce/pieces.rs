//! Text as words, strings and marks, with its brackets paired. A piece that is taken out stays, empty.

use std::ops::Range;

struct Piece {
    /// The white space before it.
    space: String,
    word: String,
    /// How many pairs of brackets enclose it.
    depth: usize,
    /// The index after it or, if it opens a group, after that.
    end: usize,
    closes: bool,
}

pub struct Pieces {
    pieces: Vec<Piece>,
    last_space: String,
}

impl Pieces {
    pub fn new(text: &str) -> Pieces {
        let (mut pieces, mut open, mut rest) = (Vec::<Piece>::new(), Vec::<usize>::new(), text);
        while !rest.trim_start().is_empty() {
            let (space, after) = rest.split_at(rest.len() - rest.trim_start().len());
            let (word, after) = after.split_at(word_length(after));
            let pairs =
                |&mut opener: &mut usize| matches!((&*pieces[opener].word, word), ("(", ")") | ("[", "]") | ("{", "}"));
            let (opener, end) = (open.pop_if(pairs), pieces.len() + 1);
            opener.into_iter().for_each(|opener| pieces[opener].end = end);
            pieces.push(Piece { space: space.into(), word: word.into(), depth: 0, end, closes: opener.is_some() });
            open.extend(matches!(word, "(" | "[" | "{").then_some(end - 1));
            rest = after;
        }
        let mut depth = 0;
        for (index, piece) in pieces.iter_mut().enumerate() {
            depth -= usize::from(piece.closes);
            piece.depth = depth;
            depth += usize::from(piece.end > index + 1);
        }
        Pieces { pieces, last_space: rest.into() }
    }

    pub fn len(&self) -> usize {
        self.pieces.len()
    }

    pub fn text(&self) -> String {
        self.pieces.iter().flat_map(|piece| [&*piece.space, &piece.word]).chain([&*self.last_space]).collect()
    }

    /// The words and groups from `start` to the end of the enclosing group.
    pub fn items_from(&self, start: usize) -> impl Iterator<Item = Range<usize>> {
        let item = |index: usize| self.pieces.get(index).filter(|piece| !piece.closes).map(|piece| index..piece.end);
        let next =
            move |last: &Range<usize>| item((last.end..self.len()).find(|&index| !self.pieces[index].word.is_empty())?);
        std::iter::successors(item(start).filter(|_| !self.pieces[start].word.is_empty()), next)
    }

    /// The statements, lines and list items at this depth.
    pub fn phrases(&self, depth: usize) -> Vec<Range<usize>> {
        let mut phrases: Vec<Range<usize>> = Vec::new();
        let here = self
            .pieces
            .iter()
            .enumerate()
            .filter(|(_, piece)| piece.depth == depth && !piece.closes && !piece.word.is_empty());
        for (index, piece) in here {
            let goes_on = |last: &Range<usize>| {
                let ended = matches!((&*self.pieces[last.end - 1].word, &*piece.word), (";" | ",", _) | (")", "("));
                last.end == index && !ended && !piece.space.contains('\n')
            };
            match phrases.last_mut() {
                Some(last) if goes_on(last) => last.end = piece.end,
                _ => phrases.push(index..piece.end),
            }
        }
        phrases
    }

    /// The text with `filler` in place of the first range and without the others, if that is a step forward.
    pub fn text_without(&self, ranges: &[Range<usize>], filler: &str) -> Option<String> {
        let removed = ranges.iter().flat_map(|range| &self.pieces[range.clone()]);
        let removed: String = removed.flat_map(|piece| [&*piece.space, &piece.word]).collect();
        // Of two words of one length the one that sorts first counts as smaller, so `0` replaces `x` but not itself.
        if (filler.len(), filler) >= (removed.trim().len(), removed.trim()) {
            return None;
        }
        let (mut text, mut kept_from) = (String::new(), 0);
        for (number, range) in ranges.iter().enumerate() {
            text.extend(self.pieces[kept_from..range.start].iter().flat_map(|piece| [&*piece.space, &piece.word]));
            text.extend([
                self.space_for(range, number == 0 && !filler.is_empty()),
                if number == 0 { filler } else { "" },
            ]);
            kept_from = range.end;
        }
        text.extend(self.pieces[kept_from..].iter().flat_map(|piece| [&*piece.space, &piece.word]));
        Some(text + &self.last_space)
    }

    /// Makes the edit that [`text_without`](Self::text_without) shows.
    pub fn replace(&mut self, ranges: &[Range<usize>], filler: &str) {
        let spaces =
            ranges.iter().enumerate().map(|(number, range)| self.space_for(range, number == 0 && !filler.is_empty()));
        let spaces: Vec<_> = spaces.map(str::to_owned).collect();
        for (range, space) in ranges.iter().zip(spaces) {
            for index in range.clone() {
                let piece = &mut self.pieces[index];
                (piece.space, piece.word, piece.end, piece.closes) = (String::new(), String::new(), index + 1, false);
            }
            self.pieces[range.start].space = space;
        }
        self.pieces[ranges[0].start].word = filler.to_owned();
    }

    /// The space before a range stays if what comes next would otherwise lose its line, or run into a word.
    fn space_for(&self, range: &Range<usize>, is_filled: bool) -> &str {
        let own = &self.pieces[range.start].space;
        let next = self.pieces[range.end..].iter().find(|piece| !piece.word.is_empty() || !piece.space.is_empty());
        let (space, word) = next.map_or((&*self.last_space, ""), |piece| (&piece.space, &piece.word));
        let is_needed =
            if own.contains('\n') { !space.contains('\n') } else { space.is_empty() && word.starts_with(is_in_word) };
        if is_filled || is_needed { own } else { "" }
    }
}

/// The marks are those in the names of Reed's built-ins, MIR's values and WebAssembly's items.
fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || "_@%$#!".contains(c)
}

fn word_length(text: &str) -> usize {
    let first = text.chars().next().map_or(0, char::len_utf8);
    if text.starts_with('"') {
        let mut escaped = true;
        let end = text.find(|c| {
            let ends = c == '\n' || (c == '"' && !escaped);
            escaped = c == '\\' && !escaped;
            ends
        });
        return end.filter(|&end| text[end..].starts_with('"')).map_or(first, |end| end + 1);
    }
    text.find(|c| !is_in_word(c)).unwrap_or(text.len()).max(first)
}
