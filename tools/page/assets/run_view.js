// Shows one moment of one run. A run's page has one of these, and a comparison two.
import { codePane, outsideStrip, splitComment } from "./code_pane.js";
import { decisionCard } from "./decision.js";
import { button, el, fill, prose, scroller } from "./dom.js";
import { decidingSteps, momentsOf } from "./moments.js";
import { badge } from "./outcomes.js";
import { statePanels } from "./state_panels.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {import("./player.js").Mark} Mark */

/**
 * @param {Run} run
 * @param {Step} step
 * @returns {Child[]}
 */
function narrate(run, step) {
  const problem = run.problems[step.problem ?? -1];
  if (problem) return [badge("problem", problem.kind), " ", ...prose(problem.text)];
  if (step.log !== undefined) return ["The program writes a line, shown under Output."];
  if (!step.at) return [step.text];
  const { kind, name, lines } = run.listings[step.at[0]];
  if (kind === "outside" && step === run.steps[0])
    return ["The program is about to start. Press Step, or the → key."];
  if (kind === "outside") return [el("code", "", name), " is called."];
  return ["Next, ", el("code", "", splitComment(lines[step.at[1]].text)[0]), ` in ${name}.`];
}

/** @param {Run} run */
function ending(run) {
  if (run.capped) return "The page ends here, but the run went on.";
  if (run.stop) return `The run stops here: ${run.stop}`;
  return run.status === "aborted" ? "That ends the program." : "The run is over.";
}

/**
 * The steps that are worth a jump, in order.
 * @param {Run} run
 * @returns {Mark[]}
 */
function marksOf(run) {
  /** @type {Mark[]} */
  const marks = decidingSteps(run).map((index, number) => {
    const { subject, outcome } = run.handshakes[number];
    return { index, kind: "handshake", tone: outcome, label: `Handshake ${number + 1}: ${subject}` };
  });
  run.steps.forEach(({ problem }, index) => {
    if (problem !== undefined)
      marks.push({ index, kind: "problem", tone: "problem", label: run.problems[problem]?.kind ?? "problem" });
  });
  if (run.stop && !run.capped)
    marks.push({ index: run.steps.length - 1, kind: "problem", tone: "problem", label: run.status });
  return marks.filter((mark) => mark.index >= 0).sort((a, b) => a.index - b.index);
}

/**
 * @param {Handshake | undefined} handshake
 * @returns {import("./code_pane.js").Remark[]}
 */
function remarksOn(handshake) {
  if (!handshake) return [];
  return [
    { at: handshake.returnAt, text: "the offer returns here", tone: "accent" },
    { at: handshake.faultAt, text: "at fault", tone: "mismatched" },
  ];
}

/**
 * What is true of the run as a whole.
 * @param {Run} run
 * @param {Mark[]} marks
 * @param {(index: number) => void} jump
 */
function overview(run, marks, jump) {
  const chips = marks.map(({ index, tone, label }) =>
    button("chip", () => jump(index), badge(tone), el("span", "", label)));
  return el("section", "panel overview", el("h2", "", "The whole run"),
    chips.length > 0 && el("div", "chips", ...chips),
    el("ul", "notes",
      ...run.problems.map(({ kind, text }) => el("li", "", el("b", "", `${kind}: `), ...prose(text))),
      run.stop && el("li", "", el("b", "", `${run.status}: `), ...prose(run.stop)),
      ...run.notes.map((note) => el("li", "", ...prose(note))),
      el("li", "", `Cost: ${run.cost}.`)));
}

/**
 * @param {Run} run
 * @param {(index: number) => void} jump is asked to go to a step of this run
 */
export function runView(run, jump) {
  const moments = momentsOf(run);
  const marks = marksOf(run);
  const narration = el("p", "narration");
  narration.role = "status";
  const [caller, callee] = [codePane(run, "Caller"), codePane(run, "Callee")];
  const outside = el("section", "panel outside");
  const decision = el("section", "panel decision");
  const state = el("div", "state");
  const output = scroller("output", "Output");
  /** @param {Step[]} steps */
  const written = (steps) => steps.flatMap((step) => step.log ?? step.printed ?? []);
  const element = el("div", "run", el("div", "stage",
    el("div", "code", caller.element, moments.some(({ scene }) => scene.callee) && callee.element, outside),
    run.handshakes.length > 0 && decision, state,
    el("div", "rest",
      written(run.steps).length > 0 && el("section", "panel", el("h2", "", "Output"), output),
      run.laterOutput.length > 0 && el("section", "panel later",
        el("h2", "", "From the output after the last step"), ...run.laterOutput.map((text) => el("pre", "", text))),
      overview(run, marks, jump))));

  /** @param {number} index */
  function show(index) {
    const moment = moments[index];
    const { step, scene } = moment;
    fill(narration, ...narrate(run, step),
      index === moments.length - 1 && el("span", "ending", " ", ...prose(ending(run))));
    narration.classList.toggle("event", !!step.event);
    const remarks = remarksOn(run.handshakes[moment.decision - 1]);
    caller.show(scene.caller, remarks);
    callee.show(scene.callee, remarks);
    fill(outside, ...outsideStrip(run, scene));
    outside.classList.toggle("active", !!scene.outside);
    decision.classList.toggle("deciding", moment.decides);
    if (moment.decision) fill(decision, ...decisionCard(run, moment.decision));
    else fill(decision, el("h2", "", "Handshake"), el("p", "empty",
      marks.some((mark) => mark.kind === "handshake" && mark.index > index)
        ? "When the runtime decides the next handshake, the decision is drawn here."
        : "No handshake is decided in the steps ahead."));
    fill(state, ...statePanels(run, moment));
    const lines = written(run.steps.slice(0, index + 1));
    fill(output, ...lines.map((text) => el("pre", "", text)), lines.length === 0 && el("p", "empty", "none yet"));
    output.scrollTop = output.scrollHeight;
  }

  return { element, narration, moments, marks, show };
}
