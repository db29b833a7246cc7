//! What JavaScript sees.

use std::alloc::System;

use cap::Cap;
use statewave::text::Source;
use wasm_bindgen::prelude::*;

use crate::requests::Playground;

/// WebAssembly's memory never shrinks, so the memory limit is held against what is allocated.
#[global_allocator]
static ALLOCATOR: Cap<System> = Cap::new(System, usize::MAX);

#[wasm_bindgen]
extern "C" {
    /// Takes an event of the request that is being answered. The worker defines it.
    #[wasm_bindgen(js_name = tellPage)]
    fn tell_page(event: &str);
}

/// Answers requests, one at a time.
#[wasm_bindgen]
pub struct Engine(Playground);

#[wasm_bindgen]
impl Engine {
    /// The one of this module.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        statewave::measure_memory_with(|| ALLOCATOR.allocated() as u64);
        // A panic is a trap, and so is a failed allocation. This tells them apart.
        std::panic::set_hook(Box::new(|panic| {
            tell_page(&serde_json::json!({ "panic": panic.to_string() }).to_string());
        }));
        Self(Playground::new(tell_page))
    }

    /// The reply to a request.
    pub fn answer(&mut self, request: &str) -> String {
        self.0.answer(request)
    }
}

/// A file's text, as the command line would read it.
#[wasm_bindgen]
pub fn decode(name: &str, bytes: &[u8]) -> Result<String, JsError> {
    Ok(Source::load(name, bytes)?.text().to_owned())
}
