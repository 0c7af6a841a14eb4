// Tests that open pages in Chromium. Each fails on a console error, a dialog or a network request.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, before, describe, it } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Tab */
/** @typedef {(file: string, fragment?: string) => Promise<void>} Open */
/** @typedef {(title: string, body: (tab: Tab, open: Open) => Promise<void>) => void} PageTest */

function chromiumPath() {
  const found = (process.env.PATH ?? "").split(delimiter).map((each) => join(each, "chromium")).find(existsSync);
  assert(found, "The page tests need chromium on PATH.");
  return found;
}

/**
 * @param {import("playwright-core").Browser} browser
 * @param {Parameters<PageTest>[1]} body
 */
async function inWatchedTab(browser, body) {
  const tab = await browser.newPage({ viewport: { width: 1366, height: 768 }, offline: true });
  tab.setDefaultTimeout(15_000);
  /** @type {string[]} */
  const complaints = [];
  tab.on("console", (message) => complaints.push(`console ${message.type()}: ${message.text()}`));
  tab.on("pageerror", (error) => complaints.push(`exception: ${error.stack}`));
  tab.on("dialog", (dialog) => {
    complaints.push(`dialog: ${dialog.message()}`);
    dialog.dismiss();
  });
  tab.on("request", (request) => {
    if (!request.isNavigationRequest() || !request.url().startsWith("file:"))
      complaints.push(`request: ${request.url()}`);
  });
  try {
    await body(tab, async (file, fragment = "") => void (await tab.goto(pathToFileURL(file) + fragment)));
  } finally {
    await tab.close();
    // This replaces the body's own failure, of which it is the likely cause.
    assert.deepEqual(complaints, []);
  }
}

/**
 * Tests that share a browser.
 * @param {string} name
 * @param {(test: PageTest) => void} define
 */
export function pageTests(name, define) {
  describe(name, () => {
    /** @type {import("playwright-core").Browser} */
    let browser;
    before(async () => void (browser = await chromium.launch({ executablePath: chromiumPath() })));
    after(() => browser?.close());
    define((title, body) => it(title, () => inWatchedTab(browser, body)));
  });
}
