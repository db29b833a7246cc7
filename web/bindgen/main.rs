//! Usage: `statewave-bindgen MODULE.wasm FOLDER`. It does what `wasm-bindgen --target web` does,
//! without the server and the test runner that make that program slow to install.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut paths = std::env::args_os().skip(1);
    let (module, folder) =
        paths.next().zip(paths.next()).ok_or("expected a module and a folder")?;
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(module).web(true)?.typescript(true).remove_name_section(true);
    Ok(bindgen.generate(folder)?)
}
