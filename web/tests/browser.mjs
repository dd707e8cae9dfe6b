// The system's Chromium, which CHROMIUM may name.
import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

export function launchBrowser() {
  const found = () => execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" });
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? found().trim(),
    args: ["--disable-gpu", "--disable-quic"],
  });
}

/** Waits until the timeline is drawn and nothing is loading. */
export async function settle(page) {
  await page.locator('body:has(.timeline[aria-busy="false"]):not(:has(.loading))').waitFor();
}
