// A grid of results. The run of the chosen cell opens below it.
import { button, el, fill, scroller } from "./dom.js";
import { readFragment, writeFragment } from "./fragment.js";
import { resultsOf, runSummary, signs } from "./outcomes.js";
import { runScreen } from "./single.js";

/** @typedef {import("./single.js").Screen} Screen */

/**
 * @param {Grid} grid
 * @param {(parts: RunParts) => Run} load
 * @returns {Screen}
 */
export function matrixScreen({ rows, columns, cells }, load) {
  const opened = el("section", "opened");
  opened.tabIndex = -1;
  /** @type {Screen | null} */
  let screen = null;

  const buttons = cells.map(({ text, run }, index) => {
    const found = run ? resultsOf(load(run)).map(([tone]) => tone) : [];
    const tone = found.filter((each) => each !== "skipped").at(-1) ?? "skipped";
    return button(`cell ${tone}`, () => choose(index), run && el("span", "sign", signs[tone]), text);
  });

  /** @param {number} index */
  function choose(index) {
    writeFragment("cell", index);
    writeFragment("step", 0);
    openCell(index);
    opened.focus({ preventScroll: true });
    opened.scrollIntoView();
  }

  /** @param {number | null} index */
  function openCell(index) {
    screen?.suspend?.();
    buttons.forEach((cell, at) => (cell.ariaPressed = `${at === index}`));
    if (index === null || index >= cells.length) {
      fill(opened, el("p", "empty", "Choose a cell to step through its run."));
      return;
    }
    const { run: parts, refusal } = cells[index];
    const run = parts && load(parts);
    screen = run && runScreen(run);
    fill(opened,
      el("h2", "label", `${rows[Math.floor(index / columns.length)]}, ${columns[index % columns.length]}`,
        button("", () => buttons[index].focus(), "Back to the grid")),
      run && runSummary(run),
      screen ? screen.element : el("pre", "refusal", refusal));
    screen?.resume();
  }

  /**
   * @param {string} scope
   * @param {string} text
   */
  const header = (scope, text) => Object.assign(el("th", "", text), { scope });
  const box = scroller("grid", "Results");
  box.append(el("table", "",
    el("tr", "", el("td", "corner"), ...columns.map((column) => header("col", column))),
    ...rows.map((row, y) => el("tr", "", header("row", row),
      ...columns.map((_, x) => el("td", "", buttons[y * columns.length + x]))))));
  return { element: el("div", "matrix", box, opened), resume: () => openCell(readFragment("cell")) };
}
