import { readdirSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { until } from '../support/cli.ts';
import { missing } from '../support/programs.ts';
import { git, writeFiles } from '../support/repository.ts';
import { TASK, TASK_FILE, taskProject } from '../task/fixture.ts';
import { expectOnlyText, expectUsable, HOSTILE, visit } from './browser.ts';
import { journalOf } from './journal.ts';

async function startDashboard(project) {
  const started = project.start(['dashboard', '--json']);
  await until(() => started.printed.stdout.endsWith('\n'));
  return { ...started, url: new URL(JSON.parse(started.printed.stdout).url) };
}

/** `fetch` would not send another Host. */
function ask(url, { body, ...options } = {}) {
  return new Promise((resolve, reject) => {
    request(url, options, (response) => resolve(response.resume()))
      .on('error', reject)
      .end(body);
  });
}

test.skipIf(missing('chromium'))('follows a live run, steers it and stops it, without disturbing a note', async () => {
  const project = taskProject({
    files: { [TASK_FILE]: TASK.replace(/title: .*/, `title: ${JSON.stringify(HOSTILE)}`) },
    config: { commands: { test: 'true' } },
    script: async ({ role, turn }, { done, feedback, data, fs, sleep, folder }) => {
      while (!fs.existsSync(`${folder}/${role}-${turn}`)) await sleep(50);
      return role === 'player' ? done(data.good) : feedback('Once more.');
    },
  });
  const release = (name) => writeFileSync(join(project.agentFolder, name), '');
  const dashboard = await startDashboard(project);
  const { page, text, problems, requests } = await visit(dashboard.url.href);
  expect(await text('main')).toContain('No runs yet');

  const run = project.startTask();
  await page.locator('#running', { hasText: 'player implementing' }).waitFor();
  await expectOnlyText(page);
  await page.getByRole('link', { name: 'TASK-001' }).click();
  await page.locator('#activity', { hasText: 'player implementing' }).waitFor();

  // The page gains a diff, gates and a turn around the note, and around a file that the person has closed.
  const note = page.getByRole('textbox');
  await note.fill('Mind the ');
  release('player-1');
  await page.locator('#activity', { hasText: 'coach reviewing' }).waitFor();
  await page.locator('#file-0').evaluate((details) => details.removeAttribute('open'));
  await page.keyboard.insertText(HOSTILE);
  expect(await note.inputValue()).toBe(`Mind the ${HOSTILE}`);
  await page.keyboard.press('Control+Enter');
  await page.locator('#steer li', { hasText: HOSTILE }).waitFor();
  await page.locator('#reply', { hasText: "Your note goes into TASK-001's next prompts." }).waitFor();
  expect(await note.inputValue()).toBe('');
  expect(await page.locator('#file-0').getAttribute('open')).toBeNull();
  await expectOnlyText(page);

  release('coach-1');
  await until(() => project.calls().length === 3);
  expect(project.calls()[2].prompt).toContain(`Mind the ${HOSTILE}`);
  await page.getByRole('button', { name: 'Stop run' }).press('Enter');
  await note.fill('Half a');
  expect(await run.ended).toMatchObject({ code: 130, json: { outcome: 'interrupted' } });
  await page.locator('#next', { hasText: '--resume' }).waitFor();
  await page.keyboard.insertText(' thought');
  expect(await note.inputValue()).toBe('Half a thought');
  expect(await page.title()).toBe('TASK-001 interrupted · autobuild');
  expect(problems).toEqual([]);
  expect(requests.filter((url) => !url.startsWith(dashboard.url.origin))).toEqual([]);
  await expectUsable(page);

  await page.getByRole('link', { name: 'All runs' }).click();
  await page.locator('#ended', { hasText: 'Interrupted' }).waitFor();
  await expectUsable(page);
  dashboard.child.kill('SIGINT');
  expect((await dashboard.ended).code).toBe(0);
  await page.locator('#connection', { hasText: 'does not answer' }).waitFor();
});

test('answers only with its token, at its own address, to its own pages', async () => {
  const project = taskProject();
  journalOf(project.root, 'feature', git(project.root, 'rev-parse', 'HEAD')).end();
  writeFiles(project.root, { '.guardkit/runs/TORN/journal.jsonl': 'not JSON\n' });
  const { url } = await startDashboard(project);
  const at = (path, search = url.search) => `${url.origin}${path}${search}`;
  const status = async (address, options) => (await ask(address, options)).statusCode;
  const form = (body, headers) => ({
    ...{ method: 'POST', body },
    headers: { 'content-type': 'application/x-www-form-urlencoded', ...headers },
  });
  expect(url.hostname).toBe('127.0.0.1');

  for (const path of ['/', '/live.js', '/runs/RUN-1']) {
    expect(await status(at(path)), path).toBe(200);
    for (const search of ['', '?token=', `${url.search}x`]) expect(await status(at(path, search)), path).toBe(401);
    expect(await status(at(path), { headers: { host: `rebound.example:${url.port}` } })).toBe(403);
  }
  expect(await status(at('/'), { headers: { host: 'localhost:9000' } })).toBe(200);
  for (const action of ['/runs/RUN-1/steer', '/runs/RUN-1/stop']) {
    for (const origin of ['http://other.example', 'http://127.0.0.1:1', 'null'])
      expect(await status(at(action), form('note=a', { origin })), origin).toBe(403);
    expect(await status(at(action, ''), form('note=a'))).toBe(401);
    expect(await status(at(action, `${url.search}&note=a`))).toBe(404);
  }
  expect(await status(at('/runs/RUN-1/steer'), form('note=+'))).toBe(400);
  expect(await status(at('/runs/RUN-1/steer'), form('note=--json', { origin: url.origin }))).toBe(200);
  expect(await status(at('/runs/RUN-1/stop'), form(''))).toBe(200);
  expect(readdirSync(join(project.root, '.guardkit/runs/RUN-1/inbox'))).toHaveLength(1);
  for (const id of ['NONE', '..%2Fruns%2FRUN-1']) expect(await status(at(`/runs/${id}`)), id).toBe(404);

  const { headers } = await ask(at('/runs/RUN-1'));
  expect(headers).toMatchObject({ 'x-frame-options': 'DENY', 'cache-control': 'no-store' });
  expect(await status(at('/runs/RUN-1'), { headers: { 'if-none-match': headers.etag } })).toBe(304);
  expect(await (await fetch(url)).text()).toMatch(/TORN.*damaged/);

  const second = await project.run('dashboard', '--port', url.port, '--json');
  expect(second).toMatchObject({ code: 3, json: { message: expect.stringContaining(`Port ${url.port} is in use`) } });
});
