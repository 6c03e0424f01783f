// One small run of each kind, with setbacks in it. What an agent does depends only on its request, so a run that is
// cut off anywhere must end as an undisturbed one does. The scripts are those of scripted-agent.mjs.

const PACKAGE = { 'package.json': '{ "type": "module" }\n' };

export const taskFile = (id, type = 'chore') =>
  `---\nid: ${id}\ntitle: Do ${id}\ntask_type: ${type}\n---\n\n## Acceptance Criteria\n\n- [ ] ${id} is done\n`;

const doubling = (body) => ({
  'src/double.js': `export const double = (n) => ${body};\n`,
  'test/double.test.js': `import assert from 'node:assert/strict';
import test from 'node:test';
import { double } from '../src/double.js';

test('doubles', () => assert.equal(double(4), 8));
`,
});

/** A design, a false "done", its fix, a review that sends the work back, and a second turn. */
const task = {
  args: ['task', 'TASK-001'],
  files: {
    ...PACKAGE,
    'test/one.test.js': "import test from 'node:test';\n\ntest('runs', () => {});\n",
    'tasks/backlog/TASK-001.md': taskFile('TASK-001'),
  },
  commands: { test: 'node --test' },
  data: { good: doubling('n * 2'), bad: doubling('n + 2') },
  script: ({ role, purpose, turn }, { done, feedback, data }) => {
    if (role === 'planner') return { output: { plan: '1. Double.', files: [], complexity: 1 }, costUsd: 0.01 };
    if (role === 'coach') return turn === 1 ? feedback('Document it.') : undefined;
    if (turn === 2) return done({ 'DOUBLE.md': 'It doubles.\n' });
    return done(purpose === 'implement' ? data.bad : data.good);
  },
};

/** Two tasks side by side, one of them sent back, and a third that needs both. */
const feature = {
  args: ['feature', 'FEAT-1'],
  files: {
    ...PACKAGE,
    ...Object.fromEntries([...'ABC'].map((id) => [`tasks/backlog/${id}.md`, taskFile(id)])),
    '.guardkit/features/FEAT-1.yaml': 'id: FEAT-1\ntasks:\n  - id: A\n  - id: B\n  - id: C\n    dependencies: [A, B]\n',
  },
  commands: { test: 'test -e package.json' },
  script: ({ role, item, turn }, { done, feedback }) => {
    if (role === 'player') return done({ [`src/${item}.txt`]: `${item}, turn ${turn}\n` });
    return item === 'A' && turn === 1 ? feedback('Again.') : undefined;
  },
};

export function countersSpec(sprints) {
  const plan = Array.from({ length: sprints }, (_, index) => `B${index + 1}`).map(
    (id) => `### ${id}: Route ${id}\n**Goal**: Serve it.\n**Acceptance Criteria**:\n- [ ] /${id} counts\n`,
  );
  return `# Counters\n\n## Project Classification\nType: BACKEND\nExecution Mode: SPRINT\n\n## Sprint Plan\n\n${plan.join('\n')}`;
}

/** Two sprints with contracts, on a running server. The first does not start until its second turn. */
const build = {
  args: ['build', '--spec', 'spec.md'],
  files: {
    ...PACKAGE,
    'spec.md': countersSpec(2),
    'server.js': `import { existsSync, readdirSync } from 'node:fs';
import { createServer } from 'node:http';

const routes = {};
for (const name of existsSync('routes') ? readdirSync('routes') : [])
  routes['/' + name.slice(0, -3)] = (await import('./routes/' + name)).default;
createServer(({ url, method }, response) => response.end(String(routes[url]?.(method)))).listen(process.env.PORT, '127.0.0.1');
`,
  },
  commands: { start: 'node server.js' },
  script: ({ role, item, turn }, { done, approve }) => {
    const act = `await request.post('/${item}')`;
    const check = `expect(await (await request.get('/${item}')).text()).toBe('1')`;
    if (role === 'coach') return approve({ flows: [{ criterion: 'AC-1', persistent: false, act, check }] });
    const route = "let count = 0;\nexport default (method) => (method === 'POST' ? ++count : count);\n";
    return done({ [`routes/${item}.js`]: item === 'B1' && turn === 1 ? "throw new Error('Not yet');\n" : route });
  },
};

/** A keep, a discard and another keep. */
const loop = {
  args: [
    ...['loop', 'optimize', 'the cost', '--signal', 'cat src/cost.txt', '--metric', '(\\d+)', '--scope', 'src/**'],
    ...['--max-iterations', '3', ...['cache', 'guess', 'batch'].flatMap((idea) => ['--experiment', idea])],
  ],
  files: { ...PACKAGE, 'src/cost.txt': '100\n' },
  commands: { test: 'test -e package.json' },
  script: ({ role, turn }, { done }) =>
    role === 'player' ? done({ 'src/cost.txt': `${[80, 90, 60][turn - 1]}\n` }) : undefined,
};

export const SMALL_RUNS = { task, feature, build, loop };
