// What the walks are made of. Each has a browser context of its own, so none inherits a state.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launchBrowser } from "./browser.mjs";

const STEP_LIMIT_MS = 120_000;
/** A size reaches the page a frame after the layout, and an effect a frame after that. */
const QUIET_FRAMES = 4;

const browser = await launchBrowser();
after(() => browser.close());

/** Of the walk that is under way. */
export let page;

/** Runs in the page. */
function watchActivity() {
  const activity = { openRequests: 0, quietFrames: 0 };
  window.activity = activity;
  new MutationObserver(() => {
    activity.quietFrames = 0;
  }).observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  const send = fetch;
  window.fetch = async (address, options) => {
    // The server holds this one until the session changes.
    if (/debug_status.*session=/.test(address)) return send(address, options);
    activity.openRequests++;
    try {
      const response = await send(address, options);
      await response.clone().arrayBuffer();
      return response;
    } finally {
      activity.openRequests--;
    }
  };
}

function collectFaults(origin) {
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("dialog", (dialog) => faults.push(`a dialog: ${dialog.message()}`));
  page.on("console", (message) => {
    if (/Policy|Trusted/.test(message.text())) faults.push(message.text());
  });
  page.on("request", (request) => {
    if (new URL(request.url()).origin !== origin) faults.push(`a request for ${request.url()}`);
  });
  return faults;
}

export function walker(viewport) {
  return (name, url, steps) =>
    test(name, async () => {
      page = await browser.newPage({ viewport });
      try {
        page.setDefaultTimeout(STEP_LIMIT_MS);
        await page.addInitScript(watchActivity);
        const faults = collectFaults(new URL(url).origin);
        await page.goto(url);
        await page.waitForURL((address) => !address.hash.includes("token"));
        await steps();
        assert.deepEqual(faults, []);
      } finally {
        await page.close();
      }
    });
}

/** Waits until nothing is being asked for, and nothing has changed for some frames. */
export async function settle() {
  await page.evaluate(() => {
    activity.quietFrames = 0;
  });
  await page.waitForFunction((enough) => {
    const busy = '.loading, [aria-busy="true"], .debug[data-state="running"]';
    const isBusy = activity.openRequests > 0 || document.querySelector(busy);
    activity.quietFrames = isBusy ? 0 : activity.quietFrames + 1;
    return activity.quietFrames > enough;
  }, QUIET_FRAMES);
}

/** A late answer could move the target between the press and the release, which loses the click. */
export async function click(target, options) {
  await settle();
  await (typeof target === "string" ? button(target) : target).click(options);
}

/** A late answer could move the target from under the pointer. */
export async function hover(target, options) {
  await settle();
  await target.hover(options);
}

export const button = (name) => page.getByRole("button", { name, exact: typeof name === "string" });
export const shows = (selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
export const press = (key) => page.keyboard.press(key);
export const tab = (name) =>
  page.getByLabel("Panels", { exact: true }).getByRole("button", { name, exact: true });
export const advice = (rule) =>
  page.locator("article", { has: page.getByRole("heading", { name: rule, exact: true }) });
