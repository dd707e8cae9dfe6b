// picture.mjs HETSCOPE FILE...: times the page in a browser that is already open, and prints JSON.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { launchBrowser } from "../tests/browser.mjs";

const [hetscope, ...files] = process.argv.slice(2);

/** The median time from a step to the drawing of the data that answers it. */
function timeSteps(page, step, busy) {
  return page.evaluate(
    async ([step, busy]) => {
      const frame = () => new Promise(requestAnimationFrame);
      const times = [];
      for (let index = 0; index < 21; index++) {
        await frame();
        const start = performance.now();
        if (step === "zoom") dispatchEvent(new KeyboardEvent("keydown", { key: "w" }));
        else
          location.hash = `capture=0&panel=flame&root=${index % 2 ? "11" : `11,${1 + (index % 10)}`}`;
        await new Promise((done) => {
          const observer = new MutationObserver(() => {
            if (document.querySelector(busy)) return;
            observer.disconnect();
            done();
          });
          observer.observe(document.body, { subtree: true, childList: true, attributes: true });
        });
        times.push(performance.now() - start);
      }
      return times.sort((first, second) => first - second)[10];
    },
    [step, busy],
  );
}

async function measure(browser, file) {
  const page = await browser.newPage({ viewport: { width: 1920, height: 1080 } });
  const start = performance.now();
  const server = spawn(hetscope, ["view", "--no-browser", file]);
  try {
    await page.goto(`${(await once(server.stdout, "data"))[0]}`.trim());
    await page.waitForFunction(() => {
      const isDrawn = document.querySelector('.timeline[aria-busy="false"] .owner');
      return isDrawn && new Promise(requestAnimationFrame);
    });
    const first_picture_ms = performance.now() - start;
    await page.locator('body:has(.timeline[aria-busy="false"]):not(:has(.loading))').waitFor();
    const zoom_ms = await timeSteps(page, "zoom", '[aria-busy="true"]');
    const flame_ms = await timeSteps(page, "flame", ".loading");
    const tools = await page.context().newCDPSession(page);
    await tools.send("HeapProfiler.collectGarbage");
    const heap_bytes = (await tools.send("Runtime.getHeapUsage")).usedSize;
    return { first_picture_ms, zoom_ms, flame_ms, heap_bytes };
  } finally {
    server.kill();
    await page.close();
  }
}

const browser = await launchBrowser();
const results = [];
for (const file of files) {
  const runs = [];
  while (runs.length < 3) runs.push(await measure(browser, file));
  results.push(runs.sort((first, second) => first.first_picture_ms - second.first_picture_ms)[1]);
}
await browser.close();
console.log(JSON.stringify(results));
