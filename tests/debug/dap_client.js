// Drives `hetscope debug --dap` with VS Code's own test client, and prints what it saw as JSON.
//
//     node dap_client.js HETSCOPE SCRIPT PROGRAM [ARGUMENT]
import { spawn } from "node:child_process";
import { DebugClient } from "@vscode/debugadapter-testsupport";

const [hetscope, script, program, argument] = process.argv.slice(2);
const adapter = spawn(hetscope, ["debug", "--dap"], { stdio: ["pipe", "pipe", "inherit"] });
const client = new DebugClient("", "", "hetscope");
client.defaultTimeout = 100000;
client.connect(adapter.stdout, adapter.stdin);

const seen = { output: "", changes: [] };
client.on("output", (event) => (seen.output += `[${event.body.category}]${event.body.output}`));
client.on("breakpoint", (event) => seen.changes.push(event.body.breakpoint));
client.on("exited", (event) => (seen.exitCode = event.body.exitCode));

const ask = async (command, args) => (await client.send(command, args)).body;
const refusal = (command, args) => ask(command, args).then(null, (error) => error.message);
const next = (event) => new Promise((resolve) => client.once(event, resolve));

async function stop(command, args = { threadId: 1 }) {
  const [event] = await Promise.all([next("stopped"), ask(command, args)]);
  const frames = (await ask("stackTrace", { threadId: 1 })).stackFrames;
  const [thread] = (await ask("threads")).threads;
  return { ...event.body, thread: thread.name, frames, line: frames[0].line };
}

async function children(parent, page = {}) {
  const args = { variablesReference: parent.variablesReference, ...page };
  const { variables } = await ask("variables", args);
  return Object.fromEntries(variables.map((variable) => [variable.name, variable]));
}

async function scope(frame, name) {
  const { scopes } = await ask("scopes", { frameId: frame.id });
  return scopes.find((found) => found.name === name);
}

const evaluate = async (expression, frame, context = "hover") =>
  (await ask("evaluate", { expression, frameId: frame?.id, context })).result;

const scripts = {
  async blur() {
    await ask("launch", { program });
    const source = { path: argument };
    const breakpoints = [{ line: 25, condition: "y * width + x == 39" }, { line: 300 }];
    seen.set = (await ask("setBreakpoints", { source, breakpoints })).breakpoints;
    seen.hit = await stop("configurationDone");
    const locals = await scope(seen.hit.frames[0], "Locals");
    seen.locals = await children(locals);
    seen.row = await children((await children(seen.locals.tile))["[1]"]);
    seen.inside = await stop("stepIn");
    seen.right = await evaluate("right", seen.inside.frames[0]);
    seen.outer = await evaluate("in[40]", seen.inside.frames[1]);
    seen.unknown = await refusal("evaluate", { expression: "nothing", context: "hover" });
    seen.out = await stop("stepOut");
    const name = "tile[1][9]";
    const { dataId } = await ask("dataBreakpointInfo", { name, frameId: seen.out.frames[0].id });
    await ask("setBreakpoints", { source, breakpoints: [] });
    await ask("setDataBreakpoints", { breakpoints: [{ dataId }] });
    seen.writer = await stop("reverseContinue");
    seen.index = await evaluate("y * height + min(x + 1, width - 1)", seen.writer.frames[0]);
    seen.back = await stop("stepBack");
    seen.item = await stop("evaluate", { expression: "item 7,2", context: "repl" });
    seen.grid = await evaluate("grid y * height", seen.item.frames[0], "repl");
    await ask("setDataBreakpoints", { breakpoints: [] });
    await Promise.all([next("terminated"), ask("continue", { threadId: 1 })]);
  },

  // Its breakpoints come before its launch, and its kernel has no file.
  async faults() {
    await ask("setExceptionBreakpoints", { filters: ["error"] });
    const breakpoints = [{ name: "clSetKernelArg", hitCondition: "2" }];
    await ask("setFunctionBreakpoints", { breakpoints });
    await ask("configurationDone");
    seen.missing = await refusal("launch", { program: "./nowhere" });
    seen.entry = await stop("launch", { program, args: ["faults"], stopOnEntry: true });
    seen.call = await stop("continue");
    await ask("setFunctionBreakpoints", { breakpoints: [] });
    seen.error = await stop("continue");
    seen.info = await ask("exceptionInfo", { threadId: 1 });
    const objects = await children(await scope(seen.error.frames[0], "Objects"));
    seen.objects = await children(objects["Context#1"]);
    const { elements } = await children(seen.objects["Buffer#1"]);
    seen.elements = await children(elements, { start: 1022, count: 5 });
    const [source] = (await ask("loadedSources")).sources;
    seen.source = (await ask("source", { source, sourceReference: source.sourceReference })).content;
    await Promise.all([next("terminated"), ask("terminate")]);
  },

  async attach() {
    await ask("attach", { pid: Number(argument) });
    seen.first = await stop("configurationDone");
    await ask("continue", { threadId: 1 });
    seen.paused = await stop("pause");
  },

  async memory() {
    await ask("launch", { program, args: ["memory"] });
    await ask("setFunctionBreakpoints", { breakpoints: [{ name: "advance" }] });
    await stop("configurationDone");
    seen.bytes = await ask("readMemory", { memoryReference: "Buffer#2", offset: 44, count: 9 });
  },
};

const [initialized] = await Promise.all([client.initializeRequest(), next("initialized")]);
seen.abilities = initialized.body;
try {
  await scripts[script]();
} finally {
  await ask("disconnect");
}
console.log(JSON.stringify(seen));
