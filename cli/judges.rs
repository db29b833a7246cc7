//! How judging systems call a checker or a validator, and what they want back.

use std::ffi::OsString;

use statewave::puzzle::Rejection;
use statewave::text::Markup;
use statewave_driver::Ruling;

use crate::exit::Exit;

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

/// What Polygon also passes to a validator, for reports that the engine does not make.
#[derive(Debug, clap::Args)]
pub(crate) struct ValidatorArgs {
    #[arg(long = "testOverviewLogFileName", hide = true)]
    overview: Option<OsString>,
    #[arg(long = "testMarkupFileName", hide = true)]
    markup: Option<OsString>,
    #[arg(long = "testCase", hide = true)]
    case: Option<OsString>,
    #[arg(long = "testCaseFileName", hide = true)]
    case_file: Option<OsString>,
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

    pub fn exit(self, ruling: &Ruling) -> Exit {
        let [accepted, wrong, malformed, failed] = match self {
            Self::Testlib => [0, 1, 2, 3],
            Self::Kattis => [42, 43, 43, 3],
            Self::Ejudge => [0, 5, 4, 6],
        };
        Exit::with_code(match ruling.0 {
            Ok(()) => accepted,
            Err(Rejection::Wrong(_)) => wrong,
            Err(Rejection::Malformed(_)) => malformed,
            Err(_) => failed,
        })
    }
}

/// The report that testlib writes after `-appes`.
pub(crate) fn xml_report(ruling: &Ruling) -> String {
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?><result outcome = \"{}\">{}</result>\n",
        ruling.status(),
        Markup::Xml.escape(&ruling.to_string())
    )
}
