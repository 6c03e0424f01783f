import { realpathSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { Fault } from '../../model/fault.ts';
import type { Checkout } from '../../workspace/checkout.ts';
import { findExecutable, isExecutable } from '../../workspace/executable.ts';
import { packageFile } from '../../workspace/folders.ts';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome'];
const MAC_APPS = ['Google Chrome', 'Chromium'];
const PLACES = [
  '/usr/bin/chromium',
  '/usr/bin/chromium-browser',
  '/opt/google/chrome/chrome',
  ...['/', homedir()].flatMap((root) =>
    MAC_APPS.map((app) => join(root, `Applications/${app}.app/Contents/MacOS`, app)),
  ),
];

/** Neither the browser nor a page in it reaches anything but loopback, so evidence does not depend on a network. */
const ARGUMENTS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--no-proxy-server',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1, EXCLUDE ::1',
];

/** The user's Chrome or Chromium: the `browser` setting, else `PATH`, else the platform's usual places. */
export function browserAt(setting: string | undefined, root: string): string | undefined {
  const named = setting ? [setting] : [...NAMES, ...PLACES];
  return named
    .flatMap((name) => (name.includes('/') ? resolve(root, name) : (findExecutable(name) ?? [])))
    .find(isExecutable);
}

/** The same, but a setting that names nothing is a fault. */
export function findBrowser(setting: string | undefined, root = '.'): string | undefined {
  const found = browserAt(setting, root);
  if (found || !setting) return found;
  throw new Fault('unavailable', `The browser ${setting}, named in autobuild.yaml, is not a program on this machine.`);
}

export function launchOptions(browser: string): object {
  return { executablePath: browser, headless: true, args: ARGUMENTS };
}

/** The folder of a package that is installed beside autobuild. */
export function installed(name: 'playwright' | 'axe-core'): string {
  return dirname(createRequire(packageFile('package.json')).resolve(`${name}/package.json`));
}

/** What a sandboxed process must read in order to drive the browser. */
export function browserFiles(browser: string | undefined): string[] {
  const core = createRequire(join(installed('playwright'), 'cli.js')).resolve('playwright-core/package.json');
  const program = browser ? [browser, dirname(realpathSync(browser))] : [];
  return [installed('playwright'), dirname(core), installed('axe-core'), ...program];
}

/** The command of Playwright's MCP server, through which the coach uses the app. */
export function browserServer(checkout: Checkout, browser: string): string[] {
  const file = join(checkout.temp, 'playwright-mcp.json');
  const config = {
    browser: { browserName: 'chromium', isolated: true, launchOptions: launchOptions(browser) },
    outputDir: join(checkout.temp, 'browser'),
  };
  writeFileSync(file, JSON.stringify(config));
  return [process.execPath, join(installed('playwright'), 'cli.js'), 'mcp', '--config', file, '--no-sandbox'];
}
