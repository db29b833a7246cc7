import { byId } from "./dom.ts";
import { Engine } from "./engine.ts";
import { announce, Library } from "./library.ts";
import { Results } from "./results.ts";
import { Sources } from "./sources.ts";

async function start(): Promise<void> {
  const module = await WebAssembly.compileStreaming(fetch("statewave.wasm"));
  const [checker, searcher] = [new Engine(module), new Engine(module)];
  const gallery = await checker.ask({ command: { name: "gallery" } });
  const sources = new Sources(checker, gallery);
  const results = new Results(searcher, sources, gallery.solvers);
  let decoder: Engine | undefined;
  const library = new Library(gallery.examples, sources, results, () => {
    decoder ??= new Engine(module);
    return decoder;
  });
  for (const id of ["instance", "solver"]) byId(id, HTMLElement).onchange = () => results.restart();
  document.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    results.run();
  });
  await library.start();
}

byId("dismiss", HTMLElement).onclick = (): void => announce("");
start().catch((error: unknown) => announce(`The playground could not start: ${error}`));
