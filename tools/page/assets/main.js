// Reads the page's JSON and builds the screen that it asks for.
//
// pages.cpp joins these modules into one by dropping their import lines, and then calls `start`.
// So an import takes one line and renames nothing, and no two modules declare the same name.
import { contentsScreen, pageFooter, pageHeader } from "./course.js";
import { el } from "./dom.js";
import { matrixScreen } from "./matrix.js";
import { runSummary } from "./outcomes.js";
import { pairScreen } from "./pair.js";
import { runScreen } from "./single.js";

/** @param {string} id */
function embedded(id) {
  return JSON.parse(document.getElementById(id)?.textContent ?? "null");
}

/**
 * @param {Page} page
 * @param {(parts: RunParts) => Run} load
 */
function screenFor(page, load) {
  switch (page.view) {
    case "run": return runScreen(load(page.run));
    case "compare": return pairScreen(page.runs.map(({ label, run }) => ({ label, run: load(run) })));
    case "matrix": return matrixScreen(page, load);
    case "contents": return contentsScreen(page.chapters);
  }
}

export function start() {
  /** @type {Page} */
  const page = embedded("page");
  /** @type {Partial<Run>[]} */
  const parts = embedded("parts");
  /** @type {(indices: RunParts) => Run} */
  const load = (indices) => Object.assign({}, ...indices.map((index) => parts[index]));

  const screen = screenFor(page, load);
  document.body.classList.add(`view-${page.view}`);
  document.body.append(
    pageHeader(page.heading, page.view === "run" && runSummary(load(page.run))),
    el("main", "", screen.element),
    pageFooter(page.heading));
  screen.resume();
  addEventListener("hashchange", screen.resume);
}
