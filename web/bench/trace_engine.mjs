// trace_engine.mjs PACKAGE TRACE: the milliseconds that Chrome DevTools' engine takes to load it.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [engine, trace] = process.argv.slice(2);
const { analyzeEvents } = await import(pathToFileURL(`${engine}/analyze-trace.mjs`));
const start = performance.now();
await analyzeEvents(JSON.parse(readFileSync(trace, "utf8")).traceEvents);
console.log(performance.now() - start);
