// The catalog as a course.
import assert from "node:assert/strict";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { pageTests } from "./browser.js";
import { elision, folder } from "./program.js";
import { text, texts } from "./reading.js";

const course = join(folder, "course");
const contents = join(course, "index.html");
elision("tour", course);
/** @type {{name: string, title: string, chapter: string, variants: string[]}[]} */
const scenarios = JSON.parse(elision("list", "--json")).scenarios;
const titles = scenarios.map(({ title }) => title);

pageTests("the tour", (test) => {
  test("the contents list the catalog in teaching order", async (tab, open) => {
    await open(contents);
    assert.deepEqual(await texts(tab, ".chapter a"), titles);
    assert.deepEqual(await texts(tab, ".chapter h2"), [...new Set(scenarios.map(({ chapter }) => chapter))]);
    const files = readdirSync(course);
    assert.equal(files.length, scenarios.length + 1);
    assert.deepEqual(files.filter((file) => statSync(join(course, file)).size >= 300_000), []);

    await tab.getByRole("link", { name: titles[2] }).click();
    await tab.getByRole("link", { name: `← ${titles[1]}` }).click();
    assert.equal(await tab.locator("h1", { hasText: titles[1] }).innerText(), titles[1]);
    await tab.getByRole("link", { name: "Contents" }).click();
    await tab.waitForURL(/index\.html$/);
  });

  test("each lesson leads to the next, reaches its end, and fits a phone", async (tab, open) => {
    await tab.setViewportSize({ width: 360, height: 740 });
    await open(contents);
    let next = await tab.locator(".chapter a").first().getAttribute("href");
    for (const title of titles) {
      assert(next, `no link leads to ${title}`);
      await open(join(course, next));
      await tab.keyboard.press("End");
      const seen = await tab.evaluate(() => ({
        title: document.title,
        position: document.querySelector(".position")?.textContent ?? "",
        width: document.documentElement.scrollWidth,
        next: document.querySelector("footer [rel=next]")?.getAttribute("href") ?? null,
      }));
      assert.deepEqual([seen.title, seen.width], [title, 360]);
      assert.match(seen.position, /^Step (\d+) of \1$/);
      next = seen.next;
    }
    assert.equal(next, null);
  });

  test("a lesson offers each of its variants", async (tab, open) => {
    await open(join(course, readdirSync(course).find((file) => file.endsWith("-return-address.html")) ?? ""));
    const menu = tab.getByLabel("Run B");
    assert.deepEqual(await menu.locator("option").allTextContents(),
      scenarios.find(({ name }) => name === "return-address")?.variants);
    await menu.selectOption("marker-dropped");
    assert.equal(new URL(tab.url()).hash, "#a=1&b=4&step=1");
    const contrast = "Handshake 1 is elided in A and pooled in B.";
    assert.equal(await text(tab, ".contrast"), contrast);
    await tab.reload();
    assert.deepEqual([await menu.inputValue(), await text(tab, ".contrast")], ["marker-dropped", contrast]);
  });
});
