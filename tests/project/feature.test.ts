import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { orderByDependency } from '../../src/model/dependencies.ts';
import { archiveFeature } from '../../src/project/complete.ts';
import { loadFeature } from '../../src/project/feature.ts';
import { featureWriter } from '../../src/project/feature-status.ts';
import { impliedDependencies } from '../../src/project/waves.ts';
import { planProblems, writeFeature } from '../../src/project/write-feature.ts';
import { temporaryFolder, writeFiles } from '../support/repository.ts';

const FILE = '.guardkit/features/FEAT-1.yaml';
const taskFile = (id, more = '') => `---\nid: ${id}\n${more}\n---\nBuild ${id}.\n`;

function project(feature, ids = '', files = {}) {
  const root = temporaryFolder();
  const tasks = Object.fromEntries([...ids].map((id) => [`tasks/backlog/${id}.md`, taskFile(id)]));
  writeFiles(root, { ...tasks, ...files, [FILE]: feature });
  return {
    root,
    load: (id = 'FEAT-1') => loadFeature(root, root, id),
    read: () => readFileSync(join(root, FILE), 'utf8'),
  };
}

describe('loading a feature', () => {
  test('resolves entries as people really have them', () => {
    const text = `id: FEAT-OTHER
name: Prices
autobuild: { sdk_timeout: 1200, enable_pre_loop: no }
tasks:
  - { id: A, status: completed, file_path: gone.md, result: merged by hand }
  - { id: B, file_path: tasks/in_progress/B.md, dependencies: [A, OLD], implementation_mode: direct }
  - { id: C, file_path: tasks/blocked/C.md, dependencies: [] }
  - { id: D, implementation_mode: manual, depends_on: B }
  - { id: E, dependencies: [] }
  - F
orchestration: { parallel_groups: [[A], [B, C], [D, E]], recommended_parallel: 2 }
smoke_gates: { after_wave: all, command: make smoke, timeout: 60 }
`;
    const { load } = project(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'BCDE', {
      'tasks/blocked/C.md': taskFile('C', 'autobuild: { sdk_timeout: 60 }'),
      'tasks/backlog/F.md': taskFile('F', 'dependencies: [E]'),
      'tasks/completed/OLD.md': taskFile('OLD'),
    });
    expect(load()).toMatchObject({
      id: 'FEAT-1',
      name: 'Prices',
      recommendedParallel: 2,
      waves: [['A'], ['B', 'C'], ['D', 'E'], ['F']],
      smokeGates: [{ afterWaves: [1, 2, 3, 4], command: 'make smoke', expectedExit: 0, timeoutSeconds: 60 }],
      tasks: [
        { id: 'A', done: true },
        {
          id: 'B',
          done: false,
          file: 'tasks/backlog/B.md',
          dependencies: ['A'],
          direct: true,
          options: { sdkTimeout: 1200 },
        },
        { id: 'C', file: 'tasks/blocked/C.md', dependencies: [], options: { sdkTimeout: 60, enablePreLoop: false } },
        { id: 'D', manual: true, dependencies: ['B'] },
        { id: 'E', manual: false, dependencies: ['B', 'C'] },
        { id: 'F', wave: 4, dependencies: ['E'] },
      ],
    });
    expect([load('FEAT-OTHER').file, load(FILE).id]).toEqual([FILE, 'FEAT-OTHER']);
    expect(() => load('FEAT-2')).toThrow(
      expect.objectContaining({ kind: 'missing', message: expect.stringContaining('Did you mean FEAT-1?') }),
    );
  });

  test('reports all its problems at once', () => {
    const text = `tasks:
  - { id: A, dependencies: [B] }
  - { id: B, dependencies: [A] }
  - { id: C, dependencies: [C, NOWHERE, X] }
  - { id: GONE }
  - { id: A }
  - { id: BAD }
orchestration: { parallel_groups: [[A, B, C, GONE, BAD, STRAY]] }
smoke_gates: [{ after_wave: [1, 9], command: make }]
`;
    const { load } = project(text, 'ABCX', { 'tasks/backlog/BAD.md': taskFile('BAD', 'title: a: b') });
    for (const problem of [
      'FEAT-1 has 9 problems',
      ':2: dependency cycle: A -> B -> A',
      ':4: dependency cycle: C -> C',
      ':4: C depends on NOWHERE, which is unknown',
      ':4: C depends on X, which is not in this feature and is not completed',
      ':5: the task file of GONE is missing',
      ':6: duplicate id A',
      'tasks/backlog/BAD.md:3: invalid YAML',
      ':8: wave 1 names STRAY',
      ':9: a smoke gate follows wave 9',
    ]) {
      expect(load).toThrow(problem);
    }
  });

  test('takes a chain of 2,000 tasks, and refuses one more', () => {
    const entry = (n) => `  - { id: T${n}, status: completed, dependencies: [T${n + 1}] }\n`;
    const chain = (length) => `tasks:\n${Array.from({ length }, (_, n) => entry(n)).join('')}`;
    expect(project(chain(2000)).load().waves).toHaveLength(2000);
    expect(project(chain(2001)).load).toThrow('more than 2,000 tasks');
    expect(project(`${chain(5000)}]`).load).toThrow('more than 2,000 tasks');
  });

  test('never makes a cycle of waves, and makes a task with no dependency wait for all earlier ones', () => {
    const shapes = fc.array(
      fc.record({ wave: fc.integer({ min: 1, max: 4 }), needs: fc.array(fc.nat(), { maxLength: 2 }) }),
    );
    const sound = fc.property(shapes, fc.boolean(), (shape, tidy) => {
      const tasks = shape.map(({ wave, needs }, at) => {
        const earlier = at === 0 ? [] : needs.map((need) => need % at);
        return {
          id: `${at}`,
          wave,
          dependencies: earlier.filter((other) => !tidy || shape[other].wave <= wave).map(String),
        };
      });
      const implied = impliedDependencies(tasks);
      const graph = new Map(tasks.map(({ id, dependencies }) => [id, implied.get(id) ?? dependencies]));
      expect(orderByDependency(graph).cycles).toEqual([]);
      const behind = (id) => graph.get(id).flatMap((other) => [other, ...behind(other)]);
      for (const task of tasks.filter(({ dependencies }) => tidy && dependencies.length === 0)) {
        const earlier = tasks.filter(({ wave }) => wave < task.wave).map(({ id }) => id);
        expect(new Set(behind(task.id))).toEqual(new Set(earlier));
      }
    });
    fc.assert(sound, { seed: 1, numRuns: 300 });
  });
});

describe('writing statuses', () => {
  const BEFORE = `\uFEFF# Mine
id:  "FEAT-1"
status: planned   # why
tasks:
- id: A
  status: 'pending' # first
  unknown: [ 1,2 ]

- {id: B, dependencies: [A]}
- id: C
  result:
    old: true
  name: >
    Folded
# The end
`;

  test.each(['\n', '\r\n'])('keeps every other byte (%j)', (newline) => {
    const { root, read } = project(BEFORE.replaceAll('\n', newline));
    const write = featureWriter(root, FILE);
    write({ feature: { status: 'in_progress' }, execution: { turns: 1 }, tasks: { A: { status: 'in_progress' } } });
    write({
      tasks: {
        A: { status: 'completed' },
        B: { status: 'failed', turns: 2 },
        C: { result: 'no', status: 'skipped' },
        Z: { a: 1 },
      },
    });
    const expected = BEFORE.replace('planned', 'in_progress')
      .replace("'pending'", 'completed')
      .replace('[A]}', '[A], "status": "failed", "turns": 2}')
      .replace('\n    old: true', ' "no"')
      .replace('Folded\n', 'Folded\n  status: skipped\nexecution:\n  turns: 1\n');
    expect(read()).toBe(expected.replaceAll('\n', newline));
  });

  test('keeps what the person changes meanwhile, and catches up after a half-made edit', () => {
    const { root, read } = project(BEFORE);
    const write = featureWriter(root, FILE);
    write({ tasks: { A: { status: 'completed' } } });
    const edited = read().replace('# Mine', '# Edited\n# twice');
    writeFileSync(join(root, FILE), `${edited}[`);
    write({ tasks: { B: { status: 'completed' } } });
    expect(read()).toBe(`${edited}[`);
    writeFileSync(join(root, FILE), edited);
    write({ feature: { status: 'failed' } });
    expect(read()).toBe(edited.replace('planned', 'failed').replace('[A]}', '[A], "status": "completed"}'));
  });

  test('archives a feature where it lies', () => {
    const { root, read } = project(`${BEFORE}execution:\n  archived_at: null\n`);
    archiveFeature(root, { file: FILE }, { A: 'tasks/completed/A.md' });
    expect(parse(read())).toMatchObject({
      status: 'completed',
      tasks: [{ status: 'completed', file_path: 'tasks/completed/A.md' }, { id: 'B' }, { id: 'C' }],
      execution: { archived_at: expect.stringMatching(/^\d{4}-/), archived_to: 'tasks/completed/' },
    });
  });
});

describe('writing a plan', () => {
  const planned = (id, dependencies = [], more = {}) => ({
    id,
    title: `Do: "${id}" / ../é`,
    description: '---\nText',
    taskType: 'feature',
    criteria: ['First\n- line', '`b` works'],
    dependencies,
    ...more,
  });
  const plan = (...tasks) => ({ name: 'Price: rules', description: 'no', tasks });

  test('gives files that load as they were planned, and never overwrites', () => {
    const root = temporaryFolder();
    const [first, second] = [1, 2].map(() => writeFeature(root, plan(planned('b', ['a']), planned('a'))));
    expect(second.id).not.toBe(first.id);
    const feature = loadFeature(root, root, first.id);
    const [b, a] = feature.tasks;
    expect(feature).toMatchObject({
      id: expect.stringMatching(/^FEAT-[\dA-F]{4}$/),
      name: 'Price: rules',
      waves: [[a.id], [b.id]],
    });
    expect(b).toMatchObject({
      title: 'Do: "b" / ../é',
      file: `tasks/backlog/price-rules/${b.id}-do-b-e.md`,
      taskType: 'feature',
      dependencies: [a.id],
      criteria: [
        { id: 'AC-001', text: 'First - line' },
        { id: 'AC-002', text: '`b` works' },
      ],
    });
  });

  test('writes nothing of a plan that has problems', () => {
    const root = temporaryFolder();
    const bad = plan(
      planned('a', ['a', 'z']),
      planned('b', [], { criteria: [] }),
      planned('c', [], { description: '```' }),
      planned('d'),
      planned('d'),
    );
    expect(planProblems(bad)).toEqual([
      'a depends on z, which is unknown',
      'b needs criteria, none of them empty',
      expect.stringContaining('the description of c'),
      'duplicate id d',
      'dependency cycle: a -> a',
    ]);
    expect(() => writeFeature(root, bad)).toThrow('cannot be written');
    expect(readdirSync(root)).toEqual([]);
  });
});
