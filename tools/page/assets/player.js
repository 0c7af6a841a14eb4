// The buttons, the timeline and the keys, over any sequence of steps.
import { button, el } from "./dom.js";
import { readFragment, writeFragment } from "./fragment.js";
import { signs } from "./outcomes.js";

/**
 * @typedef {object} Mark
 * @property {number} index
 * @property {"handshake" | "problem" | "difference"} kind
 * @property {import("./outcomes.js").Tone} tone
 * @property {string} label
 * @property {number} [lane] 1 for the second run of a comparison.
 *
 * @typedef {object} Sequence
 * @property {{inGlue: boolean, isEvent: boolean}[]} steps
 * @property {Mark[]} marks In order.
 * @property {(index: number) => void} show
 */

/** How long playing rests on a step, in milliseconds. */
const pauses = { instruction: 450, event: 1500, mark: 3500 };

/** @type {[Mark["kind"], string][]} */
const jumpKeys = [["handshake", "h"], ["problem", "p"], ["difference", "d"]];

/**
 * @param {Sequence} sequence
 * @param {(index: number) => void} go
 */
function timelineOf({ steps, marks }, go) {
  const slider = el("input", "");
  Object.assign(slider, { type: "range", min: "1", max: `${steps.length}`, ariaLabel: "Step" });
  slider.addEventListener("input", () => go(slider.valueAsNumber - 1));
  const lanes = [el("div", "marks"), el("div", "marks")];
  for (const { index, kind, tone, label, lane } of marks) {
    const isDifference = kind === "difference";
    const pin = button(`mark ${isDifference ? "accent" : tone}`, () => go(index), isDifference ? "≠" : signs[tone]);
    // The jump buttons are the keyboard's way to the same places.
    Object.assign(pin, { tabIndex: -1, title: label, ariaLabel: label });
    pin.style.left = `${(100 * index) / Math.max(1, steps.length - 1)}%`;
    lanes[lane ?? 0].append(pin);
  }
  return { slider, element: el("div", "timeline", lanes[0], slider, lanes[1]) };
}

/**
 * Call `resume` once the element is in the document.
 * @param {Sequence} sequence
 */
export function player(sequence) {
  const { steps, marks } = sequence;
  const last = steps.length - 1;
  const indices = steps.map((_, index) => index);
  let current = 0;
  let timer = 0;

  const throughStubs = Object.assign(el("input", ""), { type: "checkbox" });
  const stops = () => indices.filter((index) => throughStubs.checked || !steps[index].inGlue || index === last);
  const events = indices.filter((index) => steps[index].isEvent);
  /** @param {number[]} among */
  const after = (among) => among.find((index) => index > current);
  /** @param {number[]} among */
  const before = (among) => among.filter((index) => index < current).at(-1);

  /** @param {number} index */
  function display(index) {
    current = Math.min(index, last);
    timeline.slider.valueAsNumber = current + 1;
    position.textContent = `Step ${current + 1} of ${steps.length}`;
    back.ariaDisabled = `${current === 0}`;
    forward.ariaDisabled = `${current === last}`;
    sequence.show(current);
  }

  /** @param {number | undefined} index */
  function go(index) {
    clearTimeout(timer);
    timer = 0;
    play.textContent = "Play";
    if (index === undefined) return;
    display(index);
    writeFragment("step", current);
  }

  /** @param {number | undefined} index */
  function playFrom(index) {
    go(index);
    if (current === last) return;
    const isMark = marks.some((mark) => mark.index === current);
    const pause = isMark ? pauses.mark : steps[current].isEvent ? pauses.event : pauses.instruction;
    timer = setTimeout(() => playFrom(after(stops())), pause);
    play.textContent = "Pause";
  }

  const togglePlay = () => (timer ? go(undefined) : playFrom(after(stops()) ?? 0));
  /** @type {Record<string, () => void>} */
  const keys = {
    arrowleft: () => go(before(stops())),
    arrowright: () => go(after(stops())),
    "shift+arrowleft": () => go(before(events)),
    "shift+arrowright": () => go(after(events)),
    home: () => go(0),
    end: () => go(last),
    " ": togglePlay,
  };
  const jumps = jumpKeys.flatMap(([kind, key]) => {
    const targets = marks.filter((mark) => mark.kind === kind).map((mark) => mark.index);
    if (targets.length === 0) return [];
    keys[key] = () => go(after(targets) ?? targets[0]);
    keys[`shift+${key}`] = () => go(before(targets) ?? targets.at(-1));
    return [button(kind === "handshake" ? "primary" : "", keys[key], `Next ${kind}`)];
  });

  const back = button("", keys.arrowleft, "Back");
  const forward = button("", keys.arrowright, "Step");
  const play = button("play", togglePlay, "Play");
  const position = el("span", "position");
  const timeline = timelineOf(sequence, go);
  const element = el("div", "player",
    el("div", "buttons", back, forward, play,
      events.length > 0 && button("", keys["shift+arrowright"], "Next event"), ...jumps,
      el("span", "where", el("label", "", throughStubs, "Step through stubs"), position)),
    timeline.element);

  /** @param {KeyboardEvent} event */
  function press(event) {
    const action = keys[(event.shiftKey ? "shift+" : "") + event.key.toLowerCase()];
    const pressesControl = event.key === " " && event.target instanceof Element &&
      event.target.matches("button, summary, [type=checkbox]");
    if (!action || pressesControl || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  /** Goes to the step that the fragment names, and takes over the keyboard. */
  function resume() {
    go(undefined);
    display(readFragment("step") ?? 0);
    document.onkeydown = press;
  }

  function suspend() {
    go(undefined);
    document.onkeydown = null;
  }

  return { element, go, resume, suspend };
}
