// Screens large and small, light and dark.
import assert from "node:assert/strict";
import { pageTests } from "./browser.js";
import { record } from "./program.js";

const { file } = record("run", "x86-lazy-binding");

/** @param {string} colour as getComputedStyle gives it */
function luminance(colour) {
  const scale = colour.startsWith("rgb") ? 255 : 1;
  const [red, green, blue] = (colour.match(/[\d.]+/g) ?? []).map((part) => Number(part) / scale)
    .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

/** Runs in the page: each piece of text, with its colour and the colour behind it. */
function colouredTexts() {
  /** @type {(element: Element) => string} */
  const behind = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" && element.parentElement ? behind(element.parentElement) : colour;
  };
  return [...document.querySelectorAll("header *, main *, footer *")]
    .filter((element) => [...element.childNodes].some((node) => node instanceof Text))
    .map((element) => ({ text: element.textContent, ink: getComputedStyle(element).color, paper: behind(element) }));
}

pageTests("layout", (test) => {
  for (const [screen, width, height, leastType] of /** @type {const} */ ([
    ["phone", 360, 740, 15], ["laptop", 1366, 768, 15], ["projector", 1920, 1080, 19],
  ]))
    test(`a jump brings the drawn decision into view on a ${screen}`, async (tab, open) => {
      await tab.setViewportSize({ width, height });
      await open(file);
      await tab.keyboard.press("h");
      const [bar, walk] = [await tab.locator(".console").boundingBox(), await tab.locator(".walk").boundingBox()];
      assert(bar && walk);
      assert(bar.y >= 0 && walk.y >= bar.y + bar.height && walk.y + walk.height <= height, JSON.stringify([bar, walk]));
      assert.equal(await tab.evaluate(() => document.documentElement.scrollWidth), width);
      assert(await tab.evaluate(() => parseFloat(getComputedStyle(document.body).fontSize)) >= leastType);
    });

  for (const colorScheme of /** @type {const} */ (["light", "dark"]))
    test(`text has a contrast of 4.5 to 1 in the ${colorScheme} scheme`, async (tab, open) => {
      await tab.emulateMedia({ colorScheme });
      await open(record("run", "false-handshake").file);
      await tab.keyboard.press("h");
      const pieces = await tab.evaluate(colouredTexts);
      assert.equal(luminance(pieces[0].paper) > 0.5, colorScheme === "light");
      assert.deepEqual(pieces.filter(({ ink, paper }) => {
        const [a, b] = [luminance(ink) + 0.05, luminance(paper) + 0.05];
        return !(Math.max(a / b, b / a) >= 4.5);
      }), []);
    });
});
