// Walks the panels for modelled counters and faults. tests/inspection/test_kernel_page.py starts
// the servers: COUNTED has a naive matrix product and a strided copy, and CHECKED a race.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launchBrowser, settle } from "./browser.mjs";

const browser = await launchBrowser();
const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
page.setDefaultTimeout(120_000);
after(() => browser.close());

const faults = [];
page.on("pageerror", (error) => faults.push(error.stack));

const tab = (name) => page.locator(".tabs").getByRole("button", { name, exact: true }).click();
const line = (hasText) => page.locator(".kernel-listing tr.linked", { hasText });
const warmth = (text) =>
  line(text).evaluate((row) => Number.parseFloat(row.style.getPropertyValue("--warmth")));
const findingAfter = (text) => line(text).locator("+ .line-finding").innerText();

test("one click leads from a kernel to its lines, with heat and advice", async () => {
  await page.goto(process.env.COUNTED);
  await tab("Kernels");
  await page
    .getByRole("row", { name: /^strided/ })
    .getByRole("button", { name: "Source" })
    .click();
  assert.match(await findingAfter("// strided read"), /Uncoalesced.*32 sectors/);
  await page.getByLabel("Heat").selectOption("global_write_bytes");
  await page.locator('th [aria-pressed="true"]', { hasText: "Written" }).waitFor();
  assert.ok((await warmth("// strided write")) > 0 && !(await warmth("// strided read")));
  await page.getByRole("button", { name: "Coalescing" }).click();
  await page.locator("td.heat", { hasText: "12.5%" }).waitFor();
  assert.ok((await warmth("// strided read")) > 0 && !(await warmth("// strided write")));
});

test("a point of the roofline, and a piece of advice, lead to the source", async () => {
  await tab("Roofline");
  await page.locator(".roofline").getByRole("button", { name: "naive" }).click();
  assert.match(await line("// naive product").innerText(), /524,288/);
  await tab("Advice");
  await page.locator("article", { hasText: "Uncoalesced" }).getByText("Show the line").click();
  await page.locator('tr[aria-current="true"]', { hasText: "// strided read" }).waitFor();
});

test("both sides of a race are on their lines", async () => {
  await page.goto(process.env.CHECKED);
  await settle(page);
  await tab("Kernel source");
  assert.match(await findingAfter("] = 1;"), /Data race/);
  assert.match(await findingAfter("tile[63"), /Data race/);
  assert.deepEqual(faults, []);
});
