//! Decides which builds of a program agree.

use reed_mir::PanicKind;
use reed_run::{Failure, FailureKind, Stop};

use super::measure::{Behaviour, Measured};
use super::report::{Build, Verdict};

/// Gives each build its verdict. The behaviour to agree with is the most usual one, of the checked builds if any ran.
pub(super) fn judge(measured: Vec<Measured>) -> Vec<Build> {
    let any_checked = measured.iter().any(|each| each.mode.is_checked() && each.behaviour.is_some());
    let voters = || {
        measured.iter().filter(|each| each.mode.is_checked() == any_checked).filter_map(|each| each.behaviour.as_ref())
    };
    let votes = |behaviour: &&Behaviour| voters().filter(|other| other.matches(behaviour)).count();
    let usual = voters().rev().max_by_key(votes).cloned();
    // A program that reads the clock varies in most builds. One build that alone does so is wrong.
    let ran = measured.iter().filter(|each| each.behaviour.is_some()).count();
    let varies = measured.iter().filter(|each| each.varies).count() * 2 > ran;

    let verdict = |each: &Measured| match (&each.behaviour, &usual) {
        _ if each.build.error.is_some() => Verdict::Failed,
        (Some(_), Some(_)) if varies => Verdict::Varies,
        (Some(own), Some(usual)) if own.matches(usual) && !each.varies => Verdict::Agrees,
        (Some(_), Some(usual)) if any_checked && !each.mode.is_checked() && usual.fails_a_check() => Verdict::Unchecked,
        (Some(_), Some(_)) => Verdict::Differs,
        _ => Verdict::NotRun,
    };
    measured.into_iter().map(|each| Build { verdict: verdict(&each), ..each.build }).collect()
}

impl Behaviour {
    /// Whether the two are the same in all that the language defines.
    pub(super) fn matches(&self, other: &Behaviour) -> bool {
        let (Some(own), Some(theirs)) = (self.failure(), other.failure()) else { return self == other };
        let place = |failure: &Failure| failure.frames.first()?.location.clone();
        let same_place = place(own).zip(place(theirs)).is_none_or(|(own, theirs)| own == theirs);
        own.kind == theirs.kind
            && (own.kind != FailureKind::Panic || (own.message == theirs.message && same_place))
            && (own.kind == FailureKind::Timeout || self.output == other.output)
    }

    /// How it ended, in a line.
    pub(super) fn result(&self) -> String {
        match &self.ending {
            Ok(results) => results.join(", "),
            Err(Stop::Failed(Failure { kind, message, frames, .. })) => {
                match frames.first().and_then(|frame| frame.location.as_ref()) {
                    Some(at) => format!("{kind}: {message} at {}:{}:{}", at.source.path, at.line, at.column),
                    None => format!("{kind}: {message}"),
                }
            }
            Err(stop) => stop.to_string(),
        }
    }

    /// Whether it ends in a panic that a mode without checks does not raise.
    fn fails_a_check(&self) -> bool {
        use PanicKind::{AssertionFailed, Explicit, StackOverflow, Unreachable};
        let dropped = PanicKind::ALL
            .iter()
            .filter(|kind| !matches!(kind, AssertionFailed | Explicit | StackOverflow | Unreachable));
        let mut openings = dropped.filter_map(|kind| kind.template().split('{').next());
        self.failure().is_some_and(|failure| {
            failure.kind == FailureKind::Panic && openings.any(|text| failure.message.starts_with(text))
        })
    }

    fn failure(&self) -> Option<&Failure> {
        if let Err(Stop::Failed(failure)) = &self.ending { Some(failure) } else { None }
    }
}
