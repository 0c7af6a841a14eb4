// What surrounds a run: the heading, the ways to other lessons, and the help.
import { el, paragraphs, prose } from "./dom.js";
import { isTaught, taughtSentences } from "./vocabulary.js";

const keyHelp = [
  ["← →", "One step back or forward."],
  ["Shift ← →", "The runtime event before or after."],
  ["H", "The next handshake, or with Shift the one before."],
  ["P, D", "The next problem or difference. With Shift, the one before."],
  ["M", "In a lesson, the next moment. With Shift, the one before."],
  ["Tab", "In the playground's editor, indents. After Escape, it leaves the editor."],
  ["Space", "Play or pause."],
  ["Home, End", "The first or the last step."],
];

/** In the order in which the course explains them. */
const glossary = [
  ["retain, release", "Add one to an object's count of references, or take one off. At zero it is freed."],
  ["+1, +0", "A pointer at +1 comes with a reference that its holder must release. One at +0 is only lent."],
  ["runtime", "Apple's library that keeps the counts. Compiled code calls its functions, named `objc_…`."],
  ["stub", "A few instructions that lead from the program to a function outside it."],
  ["pool", "The stack of objects to be released later. A boundary is where a pool was pushed."],
  ["autorelease", "Hand a reference to the pool."],
  ["ARC", "Automatic reference counting: the compiler writes the retains and releases."],
  ["offer", "The callee gives up the object that it returns, usually with `objc_autoreleaseReturnValue`."],
  ["accept", "The caller asks for that object, usually with `objc_retainAutoreleasedReturnValue`."],
  ["handshake", "An offer and what becomes of it."],
  ["tail call", "A jump to a function in place of a last call, so that it returns straight to the caller."],
  ["marker", "Code after a call by which the runtime can tell that an accept follows."],
  ["slot", "A variable of each thread, in which an offer leaves word for the accept."],
  ["design", "What the slot holds: the object, a flag, or the object and the offer's return address."],
  ["✓ elided", "The accept took the offer: no pool, and no extra retain or release."],
  ["↓ pooled", "The object went into the pool. That is slower, but correct."],
  ["? never accepted", "The offer met no accept and never reached the pool."],
  ["✕ mismatched", "An accept of another object took the offer."],
  ["– skipped", "The value, such as nil, needs neither slot nor pool."],
];

/**
 * @param {Link} link
 * @param {string} rel
 * @param {string} text
 */
export function anchor(link, rel = "", text = link.label) {
  return Object.assign(el("a", "", text), { href: `./${encodeURIComponent(link.file)}`, rel });
}

/**
 * @param {Heading} heading
 * @param {import("./dom.js").Child} summary
 */
export function pageHeader({ title, lesson, contents, previous, next }, summary) {
  return el("header", "",
    contents && el("nav", "",
      anchor(contents),
      previous && anchor(previous, "prev", `← ${previous.label}`),
      next && anchor(next, "next", `${next.label} →`)),
    el("div", "title", el("h1", "", ...prose(title)), summary),
    lesson && el("div", "lesson", ...paragraphs(lesson)));
}

/** @param {Heading} heading */
export function pageFooter({ next }) {
  /**
   * @param {string} title
   * @param {string[][]} entries
   */
  const help = (title, entries) => el("details", "", el("summary", "", title),
    el("dl", "", ...entries.filter(([term, text]) => isTaught(term) && taughtSentences(text))
      .flatMap(([term, text]) => [el("dt", "", term), el("dd", "", ...prose(taughtSentences(text)))])));
  return el("footer", "",
    next && el("p", "onward", anchor(next, "next", `Next: ${next.label} →`)),
    help("Words", glossary), help("Keys", keyHelp),
    el("p", "empty", "Recorded by elision, which runs the instructions against a model of the Objective-C runtime."));
}
