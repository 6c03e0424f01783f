import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { withApp } from '../../src/evidence/app/app.ts';
import { findBrowser } from '../../src/evidence/app/browser.ts';
import { tryCommit } from '../../src/evidence/app/trial.ts';
import { parseConfig } from '../../src/project/config.ts';
import { openBlobs } from '../../src/runs/blobs.ts';
import { openRepository } from '../../src/workspace/repository.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { missing } from '../support/programs.ts';
import { createRepository, git, temporaryFolder } from '../support/repository.ts';
import { apiFlow, PAGE_FLOW, pageWith, SAVE, SERVER, stored } from './support.ts';

async function appOf(files, browser = undefined) {
  const home = temporaryFolder();
  vi.stubEnv('HOME', home);
  vi.stubEnv('XDG_CACHE_HOME', join(home, 'cache'));
  onTestFinished(() => void vi.unstubAllEnvs());
  const root = createRepository({ ...SERVER, ...files });
  const { project } = parseConfig('commands: { start: node server.js }', 'autobuild.yaml');
  const settings = { ...project, folder: '', sandbox: { ...project.sandbox, enabled: false } };
  const workspace = openWorkspace(await openRepository(root), settings, { runId: 'test' });
  const context = { workspace, blobs: openBlobs(home), signal: new AbortController().signal, onActivity() {}, browser };
  const commit = git(root, 'rev-parse', 'HEAD');
  const run = (flows, proven = false) =>
    tryCommit(context, {
      commit,
      needsServer: true,
      look: false,
      proven,
      flows: flows.map((flow) => ({ sprint: 'B1', onServer: true, flow: { act: '', persistent: false, ...flow } })),
    });
  return { context, commit, run };
}

async function expectOutcomes(run, cases) {
  const { flows, failure } = await run(cases.map(([flow]) => flow));
  expect(failure).toBeUndefined();
  expect(flows.map(({ status, message = '' }) => `${status}: ${message}`)).toEqual(
    cases.map(([, outcome]) => expect.stringMatching(outcome)),
  );
}

const notes = "(await (await request.get('/notes')).json())";

test('tells a failed assertion from a broken flow, and lets no missing await pass', async () => {
  const { run } = await appOf({
    ...stored('notes'),
    'routes/crash.js': "export default () => { throw new Error('Boom'); };",
  });
  await expectOutcomes(run, [
    [apiFlow('notes'), /^passed/],
    // What the last flow stored has gone. A flow may print, name a variable `page`, and catch an assertion.
    [
      {
        check: `console.log('{}'); const page = ${notes}; try { expect(1).toBe(2) } catch {} expect(page).toEqual([])`,
      },
      /^passed/,
    ],
    [{ check: `expect(${notes}).toContain('milk')` }, /^failed: It fails in its check.*milk/s],
    [{ check: "expect(await request.get('/none')).toBeOK()" }, /^failed.*404/s],
    [{ check: "request.get('/notes').then((response) => expect(response.status()).toBe(201))" }, /^failed.*201/s],
    [{ check: 'expect.poll(() => 1, { timeout: 50 }).toBe(2)' }, /^failed/],
    [{ check: "expect(await (await request.get('/none')).json()).toEqual([])" }, /^failed.*JSON/],
    [
      { act: "await request.get('/crash')", check: 'expect(1).toBe(1)' },
      /^failed: The server died while it acts.*Boom/s,
    ],
    [{ check: "expect(request.get('/none')).toBeTruthy()" }, /^broken.*`await` is missing/],
    [{ check: "await request.get('/notes')" }, /^broken.*asserts nothing/],
    [{ act: 'const id = 1', check: 'expect(id).toBe(1)' }, /^broken.*ReferenceError/],
    [{ act: 'await request.post(', check: 'expect(1).toBe(1)' }, /^broken.*not valid JavaScript/],
    [{ check: "await page.goto('/')" }, /^broken.*no browser/],
    [{ ...apiFlow('notes'), check: `expect(${notes}).toBeDefined()` }, /^broken.*passes before its act/],
    [{ check: 'process.exit(0)' }, /^broken.*ended the process/],
  ]);
  // A flow that has passed before cannot be the broken one.
  expect((await run([{ check: `expect(${notes}[0].length).toBe(4)` }], true)).flows[0].status).toBe('failed');
});

test('an app that keeps its data in its own folder still has none when a flow begins', async () => {
  const { run } = await appOf(stored('notes', "'.'"));
  await expectOutcomes(run, [
    [apiFlow('notes'), /^passed/],
    [apiFlow('notes'), /^passed/],
  ]);
});

test('a server that already holds the port is never taken for the app', async () => {
  const { context, commit } = await appOf(stored('notes'));
  const other = createServer((_request, response) => response.end());
  onTestFinished(() => void other.close());
  const served = withApp(context, commit, async ({ checkout, serve }) => {
    const { port } = await checkout.lease();
    await new Promise((resolve) => other.listen(port, '127.0.0.1', resolve));
    return serve(async () => 'evaluated');
  });
  await expect(served).rejects.toThrow('Another program has taken port');
});

test('a browser that is named must exist', () => {
  expect(findBrowser(process.execPath)).toBe(process.execPath);
  expect(() => findBrowser('./no-chrome', temporaryFolder())).toThrow('is not a program');
});

test.skipIf(missing('chromium'))(
  'on a page, neither a missing await nor data in the browser alone passes',
  async () => {
    // Milk stays in the browser. Anything else goes to the server, and is shown only to a browser that has logged in.
    const page = pageWith(`if (text === 'milk') localStorage.note = text; else { localStorage.user = 1; ${SAVE} }`);
    const html = page['index.html'].replace(
      /\(await .*json\(\)\)/,
      '(localStorage.user ? $& : [localStorage.note ?? []].flat())',
    );
    const { run } = await appOf({ ...stored('notes'), 'index.html': html }, findBrowser(undefined));
    await expectOutcomes(run, [
      [{ check: "expect(page.getByText('Absent')).toBeVisible({ timeout: 100 })" }, /^failed.*Absent/s],
      [
        { act: "page.getByText('Absent').click({ timeout: 100 })", check: 'expect(1).toBe(1)' },
        /^failed: It fails while it acts/,
      ],
      [PAGE_FLOW, /^failed: Its data is only in the browser/],
      [JSON.parse(JSON.stringify(PAGE_FLOW).replaceAll('milk', 'tea')), /^passed/],
    ]);
  },
  180_000,
);
