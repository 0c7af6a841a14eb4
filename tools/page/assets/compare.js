// Two runs under one set of controls.
import { align } from "./alignment.js";
import { el, fill } from "./dom.js";
import { player } from "./player.js";
import { runView } from "./run_view.js";

/** @typedef {import("./player.js").Mark} Mark */

/** @param {(side: number) => HTMLElement} content */
export function sideBySide(content) {
  return el("div", "sides", ...["A", "B"].map((letter, side) =>
    el("div", "side", el("b", "letter", letter), content(side))));
}

/**
 * Says which handshake is the first to end differently.
 * @param {{label: string, run: Run}[]} sides
 */
function contrast([first, second]) {
  const [a, b] = [first.run.handshakes, second.run.handshakes];
  const index = (a.length < b.length ? b : a).findIndex((_, at) => a[at]?.outcome !== b[at]?.outcome);
  if (index < 0) return a.length > 0 && "Each handshake on this page has the same outcome in both runs.";
  return `Handshake ${index + 1} is ${a[index]?.outcome ?? "absent"} in A and ${b[index]?.outcome ?? "absent"} in B.`;
}

/**
 * @param {{label: string, run: Run}[]} sides
 * @returns {import("./single.js").Screen}
 */
export function compareScreen(sides) {
  const empty = sides.find(({ run }) => run.steps.length === 0);
  if (empty)
    return { element: el("p", "refusal", `${empty.label} has no steps. ${empty.run.stop}`), resume() {} };

  const pairings = align(sides.map(({ run }) => run));
  /**
   * @param {number} side
   * @param {number} step
   */
  const rowOf = (side, step) => pairings.findIndex(({ at, moves }) => moves[side] && at[side] === step);
  const views = sides.map(({ run }, side) => runView(run, (step) => controls.jump(rowOf(side, step))));
  const steps = pairings.map(({ at, moves }) => {
    const moving = views.flatMap((view, side) => (moves[side] ? [view.moments[at[side]]] : []));
    return { inGlue: moving.every(({ inGlue }) => inGlue), isEvent: moving.some(({ step }) => !step.at) };
  });

  const partings = pairings.flatMap(({ same }, index) => (!same && (pairings[index - 1]?.same ?? true) ? [index] : []));
  /** @type {Mark[]} */
  const marks = views.flatMap((view, lane) =>
    view.marks.map((mark) => ({ ...mark, lane, index: rowOf(lane, mark.index) })));
  for (const index of partings)
    marks.unshift({ index, kind: "difference", tone: "skipped", label: "The runs part" });
  marks.sort((a, b) => a.index - b.index);

  const relation = el("p", "relation");
  /** @param {number} index */
  function show(index) {
    const { at, moves, same } = pairings[index];
    views.forEach((view, side) => {
      view.show(at[side]);
      view.element.classList.toggle("idle", !moves[side]);
      if (moves[side]) return;
      const hasEnded = at[side] === view.moments.length - 1;
      fill(view.narration, el("span", "empty", hasEnded ? "No more steps." : "Waits while the other run goes on."));
      view.narration.classList.remove("event");
    });
    relation.classList.toggle("apart", !same);
    if (index === partings[0]) fill(relation, "≠ The runs part here.");
    else if (!same) fill(relation, "≠ The runs differ at this step.");
    else if (index > partings[0]) fill(relation, `= The same step in both. They parted at step ${partings[0] + 1}.`);
    else fill(relation, "= The same steps so far.");
  }

  const controls = player({ steps, marks, show });
  const element = el("div", "screen",
    el("p", "contrast", contrast(sides)),
    el("div", "console", controls.element, relation, sideBySide((side) => views[side].narration)),
    sideBySide((side) => views[side].element));
  return { element, resume: controls.resume, suspend: controls.suspend };
}
