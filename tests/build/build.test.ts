import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { SMALL_PROJECT, scriptedProject } from '../support/cli.ts';
import { killUntilDone, repeatedCalls, seededKills } from '../support/kills.ts';
import { writeFiles } from '../support/repository.ts';
import { apiFlow, inMemory, newFolder, QUICK_START, SERVER, specOf, stored } from './support.ts';

const BUILD = ['build', '--spec', 'spec.md', '--no-sandbox', '--json'];
const outcomes = ({ json }) => json.items.map(({ id, outcome, turns }) => `${id} ${outcome} ${turns}`);

test('bad input is refused before there is a repository, and a missing browser before any agent is called', async () => {
  const cycle = specOf('BACKEND', 'SPRINT', { B1: ['a'], B2: ['b'] }, { B1: 'B2', B2: 'B1' });
  const files = { 'cycle.md': cycle, 'spec.md': specOf('FRONTEND', 'SPRINT', { S1: ['a'] }) };
  const project = newFolder({ script: () => {}, files, config: { browser: './no-chrome' } });
  for (const [args, code, message] of [
    [['--spec', 'cycle.md'], 3, 'cycle.md:20: dependency cycle: B1 -> B2 -> B1'],
    [[], 3, 'Say what to build'],
    [['an app', '--base', 'main'], 3, 'there is no commit here yet'],
    [['--resume'], 1, 'There is no build to resume'],
  ]) {
    expect(await project.run('build', ...args, '--json')).toMatchObject({
      code,
      json: { message: expect.stringContaining(message) },
    });
  }
  expect(readdirSync(project.root).sort()).toEqual(['autobuild.yaml', 'cycle.md', 'spec.md']);
  expect(await project.run(...BUILD)).toMatchObject({
    code: 1,
    json: { message: expect.stringContaining('./no-chrome') },
  });
  expect(project.calls()).toEqual([]);
});

test('a plan is written, edited and built on an existing project, whose checkout stays as it was', async () => {
  const project = scriptedProject({
    files: SMALL_PROJECT,
    script: ({ purpose, item }, { done, feedback }) => {
      const sprints = ['Subtracts', 'Multiplies'].map((text) => ({
        id: 'x',
        title: text,
        goal: '',
        criteria: [{ text }],
      }));
      const commands = { test: 'true', build: 'test', start: 'no-such-program' };
      if (purpose === 'spec') return { output: { name: 'Sums', type: 'backend', overview: '', commands, sprints } };
      if (purpose === 'contract') return feedback('Say what it returns.');
      if (purpose === 'amend')
        return { output: { clarifications: [{ id: 'AC-1', detail: '3 - 1 is 2.' }], added: ['Refuses text'] } };
      if (purpose === 'implement') return done({ [`src/${item}.js`]: 'export const subtract = (a, b) => a - b;\n' });
    },
    config: { commands: { test: 'node --test' } },
  });
  const head = project.git('rev-parse', 'HEAD');
  const planned = await project.run('build', 'more sums', '--plan-only', '--no-sandbox', '--json');
  expect(planned, planned.text).toMatchObject({ code: 0, json: { outcome: 'done', agentCalls: 1 } });
  expect(project.calls()[0].prompt).toMatch(/more sums[\s\S]*src\/add.js/);
  const file = `.guardkit/runs/${planned.json.id}/spec.md`;
  // None of the planner's commands is taken: one is the person's to give, and the others could never pass.
  expect(project.read(file)).not.toContain('Harness Commands');

  writeFiles(project.root, { [file]: project.read(file).replace('- [ ] Multiplies', '- [ ] Divides') });
  const built = await project.run('build', 'more sums', '--mode', 'continuous', '--no-sandbox', '--json');
  expect(built.code, built.text).toBe(0);
  expect(outcomes(built)).toEqual(['S1 approved 1']);
  expect(project.calls().map(({ purpose }) => purpose)).toEqual(['spec', 'contract', 'amend', 'implement', 'evaluate']);
  const evaluation = project.calls().at(-1);
  expect(evaluation.criteria.map(({ text }) => text)).toEqual(['Subtracts\n3 - 1 is 2.', 'Divides', 'Refuses text']);
  expect(evaluation.prompt).toContain('no server is running');
  expect(project.read(file.replace('spec', 'sprint-S1-contract-review'))).toMatch(/^REVISE\n\n- Say what it returns/);
  expect(project.git('rev-parse', 'HEAD')).toBe(head);
  expect(project.git('status', '--porcelain')).toBe('?? autobuild.yaml');
  expect(project.git('diff', '--name-only', head, built.json.branch)).toBe('src/S1.js');
});

test('an app that does not start costs no coach call, and a flow that proves nothing costs no turn', async () => {
  const spec = `${specOf('BACKEND', 'CONTINUOUS-LITE', { B1: ['A note is kept', 'Notes sort (P1)', ...'abc'].map((text) => (text.length > 1 ? text : `${text} (P2)`)) })}
## Harness Commands
- start: node server.js
`;
  const project = newFolder({
    files: { 'spec.md': spec, '.gitignore': 'mine/\n', 'mine/diary.txt': 'Mine.', '.env': 'KEY=1\n' },
    config: { commands: { start: 'exit 9' }, browser: './no-chrome' },
    data: {
      versions: [{ ...SERVER, 'routes/notes.js': "throw new Error('No database');" }, stored('notes')],
      flow: apiFlow('notes'),
    },
    script: ({ role, turn, criteria }, { data, done, approve, nth }) => {
      if (role === 'player') return done(data.versions[turn - 1]);
      const flows = [[], [{ ...data.flow, check: 'expect(1).toBe(1)' }], [data.flow]][nth - 1];
      return approve({ flows, criteria: criteria.map(({ id }) => ({ id, met: id !== 'AC-2' })) });
    },
  });
  const built = await project.run(...BUILD);
  expect(built.code, built.text).toBe(0);
  expect(project.calls().map(({ purpose, turn }) => `${purpose} ${turn}`)).toEqual([
    'implement 1',
    'implement 2',
    'evaluate 2',
    'evaluate 2',
    'evaluate 2',
  ]);
  const [, second, , noFlow, vacuous] = project.calls().map(({ prompt }) => prompt);
  expect(second).toMatch(/`node server.js` exited with code 1 before it answered[\s\S]*No database/);
  expect(noFlow).toContain('AC-1 is P0 and called met, and has no flow.');
  expect(vacuous).toContain('passes before its act');
  expect(built.text).toMatch(/What is missing\n {2}B1 AC-2: Notes sort/);
  expect(project.trail(built.json.id, 'sprint-B1-contract.md')).toBeUndefined();
  expect(project.git('ls-files').split('\n')).toEqual([
    '.gitignore',
    'autobuild.yaml',
    'package.json',
    'routes/notes.js',
    'server.js',
    'spec.md',
  ]);
  expect([project.read('.gitignore'), project.read('mine/diary.txt')]).toEqual(['mine/\n', 'Mine.']);
});

test('a coach cannot get a loss of data through with a weaker flow, before or after a split', async () => {
  const project = newFolder({
    files: { 'spec.md': specOf('BACKEND', 'CONTINUOUS-LITE', { B1: ['A note is kept', 'Easy (P1)'] }), ...SERVER },
    config: QUICK_START,
    data: { lossy: inMemory('notes'), mended: stored('notes'), flow: apiFlow('notes') },
    script: ({ role, item, turn }, { data, done, approve }) => {
      if (role === 'coach') return approve({ flows: [{ ...data.flow, persistent: item === 'B1' && turn === 1 }] });
      return done(item !== 'B1' && turn === 2 ? data.mended : { ...data.lossy, 'try.js': `// ${item} ${turn}` });
    },
  });
  const built = await project.run(...BUILD);
  expect(outcomes(built), built.text).toEqual(['B1 approved 4', 'B1-split approved 2']);
  expect(project.asked('implement', 'B1-split')[1].prompt).toContain('after a restart of the server');
});

test('a stall splits a sprint, what cannot be split is escalated, and an edited spec takes it up again', async () => {
  const spec = specOf(
    'BACKEND',
    'SPRINT',
    { B1: ['Easy', 'Impossible'], B2: ['Needs B1'], B3: ['Rising'] },
    { B1: '', B2: 'B1', B3: '' },
  );
  const project = newFolder({
    files: { 'spec.md': spec, 'lib.js': '' },
    script: ({ role, purpose, item, turn, criteria, dimensions }, { done, approve }) => {
      if (role === 'player') return done({ [`${item}.js`]: `// ${turn}\n` });
      if (purpose === 'contract') return approve();
      const scores = dimensions.map(({ name }) => ({ name, value: item === 'B3' ? 3 + turn : 8 }));
      return approve({ scores, criteria: criteria.map(({ id, text }) => ({ id, met: text !== 'Impossible' })) });
    },
  });
  // Each invocation is killed somewhere, and the end is the same.
  const stalled = await killUntilDone(project, BUILD, seededKills(5, { most: 160, longestDelayMs: 0 }));
  expect(stalled, stalled.text).toMatchObject({ code: 2, json: { outcome: 'escalated' } });
  expect(stalled.kills).toBeGreaterThan(2);
  expect(outcomes(stalled)).toEqual(['B1 approved 4', 'B2 skipped 0', 'B3 approved 4', 'B1-split escalated 3']);
  const { id } = stalled.json;
  expect(repeatedCalls(project.journal(id))).toEqual([]);
  expect(project.asked('contract', 'B1').at(-1).criteria).toEqual([{ id: 'AC-1', text: 'Easy' }]);
  expect(project.asked('implement', 'B1').at(-1).prompt).toContain('Restructure');
  expect(project.asked('implement', 'B3').at(-1).prompt).toContain('Patch');
  expect(project.trail(id, 'pipeline-state.md')).toMatch(/B3 .* PASS .* 24\/30\/36\/42 .*\n\| B1-split .* ESCALATED/);
  expect(readdirSync(project.root)).not.toContain('B1.js');

  const [, sprint] = /```markdown\n([\s\S]*?)```/.exec(project.trail(id, 'escalation-sprint-B1-split.md'));
  writeFiles(project.root, {
    'spec.md': spec.replace('### B2', `${sprint.replace('Impossible', 'Possible')}\n### B2`),
  });
  const resumed = await project.run('build', id, '--resume', '--no-sandbox', '--json');
  expect(resumed.code, resumed.text).toBe(0);
  expect(outcomes(resumed)).toEqual(['B1 approved 4', 'B2 approved 1', 'B3 approved 4', 'B1-split approved 3']);
  expect(readdirSync(project.root)).toContain('B2.js');
});

test('sprints that break each other get a corrective one, and no later sprint may break an earlier flow', async () => {
  const spec = specOf(
    'BACKEND',
    'SPRINT-TEAM',
    { B1: ['Notes'], B2: ['Tags'], B3: ['Links'] },
    { B1: '', B2: '', B3: 'B1, B2' },
  );
  const clash = (name) => ({
    [`routes/${name}.js`]: `if (globalThis.db) throw new Error('Opened twice');\nglobalThis.db = 1;\n${stored(name)[`routes/${name}.js`]}`,
  });
  const project = newFolder({
    files: { 'spec.md': spec, ...SERVER },
    config: QUICK_START,
    data: {
      versions: {
        B1: [clash('notes')],
        B2: [clash('tags')],
        B3: [{ ...stored('links'), 'routes/notes.js': null }, stored('notes')],
      },
      mended: stored('tags'),
      flows: { B1: [apiFlow('notes')], B2: [apiFlow('tags')], B3: [apiFlow('links')] },
    },
    script: ({ role, item, turn }, { data, done, approve }) =>
      role === 'player' ? done(data.versions[item]?.[turn - 1] ?? data.mended) : approve({ flows: data.flows[item] }),
  });
  const built = await project.run(...BUILD);
  expect(built.code, built.text).toBe(0);
  expect(outcomes(built)).toEqual([
    'B1 approved 1',
    'B2 approved 1',
    'B3 approved 2',
    expect.stringMatching(/^B[12]-smoke-fix approved 1$/),
  ]);
  const [, , corrective, , regression] = project.asked('implement');
  expect(corrective.prompt).toMatch(/What the integration smoke found[\s\S]*Opened twice/);
  expect(regression.prompt).toContain('The flow for B1 AC-1 does not pass.');
  expect(project.asked('evaluate', 'B3')).toHaveLength(1);
});

test('a corrective sprint has three turns, and a file of the person is never overwritten', async () => {
  const project = newFolder({
    files: {
      'spec.md': specOf('BACKEND', 'SPRINT-TEAM', { B1: ['a (P1)'], B2: ['b (P1)'] }, { B1: '', B2: '' }),
      ...SERVER,
    },
    config: QUICK_START,
    script: ({ role, item, turn }, { done }) => {
      const clash = "if (globalThis.db) throw new Error('Opened twice');\nglobalThis.db = 1;\n";
      if (role === 'player')
        return done(item.endsWith('fix') ? { 'tries.js': `// ${turn}` } : { [`routes/${item}.js`]: clash });
    },
  });
  const failed = await project.run(...BUILD);
  expect(failed, failed.text).toMatchObject({ code: 2, json: { outcome: 'escalated' } });
  const { id, outcome, turns } = failed.json.items[2];
  expect([outcome, turns]).toEqual(['escalated', 3]);

  // The person mends it by hand, and has meanwhile made a file where the app has one.
  writeFiles(join(project.root, '.guardkit/worktrees', `${failed.json.id}.${id}`), { 'routes/B2.js': '' });
  writeFiles(project.root, { 'tries.js': 'Mine.' });
  const resumed = await project.run(...BUILD, '--resume');
  expect(resumed.code, resumed.text).toBe(0);
  expect(resumed.text).toMatch(/The app is not checked out here[\s\S]*How to run it\n {2}cd /);
  expect(project.read('tries.js')).toBe('Mine.');
});
