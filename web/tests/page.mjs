// Walks the page in one Chromium. tests/page/test_browser.py makes the captures, starts the servers
// and runs this: RECORDED serves a real recording, SCENES two made-up ones, EMPTY an empty folder,
// LIVE a recording that is under way, MADE the folder that make_folder() fills, PROJECT a new
// project, and RANKS the two scenes as one.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { advice, button, click, hover, page, press, settle, shows, tab, walker } from "./walk.mjs";

const { RECORDED, SCENES, EMPTY, LIVE, MADE, PROJECT, RANKS } = process.env;
const MARKUP = "<img src=x onerror=alert(1)>";
const SCENE_END_NS = 404_000;

const walk = walker({ width: 1280, height: 800 });

const leaf = (name) => page.getByLabel("Explorer").getByRole("button", { name });
const field = (name) => new URLSearchParams(new URL(page.url()).hash.slice(1)).get(name);
const until = (check) => page.waitForURL(() => Boolean(check()));

/** The point of the scene's timeline at this time, in a track's last lane. */
async function pointAt(caption, ns) {
  await settle();
  const canvas = await page.getByLabel("Tracks", { exact: true }).boundingBox();
  const track = await page.locator(".owner li", { hasText: caption }).boundingBox();
  const [from, to] = (field("window") ?? `0-${SCENE_END_NS}`).split("-").map(Number);
  return [canvas.x + (canvas.width * (ns - from)) / (to - from), track.y + track.height - 10];
}

/** Keeps the next such request from the server, until the function that this gives is called. */
async function holdNext(address) {
  let hold;
  const held = new Promise((resolve) => {
    hold = resolve;
  });
  let isFirst = true;
  await page.route(address, (route) => {
    if (isFirst) hold(route);
    else route.continue();
    isFirst = false;
  });
  return async () => (await held).continue();
}

walk("from advice to the timeline, the call and its source line", RECORDED, async () => {
  await click("Advice");
  await click(advice("Leak").getByRole("button"));
  await shows(".details h2", "clCreateBuffer");
  await shows(".details dd", "CL_MEM_READ_WRITE");
  assert.ok(field("window"), "the timeline zooms to the call");
  await click(page.locator(".frame", { hasText: "leaky.c" }).first());
  await shows('.listing tr[aria-current="true"]', "// never released");
  await page.goBack();
  await advice("Leak").waitFor();
});

walk("advice keeps the case of a kernel's name", `${MADE}&capture=3`, async () => {
  await click("Advice");
  const message = page.locator("article p", { hasText: "ran 2,000 times" }).first();
  assert.match(await message.innerText(), /^advance ran/);
});

walk("a recorded kernel opens in the analyzer, which follows typing", RECORDED, async () => {
  await click(tab("Kernels"));
  await click(page.getByRole("cell", { name: "halve" }));
  await click(page.locator(".histogram").getByRole("button", { name: "Analyze" }));
  await hover(page.locator(".cm-line.tinted", { hasText: "values[" }));
  await shows(".listing tr.hovered", "global_store");
  await click(page.locator(".cm-line").first());
  await press("Control+Home");
  await page.keyboard.insertText("\nkernel void wrong(void) { missing(); }\n");
  await shows(".findings", /Line 2.*missing/);
  await shows(".cm-lintRange-error", "missing");
});

walk("every panel and mode shows without a fault, and names stay text", SCENES, async () => {
  await settle();
  for (const each of await page.locator(".tab-row button").all()) {
    await each.dispatchEvent("click");
    await settle();
    assert.equal(await page.getByRole("alert").count(), 0, await each.textContent());
  }
  await shows(".section", MARKUP);
  await click("System");
  await shows(".pairs dd", MARKUP);
  assert.equal(await page.locator("img").count(), 1);
});

walk(
  "a click selects a kernel, which leads to its call",
  `${SCENES}&window=7000-13000`,
  async () => {
    await page.mouse.move(...(await pointAt("kernels", 10_000)));
    await shows(".tooltip", "3.00 µs");
    await page.mouse.down();
    await page.mouse.up();
    await click("Go to the call");
    await until(() => field("selected") === "calls:8");
    await page.reload();
    await button("Go to the command").waitFor();
  },
);

walk("a dragged range drives the panels", `${SCENES}&panel=calls`, async () => {
  await shows(".toolbar", "of 401");
  await page.mouse.move(...(await pointAt("calls", 100_700)));
  await page.mouse.down();
  await page.mouse.move(...(await pointAt("calls", 150_700)), { steps: 2 });
  await page.mouse.up();
  await shows(".toolbar", "51 rows");
  await press("f");
  await until(() => field("window") === field("range"));
  await press("Escape");
  await shows(".toolbar", "of 401");
});

walk(
  "the table turns to the call that the timeline selects",
  `${SCENES}&panel=calls&window=299000-305000`,
  async () => {
    await page.mouse.click(...(await pointAt("calls", 301_200)));
    await shows('tbody tr[aria-current="true"] td:first-child', /^301$/);
    await shows(".toolbar", "201–400");
  },
);

walk("a match unfolds its section, and a reload keeps the folds", SCENES, async () => {
  const heading = button(/Device#1/);
  await click(heading);
  await until(() => field("flipped"));
  await page.reload();
  await shows('.section[aria-expanded="false"]', "Device#1");
  await page.getByLabel("Search the timeline").fill("step");
  await click("Next match");
  await shows(".owner", "kernels");
});

walk("SQL obeys the range", `${SCENES}&panel=sql&range=100700-150700`, async () => {
  await page
    .getByLabel("SQL")
    .fill("SELECT count(*) AS part, (SELECT count(*) FROM whole.calls) FROM calls");
  await click("Run");
  await shows("tbody tr", /^51401$/);
  await shows(".caption", "Within the chosen range");
});

walk(
  "each side of a comparison has a range",
  `${SCENES}&panel=compare&range=100700-180700`,
  async () => {
    await shows("tbody tr", /clFlushrun8.00 µs8.00 µs/);
    await settle();
    const strip = await page.getByLabel("Activity over the run before").boundingBox();
    const at = (ns) => [strip.x + (strip.width * ns) / 204_000, strip.y + 10];
    await page.mouse.move(...at(20_000));
    await page.mouse.down();
    await page.mouse.move(...at(60_000), { steps: 2 });
    await page.mouse.up();
    await shows("tbody tr", /clFlushrun4.00 µs8.00 µs/);
    await click("Swap");
    await shows("tbody tr", /clFlushrun8.00 µs4.00 µs/);
  },
);

walk("the explorer leads to a kernel, and to an object's calls", RECORDED, async () => {
  await click(leaf(/^halve/));
  await shows(".histogram", "halve");
  await click(leaf(/^Buffer/));
  await click(leaf(/^Buffer#1 /));
  await shows(".panel tbody tr:first-child", /clCreateBuffer.*Buffer#1$/);
  await shows(".details dd", "Context#1");
  await press("e");
  await button("Show the explorer").waitFor();
  await page.reload();
  await click("Show the explorer");
});

walk("tabs that do not fit go into a menu", SCENES, async () => {
  await page.setViewportSize({ width: 800, height: 800 });
  await page.getByLabel("More panels").selectOption("SQL");
  await shows(".state", "Ask in SQL");
  await page.setViewportSize({ width: 1920, height: 800 });
  await page.getByLabel("More panels").waitFor({ state: "detached" });
});

walk("a flame graph takes the new theme's colours", `${SCENES}&panel=flame`, async () => {
  const canvas = await page.getByLabel(/^Flame graph/).elementHandle();
  // The first row is grey: light in one theme, and dark in the other.
  const hasTop = (isLight) =>
    page.waitForFunction(
      ([canvas, isLight]) => {
        const [red, , , alpha] = canvas.getContext("2d").getImageData(200, 5, 1, 1).data;
        return alpha && red > 128 === isLight;
      },
      [canvas, isLight],
    );
  await hasTop(true);
  await press("t");
  await hasTop(false);
});

walk("the wheel zooms about the pointer, and search steps through matches", SCENES, async () => {
  await page.mouse.move(...(await pointAt("calls", SCENE_END_NS / 4)));
  await page.mouse.wheel(0, -500);
  await until(() => field("window"));
  const [from, to] = field("window").split("-").map(Number);
  assert.ok(to - from < SCENE_END_NS / 2 && Math.abs(from + (to - from) / 4 - 101_000) < 500);
  await press("0");
  await press("/");
  await page.keyboard.type("flush");
  for (const [key, id] of [
    ["Enter", 2],
    ["Enter", 6],
    ["Shift+Enter", 2],
  ]) {
    await press(key);
    await until(() => field("selected") === `calls:${id}`);
  }
});

walk("a table sorts, pages and saves", `${SCENES}&panel=calls`, async () => {
  await click("ID");
  await shows("tbody tr:first-child td:first-child", /^401$/);
  await click("Next page");
  await shows("tbody tr:first-child td:first-child", /^201$/);
  const [download] = await Promise.all([page.waitForEvent("download"), click("Save CSV")]);
  assert.equal((await readFile(await download.path(), "utf8")).trim().split("\n").length, 402);
});

walk("SQL gives rows or a reason", `${SCENES}&panel=sql`, async () => {
  await click("Run");
  await shows("tbody tr", /clFlush10040.0 µs/);
  await page.getByLabel("SQL").fill("SELECT nothing FROM calls");
  await click("Run");
  await shows(".problem", "SQL:");
});

walk("a click zooms the flame graph", `${SCENES}&panel=flame`, async () => {
  await settle();
  const { width } = await page.getByLabel(/^Flame graph/).boundingBox();
  const position = { x: width * 0.35, y: 19 * 2.5 };
  await hover(page.getByLabel(/^Flame graph/), { position });
  await shows(".tooltip", /digit_3.*10\.0% of all/);
  await click(page.getByLabel(/^Flame graph/), { position });
  await until(() => field("root") === "11,4");
});

walk("the theme and the sheet of keys answer the keyboard", SCENES, async () => {
  await settle();
  await press("t");
  await page.reload();
  await shows('html[data-theme="dark"] .timeline');
  await settle();
  await press("?");
  await shows("dialog[open]", "Zoom in or out");
});

walk("a copied link opens nothing in a browser without the token", SCENES, async () => {
  await settle();
  await page.evaluate(() => localStorage.clear());
  await page.reload();
  await shows(".problem", "token");
});

walk("the welcome screen records the sample", EMPTY, async () => {
  await click(button(/Matrix multiply/));
  await shows('[aria-label="Kernels"]', "matmul_tiled");
});

walk("a recording under way grows by itself", LIVE, async () => {
  await shows(".badge", "Unfinished");
  const length = page.locator(".capture .dim");
  for (let step = 0; step < 2; step++)
    await length.filter({ hasNotText: await length.textContent() }).waitFor();
});

walk("captures that are taken as one are set side by side", RANKS, async () => {
  await click("Ranks");
  await shows(".rank-bars div:nth-child(2) span");
  await shows(".panel table", "kernel");
  await click("List the ranks");
  await shows(".panel table", "Host");
});

walk("a project is written, recorded and stopped", PROJECT, async () => {
  await page.getByLabel("Delay").fill("soon");
  await page.getByLabel("Command").fill(`sh -c 'echo "${MARKUP}"; exec sleep 1000'`);
  await shows(".refused", "takes seconds");
  await click(button(/^Record$/));
  await shows(".output", MARKUP);
  // The page is never at rest while it records.
  await button("Stop").click();
  await shows(".actions", "exit status 143");
  await click(button(/sh-1.hets/));
  await shows(".command", "sleep 1000");
});

walk("an object takes the place of the selected call", `${SCENES}&selected=calls:8`, async () => {
  await shows(".details h2", "clEnqueueNDRangeKernel");
  await click(leaf(/^Kernel 1/));
  await click(leaf(/^Kernel#1/));
  await shows('aside[aria-label="Object"] dd', "=step");
});

walk("SQL ignores the flame graph's event", `${SCENES}&panel=sql&event=other`, async () => {
  await page.getByLabel("SQL").fill("SELECT count(*) FROM samples");
  await click("Run");
  await shows("tbody tr", /^1000$/);
});

walk("a capture never shows the figures of the one before it", SCENES, async () => {
  await settle();
  const release = await holdNext(/api\/run\?capture=1/);
  await page.getByLabel("Capture", { exact: true }).selectOption("before.hets");
  await shows("main > .waiting");
  assert.equal(await page.locator(".capture .dim").count(), 0);
  await release();
  await shows(".capture .dim", "204 µs");
});

walk("a file that is no capture leaves the others at hand", `${MADE}&capture=0`, async () => {
  await shows(".problem", "broken.hets is not a hetscope capture");
  await page.getByLabel("Capture", { exact: true }).selectOption("tiny.hets");
  await leaf(/^advance/).waitFor();
});

walk("a reload keeps the page of a table", `${SCENES}&panel=calls&selected=calls:301`, async () => {
  await shows(".toolbar", "201–400");
  await click("Previous page");
  await page.reload();
  await settle();
  assert.match(await page.locator(".toolbar").innerText(), /\b1–200/);
});

walk("a comparison with another run starts anew", `${SCENES}&panel=compare&page=1`, async () => {
  await page.getByRole("combobox", { name: /^Before/ }).selectOption("This capture");
  await until(() => field("against") === "0");
  assert.equal(field("page"), null);
});

walk("a late answer does not undo a later click", `${SCENES}&panel=calls`, async () => {
  const row = (id) =>
    page.locator("tbody td:first-child").getByText(`${id}`, { exact: true }).dispatchEvent("click");
  const release = await holdNext(/api\/locate.*id=2$/);
  await row(2);
  await row(3);
  await until(() => field("selected") === "calls:3");
  await release();
  await settle();
  assert.equal(field("selected"), "calls:3");
});

walk("steps of a search that are taken in a hurry all count", SCENES, async () => {
  await page.getByLabel("Search the timeline").fill("flush");
  const release = await holdNext(/api\/search/);
  await press("Enter");
  await press("Enter");
  await release();
  await until(() => field("selected") === "calls:6");
});

walk("idle processes stay unfolded as more of them come", `${MADE}&capture=1`, async () => {
  await click("5 processes that made no call");
  await shows(".owner", "100");
  await until(() => field("flipped"));
  await page.goto(page.url().replace("capture=1", "capture=2"));
  await shows('.section[aria-expanded="true"]', "6 processes that made no call");
});
