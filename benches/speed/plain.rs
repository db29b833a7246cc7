//! Everyday problems whose specs, in `benches/plain`, state them as they read and in other ways.

use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;

use crate::race::{Contestant, Track, heading};
use crate::tasks::spaced;

fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).expect("the folder exists");
    let mut paths: Vec<_> = entries.map(|entry| entry.expect("it can be read").path()).collect();
    paths.sort();
    paths
}

/// `rivals` may hold, under each problem's name, a program for it and, with `.txt`, another input.
pub fn run(track: &Track, rivals: Option<&Path>) {
    heading("Plainly stated problems, on one thread");
    for folder in entries(Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/plain"))) {
        let name = |path: &Path| path.file_stem().unwrap_or_default().display().to_string();
        let (problem, answer) = (name(&folder), |text: &str| text.trim().to_owned());
        if !track.wants(&problem) {
            continue;
        }
        let given = |file: String| rivals.map(|it| it.join(file)).filter(|it| it.exists());
        let input = given(format!("{problem}.txt")).unwrap_or_else(|| folder.join("input.txt"));
        let input = if input.exists() { input } else { roads(track) };
        let rival = given(problem.clone()).map(|it| Contestant::new("rival", it, &[], answer));
        let specs =
            entries(&folder).into_iter().filter(|it| it.extension().is_some_and(|it| it == "toml"));
        let ours = specs.map(|spec| {
            let words =
                ["run", &spec.to_string_lossy(), "--threads", "1", "--memory-limit", "2GiB"];
            Contestant::new(&name(&spec), track.engine(), &words, answer)
        });
        track.race(&problem, &input.to_string_lossy(), rival.into_iter().chain(ours).collect());
    }
}

/// The input of `fresh-fish`: 2,000 towns and 10,000 roads, of which the cheap ones are slow.
fn roads(track: &Track) -> PathBuf {
    let (mut rng, mut lines) = (Rng::with_seed(1), vec!["2000 10000 1000000".to_owned()]);
    for from in (1..=2000).flat_map(|town| [town; 5]) {
        let (to, toll) = ((from + rng.i32(-20..=40)).clamp(1, 2000), rng.i32(0..=999));
        lines.push(spaced([from, to, toll, (1000 - toll) * rng.i32(10..=30)]));
    }
    let path = track.folder.path().join("roads");
    fs::write(&path, lines.join("\n")).expect("the input can be written");
    path
}
