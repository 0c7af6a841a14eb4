// Draws what the runtime read or compared to decide a handshake.
import { lineRow } from "./code_pane.js";
import { el, prose } from "./dom.js";
import { badge, signs } from "./outcomes.js";

/** @typedef {import("./dom.js").Child} Child */

/**
 * @param {boolean} passed
 * @param {string} text
 */
function finding(passed, text) {
  return el("p", `finding ${passed ? "elided" : "mismatched"}`,
    `${passed ? signs.elided : signs.mismatched} ${text}`);
}

/**
 * @param {string} caption
 * @param {...Child} children
 */
function figureBox(caption, ...children) {
  return el("figure", "", el("figcaption", "", ...prose(caption)), ...children);
}

/** @param {{read: string, wanted: string}} bytes */
function byteTable({ read, wanted }) {
  const [found, sought] = [read.split(" "), wanted.split(" ")];
  /**
   * @param {string} label
   * @param {string[]} cells
   */
  const row = (label, cells) => el("tr", label, el("th", "", label),
    ...cells.map((cell, index) => el("td", found[index] === sought[index] ? "same" : "differs", cell)));
  const relations = found.map((byte, index) => (byte === sought[index] ? "=" : "≠"));
  return el("table", "byte-table", row("read", found), row("", relations), row("wanted", sought));
}

/**
 * The bytes at the return address, and on x86-64 the walk on from there as far as it got.
 * @param {Handshake} handshake
 * @param {CallerCheck} check
 */
function checkFigures(handshake, check) {
  const { stub, pointer } = check;
  const matches = check.read === check.wanted;
  const figures = [
    figureBox(`At the return address \`${handshake.returns}\``, byteTable(check),
      finding(matches, `${matches ? "" : "not "}${check.marker}`)),
    stub && figureBox(`The call leads to \`${stub.address}\``, byteTable(stub),
      finding(!!pointer, pointer ? "a stub: it jumps through a pointer" : "not a stub")),
    pointer && figureBox(`The pointer at \`${pointer.address}\` holds`,
      el("code", "pointee", pointer.holds),
      finding(check.passed, check.passed ? "an accept" : "not an accept that the check knows")),
  ];
  return el("div", "walk", ...figures.flatMap((figure, index) =>
    figure ? [index > 0 && el("span", "arrow"), figure] : []));
}

/**
 * The code between the two return addresses, if it is a few lines of one function.
 * @param {Run} run
 * @param {Spot | null} from
 * @param {Spot | null} to
 */
function linesBetween(run, from, to) {
  const mostLines = 6;
  if (!from || !to || from[0] !== to[0] || to[1] < from[1] || to[1] - from[1] >= mostLines)
    return [el("p", "empty", "too far apart to list")];
  return run.listings[from[0]].lines.slice(from[1], to[1] + 1).map((line) => lineRow(line));
}

/**
 * @param {Run} run
 * @param {Handshake} handshake
 * @param {Accept} accept
 */
function distanceFigure(run, handshake, accept) {
  /**
   * @param {string} who
   * @param {string} address
   */
  const edge = (who, address) =>
    el("p", "edge", el("span", "", `The ${who} returns to `, el("code", who, address)));
  const { distance, wanted } = accept;
  return el("figure", "distance",
    edge("offer", handshake.returns),
    el("div", "span",
      el("div", "between", ...linesBetween(run, handshake.returnAt, accept.callAt)),
      el("div", "measure", el("b", "", `${distance} bytes`),
        finding(distance === wanted, distance === wanted ? "as wanted" : `wanted ${wanted}`))),
    edge("accept", accept.returns));
}

/**
 * @param {Handshake} handshake
 * @param {Accept} accept
 */
function mixUpFigure(handshake, accept) {
  return figureBox("What the runtime does not compare",
    el("table", "mix-up",
      el("tr", "", el("th", "", "offered"), el("td", "", handshake.subject)),
      el("tr", "", el("th", "", "accepted"), el("td", "", accept.subject))),
    finding(false, "not the same object"));
}

/**
 * @param {Run} run
 * @param {number} number of the handshake
 */
export function decisionCard(run, number) {
  const handshake = run.handshakes[number - 1];
  const { accept, check, outcome } = handshake;
  const compared = run.design === "return-address" && run.steps.some(
    (step) => step.handshake === number && (step.event === "taken" || step.event === "refused"));
  return [
    el("h2", "", `Handshake ${number}`, el("span", "name", handshake.subject), badge(outcome),
      el("code", "reason", handshake.reason)),
    el("div", "figures",
      compared && accept && distanceFigure(run, handshake, accept),
      check && checkFigures(handshake, check),
      outcome === "mismatched" && accept && mixUpFigure(handshake, accept),
      el("div", "reasons",
        el("p", "rule", ...prose(handshake.rule)),
        handshake.fault && el("p", "fault", el("b", "", "At fault: "), ...prose(handshake.fault)),
        handshake.remedy && el("p", "remedy", el("b", "", "To mend it: "), ...prose(handshake.remedy)))),
  ];
}
