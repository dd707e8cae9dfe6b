// Walks the panels for modelled counters and faults. tests/inspection/test_kernel_page.py starts
// the servers: COUNTED has a naive matrix product and a strided copy, and CHECKED a race.
import assert from "node:assert/strict";
import { advice, click, page, tab, walker } from "./walk.mjs";

const { COUNTED, CHECKED } = process.env;

const walk = walker({ width: 1280, height: 800 });

const line = (hasText) => page.locator(".kernel-listing tr.linked", { hasText });
const warmth = (text) =>
  line(text).evaluate((row) => Number.parseFloat(row.style.getPropertyValue("--warmth")));
const findingAfter = (text) => line(text).locator("+ .line-finding").innerText();

walk("one click leads from a kernel to its lines, with heat and advice", COUNTED, async () => {
  await click(tab("Kernels"));
  await click(page.getByRole("row", { name: /^strided/ }).getByRole("button", { name: "Source" }));
  assert.match(await findingAfter("// strided read"), /Uncoalesced.*32 sectors/);
  await page.getByLabel("Heat").selectOption("global_write_bytes");
  await page.locator('th [aria-pressed="true"]', { hasText: "Written" }).waitFor();
  assert.ok((await warmth("// strided write")) > 0 && !(await warmth("// strided read")));
  await click(page.getByRole("button", { name: "Coalescing" }));
  await page.locator("td.heat", { hasText: "12.5%" }).waitFor();
  assert.ok((await warmth("// strided read")) > 0 && !(await warmth("// strided write")));
});

walk("a point of the roofline, and a piece of advice, lead to the source", COUNTED, async () => {
  await click(tab("Roofline"));
  await click(page.locator(".roofline").getByRole("button", { name: "naive" }));
  assert.match(await line("// naive product").innerText(), /524,288/);
  await click(tab("Advice"));
  await click(advice("Uncoalesced").getByText("Show the line"));
  await page.locator('tr[aria-current="true"]', { hasText: "// strided read" }).waitFor();
});

walk("both sides of a race are on their lines", CHECKED, async () => {
  await click(tab("Kernel source"));
  assert.match(await findingAfter("] = 1;"), /Data race/);
  assert.match(await findingAfter("tile[63"), /Data race/);
});
