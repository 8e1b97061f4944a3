// Uses the built page as a visitor does. With REED_SCREENSHOTS set to a folder, it leaves pictures there.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import { chromium } from "playwright-core";
import { serve } from "../site.ts";

const server = await serve(0);
const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath });
const page = await browser.newPage({ viewport: { width: 1280, height: 640 } });
page.setDefaultTimeout(60_000);
const requests: string[] = [];
const errors: Error[] = [];
page.on("request", (request) => requests.push(request.url()));
page.on("pageerror", (error) => errors.push(error));
await page.goto(server.url);
after(() => Promise.all([browser.close(), server.close()]));

const text = async (selector: string) => (await page.textContent(selector)) ?? "";
const settled = () => page.waitForSelector("#status[aria-busy=false]");

async function picture(name: string) {
  if (process.env.REED_SCREENSHOTS) await page.screenshot({ path: `${process.env.REED_SCREENSHOTS}/${name}.png` });
}

async function enter(source: string) {
  await page.click(".cm-content");
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText(source);
  await settled();
}

async function run() {
  await page.click("#run");
  await page.waitForSelector("#output .note, #output .error");
  return text("#output");
}

test("the first example has its checks marked, and panics at a kept one", async () => {
  await settled();
  const titles = (line: string, mark: string) =>
    page.locator(".cm-line", { hasText: line }).locator(mark).evaluateAll((marks) => marks.map((it) => it.getAttribute("title")));
  assert.match((await titles("values[i]", ".check.removed")).join(), /index out of bounds: removed: ./);
  assert.deepEqual(await titles("values[index]", ".check.kept"), ["index out of bounds: kept"]);
  assert.equal(await page.locator(".tok-keyword").first().textContent(), "func");
  assert.match(await run(), /^the sum is 14\nvalue 3 is 1\nvalue 4 is 5\npanic: index out of bounds: index 5, len 5\n/);
  await picture("playground");
});

test("WAT is annotated, and MIR shows what a pass changed", async () => {
  await page.click("[data-pane=wat]");
  await settled();
  assert.match(await text("#wat"), /;; main.reed:13: return values\[index\];[^]*;; panic: index out of bounds/);
  await picture("wat");
  await page.click("[data-pane=mir]");
  await settled();
  const stages = await page.locator("#stage option").allTextContents();
  assert.equal(stages[0], "lowered");
  assert.match(await text("#mir"), /pick/);
  await page.selectOption("#stage", { index: stages.findIndex((name, index) => index > 0 && !name.includes("no change")) });
  assert.ok((await page.locator("#mir .added, #mir .deleted").count()) > 0);
  await picture("mir");
  await page.selectOption("#stage", { index: stages.findIndex((name) => name.includes("no change")) });
  assert.equal(await text("#mir"), "This pass changed nothing.");
  await page.click("[data-pane=output]");
});

test("an error is marked and fixed, and the panic has a trace on both backends", async () => {
  await enter("");
  await page.keyboard.type('func half(n: u32) -> u32 {\nreturn 100 / n;\n}\nfunc main() {\n@print("😀 {}", half(zero));\n}');
  await settled();
  assert.equal(await text(".cm-lintRange-error"), "zero");
  assert.match(await text("#problems"), /error\[E\d+\].*zero/);
  await picture("error");
  await page.dblclick(".cm-lintRange-error");
  await page.keyboard.type("0");
  await settled();
  assert.equal(await page.locator(".cm-lintRange-error").count(), 0);
  for (const backend of ["encoder", "waffle"]) {
    await page.selectOption("#backend", backend);
    await settled();
    assert.match(await text("#status"), new RegExp(`bytes from ${backend}`));
    const trace = /^panic: division by zero\nmain.reed:2:\d+: in half\n {4}return 100 \/ n;\n +\^\nmain.reed:5:\d+: in main\n/;
    assert.match(await run(), trace);
  }
});

test("an endless loop is stopped, even one that prints", async () => {
  for (const body of ["", '@eprint("again");']) {
    await enter(`func main() { @eprint("looping"); loop { ${body} } }`);
    await page.click("#run");
    await page.waitForSelector("#output .stderr");
    await page.click("#stop");
    assert.match(await text("#output"), /^looping[^]*\nstopped\n$/);
    assert.ok(await page.isDisabled("#stop"));
  }
});

test("every example runs", async () => {
  const expected = { Hello: /^Hello, world!\n/, Primes: /97/, Mandelbrot: /(.+\n){10}/, JSON: /"modes"/, "Word count": /2\s+reed/ };
  for (const [name, output] of Object.entries(expected)) {
    await page.selectOption("#examples", name);
    const shown = await run();
    assert.match(shown, output);
    assert.match(shown, /exit status 0/);
  }
});

test("a link brings back the program and its settings, and markup stays text", async () => {
  const source = 'func main() { @print("<img src=x><b>é</b>"); }';
  await enter(source);
  await page.selectOption("#mode", "debug");
  await page.click("#share");
  await page.waitForURL(/#./);
  const link = page.url();
  await page.goto("about:blank");
  await page.goto(link);
  await settled();
  assert.equal(await text(".cm-content"), source);
  assert.deepEqual([await page.inputValue("#mode"), await page.inputValue("#backend")], ["debug", "waffle"]);
  assert.match(await run(), /^<img src=x><b>é<\/b>\nexit status 0/);
  await page.goto(link.slice(0, -10));
  await page.waitForSelector("#notice:has-text('damaged')");
});

test("a program that nests too deeply is an error, and the compiler goes on", async () => {
  await enter(`func main() { let _x = ${"(".repeat(20_000)}1${")".repeat(20_000)}; }`);
  assert.match(await text("#problems"), /nest/);
  await enter("func main() -> i32 { return 3; }");
  assert.match(await run(), /^exit status 3/);
});

test("nothing came from another site, and the compiler is under 1.5 MB gzipped", () => {
  assert.deepEqual(requests.filter((url) => !url.replace(/^blob:/, "").startsWith(server.url)), []);
  assert.deepEqual(errors, []);
  assert.ok(gzipSync(readFileSync(new URL("../dist/compiler.wasm", import.meta.url))).length < 1_500_000);
});
