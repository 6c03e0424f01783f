import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { nodeTest, startCli } from '../support/cli.ts';
import { missing } from '../support/programs.ts';
import { commitFiles, createRepository, git, temporaryFolder } from '../support/repository.ts';
import { TASK, TASK_FILE, taskProject } from '../task/fixture.ts';
import { ESCAPES, expectOnlyText, expectUsable, HOSTILE, visit } from './browser.ts';
import { journalOf } from './journal.ts';

const ODD_FILE = 'docs/<img src=x onerror=alert(4)> "a".md';
const fileUrl = (file) => pathToFileURL(file).href;

async function reportOf(root) {
  const { json, text } = await startCli(root, temporaryFolder(), ['report', 'RUN-1', '--json']).ended;
  expect(json.file, text).toBeDefined();
  return visit(fileUrl(json.file));
}

describe.skipIf(missing('chromium'))('a report, in Chromium', () => {
  test('puts what needs an eye first, links evidence to the diff, and keeps hostile text as text', async () => {
    const work = {
      'src/add.js': 'export function add(a, b) {\n  if (a === null) {\n    return 0;\n  }\n  return a + b + 1;\n}\n',
      'test/add.test.js': nodeTest('adds', 'add', 'assert.equal(subject.add(1, 2), 4)'),
      'public/site.css': 'p { color: red; }\n',
      [ODD_FILE]: `${HOSTILE}${ESCAPES}\n`,
    };
    const task = TASK.replace('task_type: chore\n', '').replace('It is tested', HOSTILE);
    const project = taskProject({
      files: { [TASK_FILE]: task.replace(/title: .*/, `title: ${JSON.stringify(HOSTILE)}`) },
      data: { work, words: HOSTILE + ESCAPES },
      script: ({ role, questions, criteria }, { done, approve, data }) => {
        if (role === 'player') return done(data.work, { summary: data.words });
        return approve({
          summary: data.words,
          criteria: criteria.map(({ id }) => ({ id, met: true, evidence: [{ kind: 'file', ref: 'src/add.js:5' }] })),
          answers: questions.map(({ id }) => ({ id, justified: true, reason: data.words })),
        });
      },
    });
    const ran = await project.task();
    expect(ran.json.outcome, ran.text).toBe('approved');
    const { stdout } = await project.run('report', 'TASK-001');
    expect(stdout).toBe(`${project.root}/.guardkit/runs/TASK-001/report.html\n`);
    const { page, text, requests, problems } = await visit(fileUrl(stdout.trim()));

    expect(await text('h1')).toBe(HOSTILE);
    expect(await text('.standing')).toBe('Approved 2 of 2 criteria met and no gate failed, after 1 turn.');
    expect(await text('#eye')).toContain(`The coach found it justified: ${HOSTILE}`);
    expect(await text('#eye')).toMatch(/A test was changed.*no browser looked: public\/site.css/s);
    expect((await page.locator('#eye').boundingBox()).y).toBeLessThan(400);
    expect(await text('#next')).toContain('autobuild complete TASK-001 --pr');
    for (const part of ['#criteria', '#turns', '#changes']) expect(await text(part), part).toContain(HOSTILE);
    expect(await text('#changes')).toContain(ODD_FILE);
    expect(await text('#changes')).toContain('⟨U+202E⟩');
    expect(await page.locator('.uncovered').allTextContents()).toEqual(['3+untested    return 0;']);
    expect(await text('#cost')).toMatch(/player command1\$0\.01/);
    await expectOnlyText(page);

    await page.keyboard.press('Tab');
    expect(await text(':focus')).toBe('Skip to the content');
    await page.locator('#file-0 summary').press('Enter');
    expect(await page.locator('.uncovered').isVisible()).toBe(false);
    await page.getByRole('link', { name: 'src/add.js:5' }).first().press('Enter');
    await page.locator('tr:target').waitFor();
    expect(await text('tr:target')).toContain('return a + b + 1;');
    expect([requests, problems]).toEqual([[fileUrl(stdout.trim())], []]);
    await expectUsable(page);

    const elsewhere = await project.run('report', 'TASK-001', '--out', 'out/of/here.html', '--json');
    expect(elsewhere.json.file).toBe(join(project.root, 'out/of/here.html'));
    expect(existsSync(elsewhere.json.file)).toBe(true);
    expect(await project.run('report', 'NONE', '--json')).toMatchObject({ code: 1, json: { outcome: 'error' } });
  });

  test("draws a build's timeline, scores and screenshots, and names only what no browser saw", async () => {
    const root = createRepository({});
    const run = journalOf(root, 'build', git(root, 'rev-parse', 'HEAD'));
    const seen = commitFiles(root, { 'index.html': 'one', 'site.css': 'one' });
    const { page: camera } = await visit('about:blank');
    const image = await run.blobs.put((await camera.screenshot({ type: 'jpeg' })).toString('base64'));
    const look = { screenshots: [{ width: 1200, image }], consoleErrors: [HOSTILE], accessibility: [] };
    const flows = [{ flow: { criterion: 'AC-1', act: HOSTILE, check: '' }, status: 'failed', message: HOSTILE }];
    run.item('F1', seen, { text: HOSTILE });
    for (const [turn, value] of [4, 8].entries()) {
      const scores = [{ name: 'DQ', value, pass: 7 }];
      const evaluation = { commit: seen, passed: value > 7, scores, flows, trial: { look } };
      run.record({ type: 'sprint.evaluated', item: 'F1', turn: turn + 1, evaluation });
    }
    const gates = [{ name: 'lint', status: 'fail', message: 'It fails.', output: await run.blobs.put(HOSTILE) }];
    run.item('B1', commitFiles(root, { 'site.css': 'two' }), { dependencies: ['F1'], gates });
    run.end();
    const { page, text, problems } = await reportOf(root);

    expect(await text('#eye')).toMatch(/no browser looked: site.css$/);
    expect(await text('#scores tbody tr')).toBe('Design needs 748');
    expect(await text('#scores strong')).toBe('4');
    expect(await page.locator('#screens img').evaluate((shot) => shot.naturalWidth)).toBe(1200);
    expect(await page.locator('#timeline .wide rect').count()).toBe(6);
    expect(await page.locator('#timeline .legend li').allTextContents()).toEqual([
      'player',
      'harness',
      'coach',
      'builds on',
      'landed',
    ]);
    expect(await text('#item-B1')).toContain(`What it printed${HOSTILE}`);
    await expectOnlyText(page);
    expect(problems).toEqual([]);
    await expectUsable(page);
  });

  test("draws a loop's metric with its intervals", async () => {
    const root = createRepository({});
    const run = journalOf(root, 'loop', git(root, 'rev-parse', 'HEAD'));
    const reading = (metric) => ({ metric, interval: [metric - 5, metric + 5] });
    const plan = {
      mode: 'optimize',
      problem: HOSTILE,
      signal: { command: HOSTILE, metric: '(.*)' },
      scope: [],
      experiments: [],
    };
    run.record({ type: 'loop.planned', plan, limits: { target: 50 }, baseline: reading(100) });
    for (const [index, [status, metric]] of [['keep', 80], ['discard', 90], ['crash']].entries()) {
      const iteration = { id: `I-${index}`, number: index + 1, description: HOSTILE + ESCAPES, status, notes: [] };
      run.record({ type: 'loop.iterated', iteration: { ...iteration, reading: metric && reading(metric) } });
    }
    run.end('done');
    const { page, text, problems } = await reportOf(root);

    const heights = (selector) =>
      page.locator(selector).evaluateAll((marks) => marks.map((mark) => mark.getBoundingClientRect()));
    const [baseline, kept, discarded, ...others] = await heights('#metric .wide circle');
    expect(others).toEqual([]);
    expect(discarded.y).toBeCloseTo((baseline.y + kept.y) / 2, 0);
    expect(baseline.y).toBeLessThan(kept.y);
    const intervals = await heights('#metric .wide line[marker-start]');
    expect(intervals.map(({ height }) => Math.round(height / (discarded.y - baseline.y)))).toEqual([1, 1, 1]);
    expect(await text('#items')).toMatch(/80 · kept.*90 · discarded.*crashed/s);
    await expectOnlyText(page);
    expect(problems).toEqual([]);
    await expectUsable(page);
  });
});
