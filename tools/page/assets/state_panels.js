// The registers, the slot, the pool and the objects. What the last step changed is marked.
import { counted, el } from "./dom.js";

/** @typedef {import("./moments.js").Moment} Moment */

/** The most objects or pool entries on show. */
const mostRows = 8;

/** @type {Record<string, string>} */
const registerRoles = {
  x0: "result", r0: "result", rax: "result", eax: "result",
  rdi: "argument", x30: "link", lr: "link",
};

/**
 * @param {string} classes
 * @param {string} title
 * @param {...import("./dom.js").Child} children
 */
function statePanel(classes, title, ...children) {
  return el("section", `panel ${classes}`, el("h2", "", title), ...children);
}

/**
 * @param {Run} run
 * @param {Moment} moment
 */
function registersPanel(run, { state, before }) {
  // Addresses are used again, so the newest object at one counts.
  const newestFirst = [...state.counts.keys()].sort((a, b) => b - a);
  const used = run.registers.filter((name) => run.steps.some((step) => step.set?.[name]));
  const rows = used.map((name) => {
    const value = state.registers[name] ?? "0x0";
    const object = newestFirst.find((id) => run.objects[id - 1]?.address === value);
    const freed = object && state.counts.get(object) === "freed" ? ", freed" : "";
    const label = el("code", "register", name);
    label.title = registerRoles[name] ?? "";
    return el("li", state.registers[name] === before.registers[name] ? "" : "changed",
      label, el("code", "value", value),
      el("span", "meaning", object ? `object ${object}${freed}` : run.places[value]));
  });
  return statePanel("registers", "Registers", el("ul", "rows", ...rows));
}

/**
 * @param {Run} run
 * @param {Moment} moment
 */
function slotPanel(run, { state, before }) {
  const offer = run.handshakes[state.slot - 1];
  const row = el("li", state.slot === before.slot ? "" : "changed");
  if (run.design === "flag")
    row.append(state.slot ? "flag set: +1" : el("span", "empty", "flag clear: +0"));
  else if (!state.slot) row.append(el("span", "empty", "empty"));
  else row.append(el("span", "", offer?.subject ?? "an object"));
  const left = !state.slot && run.design !== "flag" && run.handshakes[before.slot - 1];
  if (left) row.append(el("span", "meaning", "held ", left.subject));
  if (run.design === "return-address" && offer)
    row.append(el("span", "meaning", "returns to ", el("code", "", offer.returns)));
  return statePanel("slot", "Slot", el("ul", "rows", row));
}

/** @param {Moment} moment */
function poolPanel({ step, state, before }) {
  const { pool } = state;
  const rows = pool.map((entry, index) => {
    const changed = entry === before.pool[index] ? "" : "changed";
    if (!entry) return el("li", `boundary ${changed}`, "boundary");
    return el("li", `entry ${changed}`, entry.name, entry.count > 1 && ` × ${entry.count}`);
  });
  const hidden = Math.max(0, rows.length - mostRows);
  const gone = step.pool ? before.pool.slice(pool.length).slice(-2) : [];
  return statePanel("pool", "Pool, newest on top", el("ul", "rows",
    ...gone.reverse().map((entry) => el("li", "gone changed", el("s", "", entry?.name ?? "boundary"), "left")),
    ...rows.slice(hidden).reverse(),
    hidden > 0 && el("li", "empty", `and ${hidden} below`),
    pool.length === 0 && el("li", "empty", "empty")));
}

/**
 * @param {Run} run
 * @param {Moment} moment
 */
function objectsPanel(run, { step, state, before }) {
  /** @param {number} id */
  const rank = (id) => (id === step.object ? 2 : Number(state.counts.get(id) !== "freed"));
  const all = [...state.counts.keys()];
  const shown = all.sort((a, b) => rank(b) - rank(a) || b - a).slice(0, mostRows);
  const rows = shown.sort((a, b) => a - b).map((id) => {
    const [count, was] = [state.counts.get(id), before.counts.get(id)];
    return el("li", `object ${count === was ? "" : "changed"} ${count === "freed" ? "freed" : ""}`,
      el("span", "", run.objects[id - 1]?.name ?? `object ${id}`),
      el("span", "tally", count !== was && was !== undefined && `${was} → `, el("b", "count", `${count}`)));
  });
  return statePanel("objects", "Objects and retain counts", el("ul", "rows", ...rows,
    all.length > mostRows && el("li", "empty", `and ${counted(all.length - mostRows, "other")}`),
    all.length === 0 && el("li", "empty", "none yet")));
}

/**
 * @param {Run} run
 * @param {Moment} moment
 */
export function statePanels(run, moment) {
  return [registersPanel(run, moment), slotPanel(run, moment), objectsPanel(run, moment), poolPanel(moment)];
}
