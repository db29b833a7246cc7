//! Finds the specs that are built in, and has the crate rebuilt when one is added.

fn main() {
    // A package holds a copy in place of the link `specs`, which a checkout on Windows lacks.
    let folder = if std::path::Path::new("specs").is_dir() { "specs" } else { "../specs" };
    println!("cargo::rerun-if-changed={folder}");
    println!("cargo::rustc-env=SPECS={folder}");
}
