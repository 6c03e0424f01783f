import { expect, test } from 'vitest';
import { iterationsOf, loopStateOf } from '../../src/model/loop.ts';
import { runLoop } from '../../src/workflows/loop/loop.ts';

const AGENT = { provider: 'claude' };

/** The workflow over steps with no effects: experiment `n` costs `costs[n - 1]`, against 100 on the base. */
async function simulate({ mode = 'optimize', costs, limits = {}, steps: overrides = {} }) {
  const [milestones, called, keys] = [[], [], new Set()];
  const costOf = (commit) => costs[Number(commit) - 1] ?? 100;
  const fakes = {
    record: ({ milestone }) => milestones.push(milestone) && milestone,
    findSignalFiles: () => [],
    calibrate: () => ({ baseline: { green: mode !== 'fix', metric: 100, seconds: 1 } }),
    confirmPlan: () => true,
    nameBranches: ({ ideas }) => ideas.map((idea) => `ab/${idea}`),
    play: ({ base, turn }) => ({ base, commit: String(turn), status: 'done', summary: '', notes: [`note ${turn}`] }),
    check: ({ base, commit }) => ({ base, commit, gates: [] }),
    runSignal: ({ commit }) => ({ reading: { green: costOf(commit) === 0, metric: costOf(commit), seconds: 1 } }),
    measure: ({ commits }) => ({ samples: commits.map((commit) => [costOf(commit)]), exact: true, simpler: false }),
    review: (input) => verdict(input, {}),
    proposeIdeas: () => ({ value: [] }),
    ...overrides,
  };
  const step = (name) => async (input) => {
    if (keys.has(input.key)) throw new Error(`The key ${input.key} is used twice.`);
    keys.add(input.key);
    called.push({ name, input });
    return fakes[name]?.(input) ?? null;
  };
  const ending = await runLoop(new Proxy({}, { get: (_, name) => step(name) }), {
    ...{ id: 'LOOP-1', base: 'base', branch: 'autobuild/LOOP-1', revisions: {}, resumes: 0, announced: {} },
    ...{ mode, problem: 'slow', description: 'blob', edition: 'first', workedSeconds: 0, limits },
    given: {
      signal: 'bench',
      metric: '(\\d+)',
      scope: ['src'],
      experiments: costs.map((_, index) => `idea${index + 1}`),
    },
    agents: { player: AGENT, coach: AGENT, planner: AGENT, diagnoser: AGENT },
  });
  const loop = loopStateOf({ milestones });
  const iterations = loop ? iterationsOf(loop) : [];
  const inputsOf = (wanted) => called.filter(({ name }) => name === wanted).map(({ input }) => input);
  return { ...ending, iterations, statuses: iterations.map(({ status }) => status), inputsOf, called };
}

function verdict({ criteria }, { unmet }) {
  const judged = criteria.map(({ id }) => ({ id, met: id !== unmet, evidence: [{ kind: 'file', ref: 'a:1' }] }));
  const given = { decision: 'approve', summary: '', criteria: judged, answers: [], issues: [], scores: [] };
  return { value: { verdict: given, unfounded: {} } };
}

test('five discards in a row are a plateau, and a keep starts the count again', async () => {
  const result = await simulate({ costs: [100, 100, 100, 100, 90, 95, 95, 95, 95, 95, 1] });
  expect(result).toMatchObject({ outcome: 'done', message: expect.stringContaining('plateau') });
  expect(result.iterations).toHaveLength(10);
});

test('a target that the base meets pays no player', async () => {
  const result = await simulate({ costs: [1], limits: { target: 100 } });
  expect(result.outcome).toBe('done');
  expect(result.inputsOf('play')).toEqual([]);
});

test('a limit is a stop condition only for optimize', async () => {
  const costs = [90, 80, 0];
  let now = 0;
  const clock = () => (now += 40);
  expect(await simulate({ costs, limits: { maxSeconds: 60 }, steps: { clock } })).toMatchObject({
    outcome: 'done',
    statuses: ['keep', 'keep'],
  });
  expect(await simulate({ mode: 'fix', costs, limits: { maxIterations: 2 } })).toMatchObject({
    outcome: 'max_turns',
    statuses: ['keep', 'keep'],
  });
  expect(await simulate({ mode: 'fix', costs, limits: { maxIterations: 3 } })).toMatchObject({ outcome: 'done' });
});

test.each([
  ['repeats itself', () => ({ value: ['idea1', 'again'] }), ['keep', 'discard'], 2],
  ['gives no usable answer', () => ({ problems: ['It crashed.'] }), ['keep'], 3],
])('a planner that %s ends the loop with its gains', async (_name, proposeIdeas, statuses, asked) => {
  const result = await simulate({ costs: [50], steps: { proposeIdeas } });
  expect(result).toMatchObject({ outcome: 'done', statuses });
  expect(result.inputsOf('proposeIdeas')).toHaveLength(asked);
  expect(result.inputsOf('moveRun').at(-1).commit).toBe('1');
});

test('only a marginal gain has to be worth its complexity, and then the player is not asked again', async () => {
  const result = await simulate({ costs: [99, 50], steps: { review: (input) => verdict(input, { unmet: 'AC-2' }) } });
  expect(result.statuses).toEqual(['discard', 'keep']);
  expect(result.iterations[0].reason).toContain('Not worth its complexity');
  expect(result.inputsOf('play')).toHaveLength(2);
});

test('a coach with no usable verdict ends the run, and nothing is kept', async () => {
  const result = await simulate({ costs: [50], steps: { review: () => ({ problems: ['Malformed.'] }) } });
  expect(result).toMatchObject({ outcome: 'error', statuses: [] });
  expect(result.inputsOf('moveRun').map(({ commit }) => commit)).toEqual(['base']);
});

test('a plan that is turned down starts nothing', async () => {
  const result = await simulate({ costs: [50], steps: { confirmPlan: () => false } });
  expect(result.outcome).toBe('skipped');
  expect(result.called.at(-1).name).toBe('confirmPlan');
});

test('a suite that gives only a count is let through its gate only when the count improves', async () => {
  const steps = {
    calibrate: () => ({ baseline: { green: false, metric: 100, seconds: 1, isSuite: true } }),
    check: ({ base, commit }) => ({
      base,
      commit,
      gates: commit === '3' ? [] : [{ name: 'tests', status: 'fail', message: 'Red.' }],
    }),
  };
  expect(await simulate({ mode: 'fix', costs: [100, 3, 0], steps })).toMatchObject({
    outcome: 'done',
    statuses: ['discard', 'keep', 'keep'],
  });
});

test('a feature with a discarded slice is not done', async () => {
  const check = ({ base, commit }) => ({
    base,
    commit,
    gates: commit === '1' ? [{ name: 'scope', status: 'fail', message: 'Outside.' }] : [],
  });
  const review = (input) => {
    const answer = verdict(input, {});
    answer.value.verdict.scores = [{ name: 'architecture', value: 90 }];
    return answer;
  };
  expect(await simulate({ mode: 'feature', costs: [0, 0], steps: { check, review } })).toMatchObject({
    outcome: 'stalled',
    statuses: ['discard', 'keep'],
  });
});

test('a tie has no winner: the leaders keep their branches, and nobody is reviewed', async () => {
  const result = await simulate({ mode: 'ab-test', costs: [5, 9, 5] });
  expect(result).toMatchObject({ outcome: 'done', message: expect.stringContaining('no clear winner') });
  expect(result.inputsOf('dropWorktree').map(({ stays }) => stays)).toEqual([true, false, true]);
  expect(result.inputsOf('review')).toEqual([]);
  const order = result.called.map(({ name }) => name);
  expect(order.lastIndexOf('check')).toBeLessThan(order.indexOf('runSignal'));
});

test('the 500th iteration is handed no more than the 50th', async () => {
  const result = await simulate({ costs: Array.from({ length: 500 }, (_, index) => (index % 4 ? 200 : -index)) });
  const sizes = result.inputsOf('play').map((input) => JSON.stringify(input).length);
  expect(sizes).toHaveLength(500);
  expect(sizes[499]).toBeLessThan(sizes[49] * 1.2);
});
