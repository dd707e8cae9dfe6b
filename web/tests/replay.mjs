// Replays a kernel from the page. tests/snapshots/test_device_replay.py starts the server, whose
// address is the first argument. A second names a file for a picture.
import { click, page, press, shows, tab, walker } from "./walk.mjs";

const [url, picture] = process.argv.slice(2);

const walk = walker({ width: 1280, height: 800 });

walk("a kernel is replayed as it was recorded, and with changes", url, async () => {
  await click(tab("Kernels"));
  await click(page.locator(".grid tbody tr.linked").first());
  await click("Replay");
  await shows(".replay .grid tbody tr", /recorded.*matches/);
  await click(page.getByLabel("Kernel source"));
  await press("Control+Home");
  await page.keyboard.insertText("#undef DIVISOR\n#define DIVISOR 5\n");
  await page.getByLabel("Group size").fill("32");
  await click("Run");
  await shows(".replay .grid tbody tr", /edited32.*differs/);
  if (picture) await page.screenshot({ path: picture });
});
