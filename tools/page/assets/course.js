// What surrounds a run: the heading, the ways to other lessons, the contents, and the help.
import { el, paragraphs, prose } from "./dom.js";

const keyHelp = [
  ["← →", "One step back or forward."],
  ["Shift ← →", "The runtime event before or after."],
  ["H, P, D", "The next handshake, problem or difference. With Shift, the one before."],
  ["Space", "Play or pause."],
  ["Home, End", "The first or the last step."],
];

const glossary = [
  ["offer", "The callee gives up the object that it returns, usually with `objc_autoreleaseReturnValue`."],
  ["accept", "The caller asks for that object, usually with `objc_retainAutoreleasedReturnValue`."],
  ["handshake", "An offer and what becomes of it."],
  ["marker", "Code after a call by which the runtime can tell that an accept follows."],
  ["slot", "Thread-local storage in which an offer leaves word for the accept."],
  ["pool", "The stack of objects to be released later. A boundary is where a pool was pushed."],
  ["stub", "A few instructions that lead from the program to a function outside it."],
  ["✓ elided", "The accept took the offer: no pool, and no extra retain or release."],
  ["↓ pooled", "The object went into the pool. That is slower, but correct."],
  ["? unclaimed", "The offer met no accept and never reached the pool."],
  ["✕ mismatched", "An accept of another object took the offer."],
  ["– skipped", "The value, such as nil, needs neither slot nor pool."],
];

/**
 * @param {Link} link
 * @param {string} rel
 * @param {string} text
 */
function anchor(link, rel = "", text = link.label) {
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
    el("dl", "", ...entries.flatMap(([term, text]) => [el("dt", "", term), el("dd", "", ...prose(text))])));
  return el("footer", "",
    next && el("p", "onward", anchor(next, "next", `Next: ${next.label} →`)),
    help("Words", glossary), help("Keys", keyHelp),
    el("p", "empty", "Recorded by elision, which runs the instructions against a model of the Objective-C runtime."));
}

/**
 * @param {Chapter[]} chapters
 * @returns {import("./single.js").Screen}
 */
export function contentsScreen(chapters) {
  let lessons = 0;
  const sections = chapters.map(({ title, introduction, entries }) => {
    const list = el("ol", "", ...entries.map(({ link, summary }) =>
      el("li", "", anchor(link), el("p", "", ...prose(summary)))));
    list.start = lessons + 1;
    lessons += entries.length;
    return el("section", "panel chapter", el("h2", "label", title), ...paragraphs(introduction), list);
  });
  return { element: el("div", "chapters", ...sections), resume() {} };
}
