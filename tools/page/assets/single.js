// One run under its controls.
import { el } from "./dom.js";
import { player } from "./player.js";
import { runView } from "./run_view.js";

/**
 * @typedef {object} Screen
 * @property {HTMLElement} element
 * @property {() => void} resume Shows what the fragment names.
 * @property {() => void} [suspend]
 */

/**
 * @param {Run} run
 * @returns {Screen}
 */
export function runScreen(run) {
  if (run.steps.length === 0)
    return { element: el("p", "refusal", run.stop || "No steps were recorded."), resume() {} };
  const view = runView(run, (index) => controls.jump(index));
  const controls = player({
    steps: view.moments.map(({ inGlue, step }) => ({ inGlue, isEvent: !step.at })),
    marks: view.marks,
    show: view.show,
  });
  const element = el("div", "screen", el("div", "console", controls.element, view.narration), view.element);
  return { element, resume: controls.resume, suspend: controls.suspend };
}
