// Times the Debug mode in Chromium, stopped in the inner loop of a matrix multiply.
//
//     node debug.mjs URL "N work-items"
import { launchBrowser } from "../tests/browser.mjs";

const STEP_COUNT = 41;

/** In the page: from an action until what it waits for is there, and has been drawn. */
async function timed({ key, button, awaited }) {
  const state = () =>
    document.querySelector(".banner").textContent + document.querySelector(".bar").textContent;
  const before = state();
  const start = performance.now();
  if (key) dispatchEvent(new KeyboardEvent("keydown", key));
  else [...document.querySelectorAll("button")].find((each) => each.textContent === button).click();
  const isDone = () =>
    document.querySelector('.debug[aria-busy="false"]') &&
    (awaited ? document.querySelector(".panel").textContent.includes(awaited) : state() !== before);
  while (!isDone()) await new Promise(requestAnimationFrame);
  return performance.now() - start;
}

const browser = await launchBrowser();
const page = await browser.newPage({ viewport: { width: 1920, height: 1080 } });
await page.goto(`${process.argv[2]}&tool=multi-watch`);
await page.locator(".cm-line.next").waitFor();

async function medianStep(key) {
  const times = [];
  while (times.length < STEP_COUNT) times.push(await page.evaluate(timed, { key }));
  return times.sort((first, second) => first - second)[STEP_COUNT >> 1];
}

const devtools = await page.context().newCDPSession(page);
await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
const step_ms = await medianStep({ key: "F10" });
const { metrics } = await devtools.send("Performance.getMetrics");
const cpu_ms = (1000 * metrics.find(({ name }) => name === "TaskDuration").value) / STEP_COUNT;
const back_ms = await medianStep({ key: "F10", ctrlKey: true });
await page.getByLabel("Expression").fill("row * size + column");
await page.keyboard.press("Enter");
await page.locator(".readout").waitFor();
const range_ms = await page.evaluate(timed, { button: "Whole range", awaited: process.argv[3] });
const buffer_ms = await page.evaluate(timed, { button: "Buffers and images", awaited: "0.0625" });
console.log(JSON.stringify({ step_ms, cpu_ms, back_ms, range_ms, buffer_ms }));
await browser.close();
