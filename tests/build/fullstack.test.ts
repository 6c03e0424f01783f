import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { repeatedCalls } from '../support/kills.ts';
import { missing, missingSandbox } from '../support/programs.ts';
import { apiFlow, inMemory, newFolder, PAGE_FLOW, pageWith, QUICK_START, SAVE, SERVER, stored } from './support.ts';

const sprint = (id, side, text) => ({ id, side, title: text, goal: text, criteria: [{ text }] });

const data = {
  plan: {
    name: 'Notes',
    type: 'fullstack',
    mode: 'sprint-team',
    overview: 'Keeps notes.',
    sprints: [
      sprint('notes', 'backend', 'A note is kept'),
      sprint('tags', 'backend', 'A tag is kept'),
      sprint('page', 'frontend', 'A note added on the page is kept'),
    ],
  },
  versions: {
    B1: [{ ...SERVER, ...inMemory('notes') }, stored('notes')],
    B2: [{ ...SERVER, ...stored('tags') }],
    F1: [pageWith(''), pageWith(SAVE)],
  },
  flows: { B1: apiFlow('notes'), B2: apiFlow('tags'), F1: PAGE_FLOW },
};

async function script({ role, purpose, item, turn, prompt }, { fs, folder, sleep, data, done, approve }) {
  if (role === 'planner') return { output: data.plan };
  if (purpose === 'contract') return { output: { decision: 'approve' } };
  if (role === 'coach') {
    const [url] = /http:\/\/127\.0\.0\.1:\d+/.exec(prompt);
    const answer = await (await fetch(`${url}/${item === 'B2' ? 'tags' : 'notes'}`)).text();
    const screenshot = /375 px wide: (.*)/.exec(prompt)?.[1];
    const summary = `It answers ${answer}.${screenshot ? ` The screenshot has ${fs.statSync(screenshot).size} bytes.` : ''}`;
    return approve({ summary, flows: [data.flows[item]] });
  }
  // Neither backend sprint can finish unless the other has begun.
  fs.writeFileSync(`${folder}/${item}-${turn}`, '');
  while (!fs.existsSync(`${folder}/B1-1`) || !fs.existsSync(`${folder}/B2-1`)) await sleep(50);
  if (item === 'F1' && turn === 2 && !fs.existsSync(`${folder}/killed`)) await sleep(100_000);
  const journal = fs.existsSync('../../runs') ? fs.readdirSync('../../runs').join() : '';
  return done(data.versions[item][turn - 1], { summary: `Built ${item}.`, notes: `The routes of ${item}.${journal}` });
}

test.skipIf(missing('chromium') || missingSandbox())(
  'builds a full-stack app in an empty folder, through a kill, and fails the versions that lose data',
  { timeout: 300_000 },
  async () => {
    const project = newFolder({ script, data, config: QUICK_START });
    const first = project.start(['build', 'a page that keeps notes']);
    await expect
      .poll(() => existsSync(join(project.agentFolder, 'F1-2')) || first.child.exitCode !== null, { timeout: 240_000 })
      .toBe(true);
    expect(first.child.exitCode, first.printed.stdout + first.printed.stderr).toBeNull();
    first.child.kill('SIGKILL');
    await first.ended;
    writeFileSync(join(project.agentFolder, 'killed'), '');

    const { code, json, text } = await project.run('build', '--resume', '--json');
    expect(code, text).toBe(0);
    expect(json).toMatchObject({ kind: 'build', outcome: 'approved', branch: `autobuild/${json.id}` });
    expect(json.items).toMatchObject([
      { id: 'B1', outcome: 'approved', turns: 2 },
      { id: 'B2', outcome: 'approved', turns: 1 },
      { id: 'F1', outcome: 'approved', turns: 2 },
    ]);
    expect(repeatedCalls(project.journal(json.id))).toEqual([]);
    expect(['spec', 'contract', 'evaluate'].map((purpose) => project.asked(purpose).length)).toEqual([1, 3, 5]);

    // Top marks did not save either version.
    const trail = (name) => project.trail(json.id, name);
    expect(trail('sprint-B1-evaluation-1.md')).toMatch(
      /^<!-- ORCHESTRATOR-SUMMARY\nverdict: FAIL\nscores: API=10 DI=10 CQ=10 FC=10\ncriteria_passed: 0\/1\nblockers: .*after a restart/,
    );
    expect(trail('sprint-F1-evaluation-1.md')).toMatch(
      /FAIL\nscores: DQ=10 OG=10 FC=10 CR=10 UX=10\n.*\n.*after a reload/,
    );
    expect(trail('frontend-evaluation.md')).toMatch(
      /verdict: PASS[\s\S]*It answers \\\[\\\]. The screenshot has \d{4}/,
    );
    expect(project.asked('implement', 'B1')[1].prompt).toContain('after a restart of the server');

    // Players get handoffs and never see a flow. The coach gets what the browser found, and nothing that a player said.
    const frontend = project.asked('implement', 'F1')[0].prompt;
    for (const part of ['The routes of B1.\n', 'The routes of B2.\n', 'Built B2.', 'POST /tags 200'])
      expect(frontend).toContain(part);
    for (const { prompt } of project.asked('implement')) expect(prompt).not.toContain("the coach's own");
    const coach = project.asked('evaluate', 'F1')[0].prompt;
    for (const part of ['/logo.png', 'Images must have alternative text', 'their 2 flows'])
      expect(coach).toContain(part);
    expect(coach).not.toContain('The routes of');

    expect(trail('integration-smoke.md')).toContain('It passed.');
    expect(trail('pipeline-state.md')).toMatch(/\| F1 \| \[B1, B2\] \| PASS \| 2 \|.*\| 80\/80 \|/);
    expect(trail('phase-handoff-backend-to-frontend.md')).toMatch(/POST \/notes 200[\s\S]*node server.js/);
    for (const name of [
      'spec.md',
      'sprint-B1-contract.md',
      'sprint-B1-contract-review.md',
      'backend-build-log.md',
      'backend-handoff-sprint-B2.md',
      'summary.md',
    ]) {
      expect(trail(name), name).toBeTruthy();
    }
    const [one, other] = ['B1', 'B2'].map((id) => JSON.parse(trail(`sprint-${id}-lease.json`)));
    expect(one.datadir).not.toBe(other.datadir);
    const image = readFileSync(join(project.root, '.guardkit/runs', json.id, 'screenshots/sprint-F1-turn-2-768.jpg'));
    expect(image.subarray(0, 2).toString('hex')).toBe('ffd8');

    // The finished app is checked out, one commit a sprint.
    expect(project.git('rev-parse', 'HEAD')).toBe(json.commit);
    expect(project.git('status', '--porcelain')).toBe('');
    expect(project.git('rev-list', '--count', 'HEAD')).toBe('4');
    expect(project.git('show', 'HEAD~3:.gitignore')).toContain('node_modules/');
    expect(project.read('index.html')).toContain(SAVE);
    expect(text).toMatch(/How to run it\n.*node server.js/);
  },
);
