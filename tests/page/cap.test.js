// A run that is too long for a page.
import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { pageTests } from "./browser.js";
import { record } from "./program.js";
import { stepNumber, text, texts, totalsOf } from "./reading.js";

pageTests("the cap", (test) => {
  // --trace records more steps than a page may hold.
  for (const flags of [[], ["--trace"]])
    test(`a long run is cut, and the page says so ${flags}`, async (tab, open) => {
      const { file, report } = record("run", "pool-page-overflow", ...flags);
      assert(statSync(file).size < 300_000);
      await open(file);
      assert.match(await tab.locator(".capped").innerText(), /only the first 2,000 steps/);
      assert.deepEqual(await texts(tab, ".totals .label"), totalsOf(report));
      await tab.keyboard.press("End");
      assert.equal(await stepNumber(tab), 2000);
      assert.match(await text(tab, ".narration"), /the run went on/);

      const printed = report.pool_prints[0].text.split("\n");
      assert.deepEqual((await text(tab, ".later pre")).split("\n"),
        [...printed.slice(0, 12), `… ${printed.length - 24} lines left out …`, ...printed.slice(-12)]);
    });

  test("a short run has no notice", async (tab, open) => {
    await open(record("run", "pool-nesting").file);
    await tab.keyboard.press("End");
    assert.match(await text(tab, ".narration"), /The run is over/);
    assert.deepEqual(await texts(tab, ".capped, .later"), []);
  });
});
