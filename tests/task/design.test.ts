import { expect, test } from 'vitest';
import { TASK, TASK_FILE, taskProject } from './fixture.ts';

const FEATURE = { [TASK_FILE]: TASK.replace('chore', 'refactor\ntags: [api]') };
const ARGS = ['task', 'TASK-001', '--json', '--no-sandbox'];

const script = ({ role, turn }, { done, approve, data, nth }) => {
  if (role === 'player') return done(data.good);
  if (role === 'coach') {
    const issues = [{ severity: 'important', message: 'Reuse add.' }];
    return turn === 0 && data.score
      ? approve({ decision: 'feedback', issues, scores: [{ name: 'architecture', value: data.score }] })
      : undefined;
  }
  const questions = [{ question: 'What about strings?', assumption: 'Numbers only.' }];
  return {
    output: { questions, plan: `Plan number ${nth}.`, files: data.planned ?? Object.keys(data.good), complexity: 8 },
  };
};

test('a task file is designed first; the player gets the plan, and assumptions reach the summary', async () => {
  const project = taskProject({ script, files: FEATURE });
  const { json, stderr } = await project.run(...ARGS);
  expect(json).toMatchObject({ outcome: 'approved', turns: 1, agentCalls: 4 });
  expect(project.steps()).toEqual(['design 0', 'review 0', 'implement 1', 'review 1']);
  const [planner, scorer, player, coach] = project.calls();
  expect(planner.cwd.startsWith(project.root)).toBe(false);
  expect(scorer).toMatchObject({ criteria: [], dimensions: [{ name: 'architecture', max: 100, pass: 60 }] });
  expect([scorer, player, coach].map(({ prompt }) => prompt.includes('Plan number 1.'))).toEqual([true, true, false]);
  expect(coach.prompt).toContain('Numbers only.');
  expect(coach.questions).toEqual([]);
  expect(stderr).toMatch(/Needs your eye[\s\S]*What about strings\?[\s\S]*Assumed: Numbers only\./);
});

test('a failing plan is revised once, and planned files left untouched become a question', async () => {
  const project = taskProject({
    script,
    files: FEATURE,
    data: { score: 59, planned: ['src/double.js', 'src/add.js'] },
  });
  await project.run(...ARGS);
  expect(project.steps()).toEqual(['design 0', 'review 0', 'design 0', 'implement 1', 'review 1']);
  const [, , revision, player, coach] = project.calls();
  expect(revision.prompt).toContain('Reuse add.');
  expect(player.prompt).toContain('Plan number 2.');
  expect(coach.questions).toContainEqual({ id: expect.any(String), text: expect.stringContaining('src/add.js') });
});

test('--skip-arch-review leaves the score out of both the design and the review', async () => {
  const project = taskProject({ script, files: FEATURE });
  await project.run(...ARGS, '--skip-arch-review');
  expect(project.steps()).toEqual(['design 0', 'implement 1', 'review 1']);
  expect(project.calls().at(-1).dimensions).toEqual([]);
});

test('patterns go to the player alone, and each specialist to its own role', async () => {
  const specialist = (name, phase, text) => `---\nname: ${name}\nkeywords: [api]\nphase: ${phase}\n---\n${text}\n`;
  const files = {
    ...FEATURE,
    '.guardkit/manifest.json': '{ "template": "shop" }',
    '.guardkit/templates/shop/templates/api/route.js.template': 'export const {{Name}} = 1;\n',
    '.guardkit/templates/shop/templates/db/table.sql.template': 'create table {{name}};\n',
    '.claude/agents/builder.md': specialist('builder', 'implementation', 'Keep routes thin.'),
    '.claude/agents/critic.md': specialist('critic', 'review', 'Look at status codes.'),
  };
  const project = taskProject({ script, files });
  const { stderr } = await project.run(...ARGS, '--skip-arch-review');
  const given = (text) => project.calls().flatMap(({ role, prompt }) => (prompt.includes(text) ? [role] : []));
  expect(given('Stack Pattern Reference')).toEqual(['player']);
  expect(given('export const {{Name}} = 1;')).toEqual(['player']);
  expect(given('create table')).toEqual([]);
  expect(given('Keep routes thin.')).toEqual(['player']);
  expect(given('Look at status codes.')).toEqual(['coach']);
  for (const said of [stderr, (await project.run(...ARGS, '--dry-run')).stderr]) {
    for (const name of ['route.js.template', 'table.sql.template', 'builder', 'critic']) expect(said).toContain(name);
  }
});

test('an unknown template is one warning in the log and nothing in the prompt', async () => {
  const project = taskProject({ files: { '.guardkit/manifest.json': '{ "template": "no-such-stack" }' } });
  const { stderr } = await project.task();
  expect(stderr.match(/warning:.*no-such-stack/g)).toHaveLength(1);
  expect(JSON.stringify(project.calls())).not.toMatch(/no-such-stack|Stack Pattern/);
});
