// @ts-check
// Usage: node run.mjs MODULE.wasm. Runs the module's `main`, and gives it nothing to import.

import { readFileSync } from "node:fs";

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]), {});
const main = /** @type {(argc: number, argv: number) => number} */ (instance.exports.main);
process.exitCode = main(0, 0);
console.log(`searches on WebAssembly: ${process.exitCode === 0 ? "ok" : "FAILED"}`);
