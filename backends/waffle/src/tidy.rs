//! Removes most of the gets and sets from waffle's output, which stores every impure result and copies every
//! argument of every edge. No other instruction changes or moves.

use crate::tokens::{Token, Tokens};
use crate::variables::{Variable, Variables};
use reed_encoder::{Listing, Webs};

/// Declares the locals in `listing`, and makes the tokens name them.
pub(crate) fn tidy(tokens: &mut Tokens, webs: &mut Webs, listing: &mut Listing, keep_params: bool) {
    let params = listing.params() as usize;
    let Some(Variables { all, segments }) = Variables::split(tokens, params) else {
        return tokens.locals[params..].iter().for_each(|&ty| _ = listing.add_local(ty));
    };
    keep_on_stack(&mut tokens.list, &all);

    webs.clear();
    all.iter().for_each(|variable| _ = webs.add(variable.ty, variable.hull));
    let mut copies = copies(&tokens.list);
    copies.sort_by_key(|copy| std::cmp::Reverse(copy.priority));
    for &Transfer { from, to, .. } in &copies {
        webs.join(from, to, |variable, out| {
            let mut own = segments.get(variable as usize).to_vec();
            own.sort_unstable_by_key(|segment| segment.start);
            own.into_iter().for_each(|segment| out.insert(segment));
        });
    }
    webs.assign(listing, keep_params);

    for token in &mut tokens.list {
        if let Token::Get(variable) | Token::Set(variable) = token {
            *variable = webs.local(*variable);
        }
    }
    for copy in copies.iter().filter(|copy| webs.local(copy.from) == webs.local(copy.to)) {
        copy.places.into_iter().for_each(|place| tokens.list[place] = Token::Removed);
    }
}

/// Drops the values that nothing reads, and leaves on the stack those whose only get begins a later statement of
/// the same run, or follows such a get.
fn keep_on_stack(tokens: &mut [Token], variables: &[Variable]) {
    // The sets that could still be taken back, in order.
    let mut waiting: Vec<usize> = Vec::new();
    let mut set_at = vec![usize::MAX; variables.len()];
    // While the statement has pushed nothing else, the sets of the first and the last value that it has taken.
    let mut taken: Option<Option<(usize, usize)>> = None;
    for place in 0..tokens.len() {
        if let (Token::Get(variable), Some(so_far)) = (tokens[place], &mut taken) {
            let set = set_at[variable as usize];
            if waiting.binary_search(&set).is_ok() && so_far.is_none_or(|(_, last)| last < set) {
                *so_far = Some((so_far.map_or(set, |(first, _)| first), set));
                (tokens[set], tokens[place]) = (Token::Removed, Token::Removed);
                continue;
            }
        }
        if let Some((first, _)) = taken.take().flatten() {
            waiting.truncate(waiting.partition_point(|&set| set < first));
        }
        match tokens[place] {
            Token::Set(variable) => {
                let Variable { sets, gets, .. } = variables[variable as usize];
                if gets == 0 {
                    tokens[place] = Token::Drop;
                } else if (sets, gets) == (1, 1) && !matches!(tokens.get(place + 1), Some(Token::Set(_))) {
                    set_at[variable as usize] = place;
                    waiting.push(place);
                }
                taken = Some(None);
            }
            Token::Block | Token::Loop | Token::If(..) | Token::Else(_) | Token::End(_) => waiting.clear(),
            _ => {}
        }
    }
}

/// A get whose value goes straight to a set.
struct Transfer {
    from: u32,
    to: u32,
    places: [usize; 2],
    /// The number of loops around it.
    priority: u32,
}

/// An edge pushes all its arguments, and then sets its parameters from the last to the first.
fn copies(tokens: &[Token]) -> Vec<Transfer> {
    let (mut copies, mut pushed, mut priority) = (Vec::new(), Vec::new(), 0);
    for (place, &token) in tokens.iter().enumerate() {
        match token {
            Token::Get(_) | Token::Constant(..) => pushed.push(place),
            Token::Set(to) => {
                if let Some(get) = pushed.pop()
                    && let Token::Get(from) = tokens[get]
                {
                    copies.push(Transfer { from, to, places: [get, place], priority });
                }
            }
            Token::Loop => priority += 1,
            Token::End(opening) if matches!(tokens[opening as usize], Token::Loop) => priority -= 1,
            _ => pushed.clear(),
        }
    }
    copies
}
