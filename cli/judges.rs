//! How judging systems call a checker or a validator, and what they want back.

use std::ffi::OsString;

use clap::Parser;
use statewave::puzzle::Rejection;
use statewave::text::Markup;

use crate::args::Args;
use crate::exit::Exit;

pub(crate) type Verdict = Result<(), Rejection>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Convention {
    Testlib,
    Kattis,
    Ejudge,
}

/// What Polygon passes to every checker and validator.
#[derive(Debug, clap::Args)]
pub(crate) struct TestlibArgs {
    /// Ignored; testlib's callers pass it
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    testset: Option<OsString>,
    /// Ignored; testlib's callers pass it
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    group: Option<OsString>,
}

impl Convention {
    /// That of a command line which runs a checker, even if it cannot be parsed.
    pub fn of(words: &[OsString]) -> Option<Self> {
        let has = |flag| words.iter().any(|word| word == flag);
        (words.get(1)? == "check").then(|| match () {
            () if has("--kattis") => Self::Kattis,
            () if has("--ejudge") => Self::Ejudge,
            () => Self::Testlib,
        })
    }

    /// Rewrites a checker's arguments where the convention has forms that no usual parser takes.
    pub fn adapt(self, words: &mut Vec<OsString>) {
        if self == Self::Kattis {
            // The problem's own flags follow the feedback folder, which completes the command.
            let flag = words.iter().position(|word| word == "--kattis").unwrap_or(0);
            let end =
                (flag + 1..words.len()).find(|&end| Args::try_parse_from(&words[..end]).is_ok());
            words.truncate(end.unwrap_or(words.len()));
        } else if let Some(word) = words.iter_mut().find(|word| word.eq_ignore_ascii_case("-appes"))
        {
            *word = "--appes".into();
        }
    }

    pub fn exit(self, verdict: &Verdict) -> Exit {
        let [accepted, wrong, malformed, failed] = match self {
            Self::Testlib => [0, 1, 2, 3],
            Self::Kattis => [42, 43, 43, 3],
            Self::Ejudge => [0, 5, 4, 6],
        };
        Exit::with_code(match verdict {
            Ok(()) => accepted,
            Err(Rejection::Wrong(_)) => wrong,
            Err(Rejection::Malformed(_)) => malformed,
            Err(_) => failed,
        })
    }
}

pub(crate) fn message(verdict: &Verdict) -> String {
    verdict.as_ref().map_or_else(ToString::to_string, |()| "ok: accepted".to_owned())
}

/// The report that testlib writes after `-appes`.
pub(crate) fn xml_report(verdict: &Verdict) -> String {
    let outcome = match verdict {
        Ok(()) => "accepted",
        Err(Rejection::Wrong(_)) => "wrong-answer",
        Err(Rejection::Malformed(_)) => "presentation-error",
        Err(_) => "fail",
    };
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?><result outcome = \"{outcome}\">{}</result>\n",
        Markup::Xml.escape(&message(verdict))
    )
}
