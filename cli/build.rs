//! Lists the files under `specs/`, which are built into the binary.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn collect(folder: &Path, prefix: &str, entries: &mut Vec<(String, PathBuf)>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let name = format!("{prefix}{}", path.file_stem().unwrap_or_default().display());
        if path.is_dir() {
            collect(&path, &format!("{name}/"), entries)?;
        } else if path.extension().is_some_and(|extension| extension == "toml") {
            entries.push((name, path));
        }
    }
    Ok(())
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=specs");
    let folder = |name| PathBuf::from(env::var_os(name).unwrap_or_default());
    let mut entries = Vec::new();
    collect(&folder("CARGO_MANIFEST_DIR").join("specs"), "", &mut entries)?;
    entries.sort_by_key(|(name, _)| (name.contains('/'), name.clone()));
    let entry = |(name, path): &(String, PathBuf)| format!("({name:?}, include_str!({path:?})),");
    let list: String = entries.iter().map(entry).collect();
    fs::write(folder("OUT_DIR").join("specs.rs"), format!("&[{list}]"))
}
