//! Guesses which name a misspelt one was meant to be.

/// Longer names are not guessed at, since edit distance is quadratic.
const MAX_NAME_CHARS: usize = 64;

/// The candidate nearest to `wrong`, if it differs in case alone or in at most a third of the characters.
///
/// Ties go to the candidate that sorts first, so the answer does not depend on the order of `candidates`.
pub fn did_you_mean<'a>(wrong: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let length = wrong.chars().count();
    if length > MAX_NAME_CHARS {
        return None;
    }
    // Any two names of one letter are one edit apart, which says nothing.
    let budget = (length / 3).max(1).min(length.saturating_sub(1));
    let distance = |candidate: &str| {
        if candidate.eq_ignore_ascii_case(wrong) {
            Some(0)
        } else if candidate.chars().count().abs_diff(length) > budget {
            None
        } else {
            Some(strsim::osa_distance(wrong, candidate)).filter(|&edits| edits <= budget)
        }
    };
    let others = candidates.into_iter().filter(|&candidate| candidate != wrong);
    others.filter_map(|candidate| Some((distance(candidate)?, candidate))).min().map(|(_, candidate)| candidate)
}
