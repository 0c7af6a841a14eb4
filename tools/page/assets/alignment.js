// Pairs the steps of two runs as diff pairs lines, so that a run which does more waits for nothing
// and the two meet again afterwards.
import { splitComment } from "./code_pane.js";

/**
 * @typedef {object} Pairing
 * @property {[number, number]} at The step of each run.
 * @property {[boolean, boolean]} moves A run that does not move stays at its step.
 * @property {boolean} same
 */

/**
 * What a step does, without the addresses that differ from one build to the next.
 * @param {Run} run
 * @param {Step} step
 */
function signature(run, step) {
  if (!step.at) return `${step.event} ${step.object} ${step.log}`;
  const { kind, name, lines } = run.listings[step.at[0]];
  if (kind !== "function") return `${name} ${step.at[1]}`;
  return splitComment(lines[step.at[1]].text)[0].replace(/0x[0-9a-f]{4,}/g, "");
}

/**
 * @param {Run[]} runs two of them
 * @returns {Pairing[]}
 */
export function align(runs) {
  const [a, b] = runs.map((run) => run.steps.map((step) => signature(run, step)));
  // The best score for what is left of each. An event in common outweighs many instructions.
  const scores = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; --i)
    for (let j = b.length - 1; j >= 0; --j)
      scores[i][j] = a[i] === b[j]
        ? scores[i + 1][j + 1] + (runs[0].steps[i].at ? 1 : 8)
        : Math.max(scores[i + 1][j], scores[i][j + 1]);

  /** @type {Pairing[]} */
  const pairings = [];
  let [i, j] = [0, 0];
  while (i < a.length || j < b.length) {
    const same = a[i] === b[j];
    const bothMove = same || scores[i + 1]?.[j + 1] === scores[i][j];
    const firstMoves = bothMove || scores[i + 1]?.[j] === scores[i][j];
    const secondMoves = bothMove || !firstMoves;
    i += Number(firstMoves);
    j += Number(secondMoves);
    pairings.push({ at: [Math.max(0, i - 1), Math.max(0, j - 1)], moves: [firstMoves, secondMoves], same });
  }
  return pairings;
}
