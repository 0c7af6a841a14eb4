// Which two runs a comparison sets side by side. Where there are more, the reader chooses.
import { compareScreen, sideBySide } from "./compare.js";
import { el, fill } from "./dom.js";
import { readFragment, writeFragment } from "./fragment.js";
import { runSummary } from "./outcomes.js";

/** @typedef {import("./single.js").Screen} Screen */

const sideFields = /** @type {const} */ (["a", "b"]);

/**
 * @param {{label: string, run: Run}[]} runs two or more
 * @returns {Screen}
 */
export function pairScreen(runs) {
  const menus = sideFields.map((field) => {
    const menu = el("select", "", ...runs.map(({ label }) => el("option", "", label)));
    menu.ariaLabel = `Run ${field.toUpperCase()}`;
    menu.addEventListener("change", () => {
      sideFields.forEach((each, side) => writeFragment(each, menus[side].selectedIndex));
      writeFragment("step", 0);
      showPair();
    });
    return menu;
  });
  const titles = menus.map((menu, side) => el("h2", "label", ...(runs.length > 2
    ? [menu, el("span", "empty", `one of ${runs.length} variants`)]
    : [runs[side].label])));
  const facts = menus.map(() => el("div", ""));
  const body = el("div", "");
  /** @type {Screen | null} */
  let screen = null;

  function showPair() {
    const sides = menus.map((menu) => runs[menu.selectedIndex]);
    sides.forEach(({ run }, side) => fill(facts[side], runSummary(run), el("p", "cost", run.cost)));
    screen?.suspend?.();
    screen = compareScreen(sides);
    fill(body, screen.element);
    screen.resume();
  }

  function resume() {
    sideFields.forEach((field, side) => {
      const index = readFragment(field) ?? side;
      menus[side].selectedIndex = runs.length > 2 && index < runs.length ? index : side;
    });
    showPair();
  }

  const heads = sideBySide((side) => el("div", "head", titles[side], facts[side]));
  return { element: el("div", "compare", heads, body), resume };
}
