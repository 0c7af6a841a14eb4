// How outcomes look. Each has a sign as well as a colour.
import { counted, el, named } from "./dom.js";
import { isTaught } from "./vocabulary.js";

export const signs = {
  elided: "✓",
  pooled: "↓",
  unclaimed: "?",
  mismatched: "✕",
  skipped: "–",
  problem: "!",
  warning: "△",
};

/** @typedef {keyof typeof signs} Tone */

/** @param {Tone} tone */
function wordFor(tone) {
  return tone === "unclaimed" ? "never accepted" : tone;
}

/**
 * @param {Tone} tone
 * @param {string} text
 */
export function badge(tone, text = wordFor(tone)) {
  const sign = el("span", "sign", signs[tone]);
  sign.ariaHidden = "true";
  return el("span", `badge ${tone}`, sign, el("span", "label", text));
}

/**
 * @param {Record<Outcome, number>} totals
 * @returns {[Tone, string][]}
 */
export function totalsIn(totals) {
  return /** @type {[Outcome, number][]} */ (Object.entries(totals))
    .filter(([, count]) => count > 0)
    .map(([outcome, count]) => [outcome, `${count.toLocaleString("en")} ${wordFor(outcome)}`]);
}

/**
 * @param {Run} run
 * @returns {[Tone, string][]} what came of it, the worst last
 */
export function resultsOf(run) {
  const results = totalsIn(run.totals);
  if (run.unreachedCount > 0) results.push(["unclaimed", `${counted(run.unreachedCount, "accept")} not judged`]);
  if (results.length === 0 && isTaught("handshake")) results.push(["skipped", "no handshakes"]);
  if (run.problemCount > 0) results.push(["problem", counted(run.problemCount, "memory problem")]);
  if (run.stop) results.push(["problem", run.status === "fault" ? "crashed" : "stopped at a limit"]);
  return results;
}

/**
 * The platform and the totals.
 * @param {Run} run
 */
export function runSummary(run) {
  return el("div", "summary",
    el("span", "platform", run.platform),
    named("totals", el("span", "totals", ...resultsOf(run).map(([tone, text]) => badge(tone, text)))));
}
