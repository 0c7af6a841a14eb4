// Adds up a run's steps into the state after each, so that any of them can be shown at once.

/**
 * @typedef {object} Frame A function, and the line at which it stands.
 * @property {Spot} at
 * @property {"running" | "waiting" | "jumped" | "returned" | "upcoming"} state
 *
 * @typedef {object} Scene Where control is.
 * @property {Frame | null} caller
 * @property {Frame | null} callee
 * @property {Spot | null} glue The stub that control is in or has just passed through.
 * @property {Spot | null} outside The function outside the program that is running.
 *
 * @typedef {object} State
 * @property {Record<string, string>} registers
 * @property {number} slot
 * @property {PoolEntry[]} pool
 * @property {Map<number, number | "freed">} counts By object, oldest first.
 *
 * @typedef {object} Moment
 * @property {Step} step
 * @property {boolean} inGlue
 * @property {Scene} scene
 * @property {State} state
 * @property {State} before What the changes are measured from.
 * @property {number} decision The handshake whose decision is on show, or 0.
 * @property {boolean} decides It is decided at this very step.
 */

/**
 * The step at which each handshake is decided: where an accept compares addresses or takes the
 * wrong offer, else where the caller's code is read, else where the handshake ends.
 * @param {Run} run
 * @returns {number[]} in the order of the handshakes; -1 if the steps end before that
 */
export function decidingSteps(run) {
  return run.handshakes.map((handshake, index) => {
    /** @param {string[]} events */
    const first = (...events) =>
      run.steps.findIndex((step) => step.handshake === index + 1 && events.includes(step.event ?? ""));
    const offerDecides = run.design !== "return-address" && handshake.check &&
      handshake.outcome !== "mismatched" && handshake.outcome !== "unclaimed";
    const found = offerDecides
      ? first("checked")
      : first("taken", "refused", "pooled", "skipped", "dropped");
    return found < 0 && !run.capped ? run.steps.length - 1 : found;
  });
}

/**
 * @param {State} state
 * @param {Step} step
 * @returns {State}
 */
function applyStep(state, step) {
  let counts = state.counts;
  if (step.object && counts.get(step.object) !== "freed")
    counts = new Map(counts).set(step.object, step.event === "freed" ? "freed" : (step.count ?? 0));
  return {
    registers: { ...state.registers, ...step.set },
    slot: step.slot ?? state.slot,
    pool: step.pool ? [...state.pool.slice(0, step.pool.kept), ...step.pool.added] : state.pool,
    counts,
  };
}

/**
 * Two neighbouring frames are on show. The pair changes only when control leaves it, so a callee
 * stays in view after it has returned.
 * @param {Run} run
 * @returns {Scene[]}
 */
function scenesOf(run) {
  /** @type {(Spot | undefined)[]} */
  const frames = [];
  let callerDepth = 0;
  let depth = 0;
  /** @type {Spot | null} */
  let glue = null;
  /** @type {Spot | null} */
  let outside = null;
  let jumped = false;

  /**
   * @param {number} level
   * @returns {Frame | null}
   */
  const frameAt = (level) => {
    const at = frames[level];
    if (!at) return null;
    if (level > depth) return { at, state: "returned" };
    if (level < depth) return { at, state: "waiting" };
    return { at, state: !glue && !outside ? "running" : jumped ? "jumped" : "waiting" };
  };

  /**
   * @param {Spot} at
   * @param {number} level
   */
  const enter = (at, level) => {
    if (frames[level]?.[0] !== at[0]) frames.length = level;
    frames[level] = at;
    depth = level;
    callerDepth = Math.min(Math.max(callerDepth, level - 1), level);
    if (!frames[callerDepth]) callerDepth = level;
  };

  return run.steps.map((step) => {
    if (step.at) {
      const { kind } = run.listings[step.at[0]];
      const level = step.depth ?? 0;
      if (kind === "function" || (step.offers && level > depth)) enter(step.at, level);
      if (kind === "function") jumped = !!step.jumps;
      glue = kind === "glue" ? step.at : kind === "outside" ? glue : null;
      outside = kind === "outside" ? step.at : null;
    } else if (step.event === "exit") {
      [glue, outside, depth] = [null, null, -1];
    }
    return { caller: frameAt(callerDepth), callee: frameAt(callerDepth + 1), glue, outside };
  });
}

/**
 * Until the program starts, shows its entry, and until a caller has called anything, the function
 * that it will call first.
 * @param {Scene[]} scenes
 */
function previewFrames(scenes) {
  for (let index = scenes.length - 2; index >= 0; --index) {
    const [scene, next] = [scenes[index], scenes[index + 1]];
    if (!scene.caller && next.caller) scene.caller = { at: next.caller.at, state: "upcoming" };
    if (!scene.callee && next.callee && scene.caller?.at[0] === next.caller?.at[0])
      scene.callee = { at: next.callee.at, state: "upcoming" };
  }
}

/**
 * @param {Run} run
 * @returns {Moment[]}
 */
export function momentsOf(run) {
  const scenes = scenesOf(run);
  previewFrames(scenes);
  const deciding = decidingSteps(run);
  /** @type {State} */
  let state = { registers: run.steps[0]?.set ?? {}, slot: 0, pool: [], counts: new Map() };
  let before = state;
  let decision = 0;
  return run.steps.map((step, index) => {
    state = applyStep(state, step);
    const decided = deciding.indexOf(index) + 1;
    decision = decided || (step.event === "offered" ? 0 : decision);
    const inGlue = !!step.at && run.listings[step.at[0]].kind === "glue";
    const moment = { step, inGlue, scene: scenes[index], state, before, decision, decides: decided > 0 };
    if (!inGlue) before = state;
    return moment;
  });
}
