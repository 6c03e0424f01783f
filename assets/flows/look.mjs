import { readFileSync } from 'node:fs';

const WIDTHS = [1440, 768, 375];
const HEIGHT = 900;
const LIMIT_MS = 60_000;

/** The first page at three widths, what it says to the console, and what axe-core finds in it. */
export async function look(browser, url, axeFolder) {
  const context = await browser.newContext({ viewport: { width: WIDTHS[0], height: HEIGHT } });
  const found = { screenshots: [], consoleErrors: [], accessibility: [] };
  // Nothing else ends the wait for a page whose script never yields.
  const limit = setTimeout(() => context.close({ reason: 'The page does not respond.' }), LIMIT_MS);
  try {
    const page = await context.newPage();
    page.on('pageerror', (error) => found.consoleErrors.push(`Uncaught ${error.name}: ${error.message}`));
    page.on('console', (message) => {
      const source = message.location().url;
      if (message.type() !== 'error' || source.endsWith('/favicon.ico')) return;
      found.consoleErrors.push(source ? `${message.text()} (${source.replace(url, '')})` : message.text());
    });
    await page.goto(url, { timeout: 20_000 });
    // A page that polls is never idle, and is looked at as it is.
    await page.waitForLoadState('networkidle', { timeout: 3000 }).catch(() => {});
    found.accessibility = await violations(page, axeFolder);
    for (const width of WIDTHS) {
      await page.setViewportSize({ width, height: HEIGHT });
      const image = await page.screenshot({ type: 'jpeg', quality: 70, animations: 'disabled' });
      found.screenshots.push({ width, image: image.toString('base64') });
      const needed = await page.evaluate('document.documentElement.scrollWidth');
      if (needed > width)
        found.accessibility.push(`At ${width} px the page is ${needed} px wide, and scrolls sideways.`);
    }
  } catch (error) {
    found.consoleErrors.push(`The page could not be looked at: ${error.message}`);
  } finally {
    clearTimeout(limit);
    await context.close();
  }
  return found;
}

async function violations(page, axeFolder) {
  await page.evaluate(readFileSync(`${axeFolder}/axe.min.js`, 'utf8'));
  const results = await page.evaluate("axe.run({ resultTypes: ['violations'] })");
  return results.violations.map(({ impact, help, nodes }) => {
    const places = nodes.slice(0, 3).map(({ target }) => target.join(' '));
    return `${impact}: ${help} (${places.join(', ')})`;
  });
}
