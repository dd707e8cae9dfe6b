// Walks the Debug mode. tests/page/test_debug_mode.py starts the servers: BLUR debugs that sample,
// SAVED serves a capture of it, ROOTS debugs tests/programs/page/roots.py, and SLOW is stopped in
// tests/page/slow_step.cl.
//
// The sample's input is in[i] = i, 32 wide and 16 high, so away from the edges a pixel should keep
// its value. Work-item 7,1 has 38 to its left and 39 itself, and wrongly takes in[1 * 16 + 8] = 24
// for its right: (38 + 2 * 39 + 24) / 4 = 35.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { click, hover, page, press, settle, shows, walker } from "./walk.mjs";

const { BLUR, SAVED, ROOTS, SLOW } = process.env;

const walk = walker({ width: 1440, height: 1000 });

const exactly = (text) => new RegExp(`^${`${text}`.replace(/[[\]().*+?]/g, "\\$&")}$`);
const cell = (x, y) => page.locator(`td[data-at="${x},${y}"]`);
const holds = (x, y, text) =>
  cell(x, y)
    .filter({ hasText: exactly(text) })
    .waitFor();
const lineNumber = (line) =>
  page.locator(".cm-lineNumbers .cm-gutterElement:visible", { hasText: exactly(line) });

function variable(name) {
  return page.locator(".variable", { has: page.locator(".name", { hasText: exactly(name) }) });
}

const is = (name, value) =>
  variable(name)
    .locator(".value", { hasText: exactly(value) })
    .waitFor();

async function isAt(line, item, code) {
  await shows(".banner", `:${line}, work-item ${item},0`);
  await shows(".cm-line.next", code);
}

async function enter(label, text) {
  await page.getByLabel(label, { exact: true }).fill(text);
  await press("Enter");
}

async function hoverOver(word) {
  await settle();
  const box = await page.locator(".cm-line.next").evaluate((line, word) => {
    const texts = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
    while (!texts.nextNode().data.includes(word));
    const range = new Range();
    const start = texts.currentNode.data.indexOf(word);
    range.setStart(texts.currentNode, start);
    range.setEnd(texts.currentNode, start + word.length);
    return range.getBoundingClientRect().toJSON();
  }, word);
  await page.mouse.move(box.x + box.width / 2, box.y + box.height / 2);
}

async function saved(format) {
  const download = page.waitForEvent("download");
  await page.getByLabel("Save as").selectOption(format);
  return readFile(await (await download).path());
}

/** The colour in the middle of a picture's canvas. */
function middleOf(label) {
  return page
    .getByLabel(label, { exact: true })
    .evaluate((canvas) => [
      ...canvas.getContext("2d").getImageData(canvas.width / 2 + 2, canvas.height / 2, 1, 1).data,
    ]);
}

walk("the planted indexing bug is followed to its line", BLUR, async () => {
  await click(page.getByRole("button", { name: /Run to the first dispatch/ }));
  await shows(".cm-line.next", "clEnqueueNDRangeKernel");
  await click(page.locator(".files button").first());
  await shows(".cm-line", "mix_three");
  await page.locator(".cm-scroller").evaluate((scroller) => scroller.scrollTo(0, 9999));
  await click(lineNumber(26));
  await page.locator(".dot.set").waitFor();
  await press("F5");
  await isAt(26, "0,0", "out[y * width + x] = value");
  await shows(".badge", "Replay · matches the device");
  await is("value", 0.25);

  await click("Multi-watch");
  await enter("Expression", "value - in[y * width + x]");
  await click("Whole range");
  await shows(".readout", "512 work-items");
  await holds(6, 1, 0);
  await holds(7, 1, -4);
  await holds(7, 2, -8);
  await click(cell(7, 1));
  await isAt(26, "7,1", "out[");
  await is("value", 35);

  // Keys pressed in a hurry all count.
  for (const key of ["Control+F10", "Control+F10", "F10"]) await press(key);
  await settle();
  await isAt(25, "7,1", "mix_three");
  await press("F11");
  await isAt(6, "7,1", "float sum");
  await Promise.all([is("left", 38), is("middle", 39), is("right", 24)]);
  await press("F10");
  await is("sum", 140);
  await click(page.locator(".call", { hasText: ":25" }));
  await shows(".cm-line.caller", "mix_three");

  await enter("Add a watch", "tile[row][column + 1]");
  await is("tile[row][column + 1]", 24);
  await hover(variable("tile[row][column + 1]"));
  await click("Who wrote tile[row][column + 1]?");
  await isAt(22, "7,1", "y * height");
  await hoverOver("height");
  await shows(".evaluated", "height = 16");
  await hoverOver("in[");
  await shows(".evaluated", "in[y * height + min(x + 1, width - 1)] = 24");
});

walk("the session outlasts a page, and its panels tell of the program", BLUR, async () => {
  await isAt(22, "7,1", "y * height");
  await enter("Work-item y", "2");
  await is("y", 2);
  await enter("Work-item x", "99");
  await shows(".complaint", "99");
  await enter("Add a watch", "nonsense");
  await shows(".variable .value", "nonsense");

  await click("Explorer");
  await click(page.locator(".objects .row", { hasText: "Kernel#1" }));
  await shows(".details-table tr", /height.*int.*16/);
  await click("History");
  await click(page.locator(".grid tr", { hasText: "clBuildProgram" }));
  await shows(".origin .call", "build_kernel");
  await click(page.locator(".origin .call").first());
  await shows(".cm-line.visited", "clBuildProgram");
  await click("Memory");
  await shows(".grid tr", /Buffer#2.*2.00 KiB/);
  await click("Statistics");
  await shows(".grid tr", /clSetKernelArg4/);

  await click(page.getByLabel(/^Enable .*:26/));
  await page
    .getByLabel(/^Enable .*:26/)
    .and(page.locator(":not(:checked)"))
    .waitFor();
  await press("F5");
  await shows(".badge", "Ended");
  await click("Events");
  await shows(".log", "out[39] is 35, but should be 39");
});

walk("in a capture, a wrong element leads to the work-item that wrote it", SAVED, async () => {
  await click("Debug");
  await click(page.getByRole("button", { name: /Debug this capture/ }));
  await click(page.locator(".grid tr", { hasText: "blur" }));
  await shows(".badge", "In blur");
  await click("Buffers and images");
  await page.getByLabel("Object").selectOption("Buffer#2");
  await holds(7, 1, 35);
  await click(cell(7, 1));
  await shows("output", "[39] at 7, 1: 35");
  await click("Who wrote this?");
  await isAt(26, "7,1", "out[");
  assert.equal((await saved("raw")).readFloatLE(4 * 39), 35);

  await enter("Type", "uint");
  await holds(7, 1, 0x420c0000);
  await enter("Type", "float");
  await enter("Stride", "8");
  await enter("Offset", "4");
  await holds(3, 0, 7);
  await enter("Type", "banana");
  await shows(".problem", "banana");
});

walk("NaNs and absent work-items stand out, and an image gives its pixels", ROOTS, async () => {
  await enter("Add a breakpoint", "roots:9 if id == 3");
  await shows('[aria-label="Breakpoints"]', "if id == 3");
  await press("F5");
  await is("root", 3);
  await page.locator(".dot.conditional").waitFor();
  await hover(variable("root"));
  await click("Multi-watch root");
  await click("Whole range");
  await holds(6, 4, "NaN");
  await holds(3, 6, 99);
  await holds(4, 6, "–");
  await shows(".heat-legend", "Never reached the line");

  await click("Buffers and images");
  await click("First NaN");
  await is("id", 70);
  await click("Printed");
  await shows("pre", "<b>70</b>");

  await click("Buffers and images");
  await settle();
  await page.getByLabel("Object").selectOption({ index: 2 });
  await holds(3, 2, "180, 200, 7, 255");
  await settle();
  const box = await page.getByLabel("Picture", { exact: true }).boundingBox();
  await page.mouse.move(box.x + box.width / 2 + 4, box.y + box.height / 2);
  await shows("output", "at 2, 1: 120, 100, 7, 255");
  assert.deepEqual(await middleOf("Picture"), [120, 100, 7, 255]);
  await page.getByLabel("Channels").selectOption("g");
  await holds(3, 2, 200);
  await page.waitForFunction(() => {
    const canvas = document.querySelector(".picture canvas");
    const pen = canvas.getContext("2d");
    const [red, green] = pen.getImageData(canvas.width / 2 + 2, canvas.height / 2, 1, 1).data;
    return red === green;
  });
});

walk("keys that are pressed during a slow step all count", SLOW, async () => {
  await shows(".cm-line.next", "churn(out[0])");
  for (let count = 0; count < 3; count++) await press("F10");
  await shows(".cm-line.next", "out[0] = value");
});
