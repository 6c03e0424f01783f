import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from 'playwright';
import { afterAll, expect, onTestFinished } from 'vitest';
import { findBrowser, installed, launchOptions } from '../../src/evidence/app/browser.ts';

const AXE = readFileSync(join(installed('axe-core'), 'axe.min.js'), 'utf8');

/** It would run, load something, end an attribute or recolour a terminal, if it were ever taken for more than text. */
export const HOSTILE = `"'></textarea><img src=x onerror=alert(1)><script>alert(2)</script> | [x](javascript:alert(3))`;
export const ESCAPES = '\u001b[31m\u001b]0;title\u0007\u202e';

let browser: ReturnType<typeof chromium.launch> | undefined;
afterAll(async () => (await browser)?.close());

/** A page in real Chromium, which notes each request, dialog and complaint. */
export async function visit(url: string) {
  browser ??= chromium.launch(launchOptions(findBrowser(undefined)));
  const page = await (await browser).newPage({ viewport: { width: 1200, height: 800 } });
  onTestFinished(() => page.close());
  page.setDefaultTimeout(60_000);
  const seen = { requests: [], problems: [] };
  page.on('request', (request) => seen.requests.push(request.url()));
  page.on('console', (message) => seen.problems.push(message.text()));
  page.on('pageerror', (error) => seen.problems.push(error.message));
  page.on('dialog', (dialog) => seen.problems.push(`dialog ${dialog.message()}`) && dialog.dismiss());
  await page.goto(url);
  return { page, ...seen, text: (selector: string) => page.locator(selector).first().textContent() };
}

/** With all of it opened: light on a wide screen, and dark on a phone. */
export async function expectUsable(page) {
  await page.evaluate(AXE);
  await page.evaluate(() => {
    for (const details of document.querySelectorAll('details')) details.open = true;
  });
  for (const [colorScheme, width] of [
    ['dark', 360],
    ['light', 1200],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    const violations = await page.evaluate(async () => {
      const { violations } = await axe.run({ resultTypes: ['violations'] });
      return violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
    });
    expect(violations, colorScheme).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
  }
}

export async function expectOnlyText(page) {
  expect(await page.locator('main :is(script, img[src=x], a[href^=javascript], [onerror])').count()).toBe(0);
  const markup = await page.content();
  for (const character of ['\u001b', '\u0007', '\u202e']) expect(markup).not.toContain(character);
}
