//! What only the other fronts ask of the driver.

use std::path::Path;
use std::sync::Arc;

use statewave::text::{Room, Source};
use statewave::{Error, Prospect};
use statewave_driver::{Answer, Catalog, Detail, Driver, Host, Job, Options, Plain, Total};

fn job(name: &str, options: Options) -> Job {
    let spec = Catalog::new().find(name.as_ref(), &Plain).unwrap();
    let driver = Driver::new(spec, Vec::new()).unwrap().options(options);
    driver.read(&Source::new("in", &driver.spec().tests()[0].input)).unwrap()
}

#[test]
fn following_the_hints_gives_the_optimum() {
    let names = ["bridge-and-torch", "jugs", "knapsack", "coins", "nim", "knight", "purse"];
    let built_in = ["lines", "sliding-tiles", "safe"].map(String::from);
    for name in names.map(|name| format!("rules/{name}")).into_iter().chain(built_in) {
        let (job, mut best) = (job(&name, Options::default()).only(1).unwrap(), None);
        let mut keep = |answer: Answer| {
            best = answer.verdict.total();
            Ok(())
        };
        job.run(Detail::Steps, &mut keep).unwrap();
        let (best, mut session) = (best.unwrap(), job.play(1).unwrap());
        let (_, first) = session.hint().unwrap().unwrap();
        let promised = match first.prospect {
            Prospect::Cost(cost) => Total::Cost(cost, 0),
            Prospect::Score(score) => Total::Score(score, 0),
            Prospect::Outcome(outcome) => Total::Outcome(outcome),
            other => panic!("{name}: {other:?}"),
        };
        assert_eq!((promised, first.is_best), (best, true), "{name}");
        while let Some((index, _)) = session.hint().unwrap() {
            session.choose(index).unwrap();
            assert!(session.position().line.len() < 100, "{name}");
        }
        let end = session.position();
        match best {
            Total::Cost(cost, _) => assert_eq!(end.cost, cost.into(), "{name}"),
            Total::Score(score, _) => {
                assert_eq!(end.score, score.finite().map(Into::into), "{name}")
            }
            _ => assert_eq!(end.standing, "Player 1 wins"),
        }
    }
}

#[test]
fn an_answer_is_replayed_to_its_first_bad_move() {
    let mut session = job("rules/knapsack", Options::default()).play(1).unwrap();
    for (answer, made, fault) in [
        ("40 -++", 3, None),
        ("-, +,\n+", 3, None),
        ("20 -+-", 2, Some("move 3, `-`, is 20 worse: 0 to gain")),
        ("40 - ? +", 1, Some("move 2, `?`, cannot be made there")),
        ("40 -+?", 2, Some("move 3, `?`, cannot be made there")),
    ] {
        let replay = session.replay(answer).unwrap();
        assert_eq!((replay.made, replay.fault.as_deref()), (made, fault));
        assert_eq!(session.position().line.len(), made);
    }
}

#[test]
fn a_file_that_an_input_names_comes_from_the_host() {
    struct OneMap;
    impl Host for OneMap {
        fn has(&self, path: &Path) -> bool {
            path == "row.map"
        }
        fn open(&self, _: &Path, _: &dyn Room) -> Result<Source, Error> {
            Ok(Source::new("row.map", "type octile\nheight 1\nwidth 4\nmap\n....\n"))
        }
    }
    let spec = Catalog::new().find("grid-map".as_ref(), &OneMap).unwrap();
    let driver = Driver::new(spec, Vec::new()).unwrap().host(Arc::new(OneMap));
    let read = |map| driver.read(&Source::new("in", format!("version 1\n0 {map} 4 1 0 0 3 0 3\n")));
    assert_eq!(read("row.map").unwrap().files(), [Path::new("row.map")]);
    let refusal = read("Cargo.toml").unwrap_err().to_string();
    assert!(refusal.contains("cannot find the map"), "{refusal}");
}

#[test]
fn a_folder_that_an_input_names_is_no_file() {
    let spec = Catalog::new().find("grid-map".as_ref(), &Plain).unwrap();
    let input = Source::new("in", "version 1\n0 specs 4 1 0 0 3 0 3\n");
    let refusal = Driver::new(spec, Vec::new()).unwrap().read(&input).unwrap_err().to_string();
    assert!(refusal.contains("cannot find the map"), "{refusal}");
}

fn lines_of_mistakes(spec: &str) -> Vec<usize> {
    let line = |error| match error {
        Error::Input { place: Some(place), .. } => place.line(),
        other => panic!("{other}"),
    };
    Catalog::new().mistakes(&Source::new("spec", spec), &Vec::new()).into_iter().map(line).collect()
}

#[test]
fn every_mistake_is_found_and_none_that_follows_from_another() {
    let spec = "titel = 'a'\n[let]\ntop = 'tpo'\nhalf = 'top / 2'\n\
                [state]\nx = { in = '0..=top', start = '1 +' }\n\
                [action.a]\nif = 'x + 1'\ndo = 'y = half'\nsay = '${z}'\n\
                [action.b]\nfor = 'k in nothing'\ndo = 'x = k'\n\
                [action.c]\ndoo = 'x = 1'\n[goal]\nwhen = 'x == goal'";
    assert_eq!(lines_of_mistakes(spec), [1, 3, 6, 8, 9, 10, 12, 15, 17]);
    assert_eq!(lines_of_mistakes("a = \nb = 1\nc = 'x\n"), [1, 3]);
}

#[test]
fn one_broken_value_of_a_shipped_spec_is_one_mistake() {
    let mut wrong = Vec::new();
    for path in crate::files("specs/rules", "toml") {
        let spec = std::fs::read_to_string(&path).unwrap();
        assert_eq!(lines_of_mistakes(&spec), [0; 0], "{path:?}");
        let (rules, _) = spec.split_once("[[test]]").unwrap();
        for (at, _) in
            rules.match_indices("= \"").filter(|(at, _)| !rules[*at..].starts_with("= \"\""))
        {
            let broken = format!("{}${{@{}", &spec[..at + 3], &spec[at + 3..]);
            if lines_of_mistakes(&broken).len() > 1 {
                wrong.push((path.clone(), spec[..at].lines().count(), lines_of_mistakes(&broken)));
            }
        }
    }
    assert_eq!(wrong, []);
}
