// Replays a kernel from the page. tests/snapshots/test_device_replay.py starts the server, whose
// address is the first argument. A second names a file for a picture.
import assert from "node:assert/strict";
import { launchBrowser } from "./browser.mjs";

const [url, picture] = process.argv.slice(2);
const browser = await launchBrowser();
try {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  page.setDefaultTimeout(120_000);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  const button = (name) => page.getByRole("button", { name, exact: true });
  const row = (hasText) => page.locator(".replay .grid tbody tr", { hasText });
  await page.goto(url);
  await page.getByLabel("Panels").getByRole("button", { name: "Kernels" }).click();
  await page.locator(".grid tbody tr.linked").first().click();
  await button("Replay").click();
  await row(/recorded.*matches/).waitFor();
  await page.getByLabel("Kernel source").click();
  await page.keyboard.press("Control+Home");
  await page.keyboard.insertText("#undef DIVISOR\n#define DIVISOR 5\n");
  await page.getByLabel("Group size").fill("32");
  await button("Run").click();
  await row(/edited32.*differs/).waitFor();
  if (picture) await page.screenshot({ path: picture });
  assert.deepEqual(faults, []);
} finally {
  await browser.close();
}
