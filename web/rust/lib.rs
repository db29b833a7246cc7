//! The driver as the playground's WebAssembly module. A request and its reply are JSON, whose forms
//! `src/protocol.ts` states for the page.

mod gallery;
mod mistake;
mod module;
mod requests;
