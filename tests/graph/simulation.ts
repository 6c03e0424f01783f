// The real graph workflow and the real fold of its journal, over steps that only take virtual time.
import { createHash } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { progressOf } from '../../src/model/graph-progress.ts';
import { DEFAULT_LIMITS } from '../../src/model/item.ts';
import { profileOf } from '../../src/model/profile.ts';
import { apply, begin, runInputOf } from '../../src/model/state.ts';
import { runGraph } from '../../src/workflows/graph/graph.ts';

const never = () => new Promise(() => {});
const RED = [{ name: 'tests', status: 'fail', message: 'A test fails.' }];

/** From 0 to 1, and the same for the same words, so that a repeated step behaves as it did. */
export const chance = (...words) => createHash('sha1').update(words.join(' ')).digest().readUInt32BE() / 2 ** 32;

export function itemOf(id, dependencies = [], maxTurns = 5) {
  const profile = { ...profileOf('feature'), architecture: false };
  const limits = { ...DEFAULT_LIMITS, maxTurns };
  return { id, title: id, description: '', criteria: [], profile, mode: 'tdd', tags: [], limits, dependencies };
}

/**
 * `seconds(step, input)` is how long a step takes, and `goesWrong(step, input)` whether a check fails, a review sends
 * work back or a merge conflicts. `calls` holds each step that began, and `branch` each commit that landed.
 */
export function simulate({ items, seconds = () => 1, goesWrong = () => false, rules = () => ({}), ...options }) {
  const header = { id: 'RUN', kind: 'feature', base: 'base', branch: 'branch' };
  const state = begin({ type: 'run.started', header, flags: {}, settings: {}, at: 0 });
  const results = new Map();
  const commits = new Map([['base', {}]]);
  const world = { now: 0, state, calls: [], branch: [], head: 'base', mostAtWork: 0, invocations: 0, commits };
  const emit = (event) => apply(state, { ...event, at: world.now + 1 });
  const commit = (parent, more) => {
    const id = `commit-${commits.size}`;
    commits.set(id, { parent, ...more });
    return id;
  };
  const checked = (step) => (input) => {
    if (commits.get(input.commit).parent !== input.base) throw new Error(`${input.key} has the wrong base.`);
    const gates = goesWrong(step, input) ? RED : [];
    if (gates.length === 0) commits.get(input.commit).green = true;
    return { base: input.base, commit: input.commit, gates };
  };
  const effects = {
    record: ({ milestone }) => milestone,
    measureBase: () => null,
    retire: () => null,
    openBranch: () => world.head,
    play: ({ base, item }) => {
      const notes = [`A note from ${item.id}`];
      return { base, commit: commit(base, { item: item.id }), status: 'done', summary: '', notes };
    },
    check: checked('check'),
    checkTogether: checked('checkTogether'),
    review: (input) => {
      const decision = goesWrong('review', input) ? 'feedback' : 'approve';
      const verdict = { decision, summary: `Turn ${input.turn}`, criteria: [], answers: [], issues: [], scores: [] };
      return { value: { verdict, unfounded: {} } };
    },
    stack: (input) =>
      goesWrong('stack', input)
        ? null
        : input.patches.reduce((top, patch) => commit(top, { item: commits.get(patch.commit).item }), input.onto),
    move: (input) => {
      const conflicts = goesWrong('move', input) ? ['shared.js'] : [];
      return { commit: commit(input.onto, { item: input.item.id }), conflicts, remarks: [], settled: false };
    },
    land: ({ base, commit: id }) => {
      if (world.head === base) {
        world.head = id;
        world.branch.push({ id, ...commits.get(id), at: world.now });
      }
      return { landed: world.branch.findLast((landed) => landed.id === id) !== undefined, head: world.head };
    },
  };

  /** One invocation. It is killed after the effect of its `killAt`th step, before the result is journalled. */
  world.run = async ({ killAt = Number.POSITIVE_INFINITY, ...changes } = {}) => {
    if (world.invocations++ > 0) emit({ type: 'run.resumed', flags: {}, settings: {} });
    for (const item of changes.items ?? items) emit({ type: 'item.planned', item });
    const timers = [];
    const atWork = new Set();
    let [done, killed, result] = [0, false, undefined];

    const stepOf = (step) => async (input) => {
      const { key, item, turn, role, purpose } = input;
      if (killed) return never();
      if (results.has(key)) return results.get(key);
      const label = { key, step, item: item?.id, turn, role, purpose };
      if (step !== 'record') {
        const call = { ...label, input, at: world.now };
        world.calls.push(call);
        emit({ type: 'step.started', ...label });
        if (step === 'play' || step === 'check') world.mostAtWork = Math.max(world.mostAtWork, atWork.add(key).size);
        const at = world.now + seconds(step, input);
        await new Promise((wake) => timers.splice(timers.findLastIndex((timer) => timer.at > at) + 1, 0, { at, wake }));
        atWork.delete(key);
        call.endedAt = world.now;
      }
      const value = JSON.parse(JSON.stringify(effects[step](input)));
      killed ||= ++done >= killAt;
      if (killed) return never();
      results.set(key, value);
      emit({ type: 'step.finished', ...label, result: value });
      return value;
    };
    const steps = Object.fromEntries(Object.keys(effects).map((step) => [step, stepOf(step)]));
    const defaults = { items, maxParallel: 4, earlyStart: true, stopOnFailure: true };
    const input = { ...defaults, ...options, ...changes, ...runInputOf(state), progress: progressOf(state) };
    const running = runGraph(steps, input, rules(steps)).then((ended) => {
      result = ended;
    });
    for (;;) {
      await Promise.race([running, setImmediate()]);
      if (killed || result) return result;
      const next = timers.pop();
      if (!next) throw new Error('The graph is stuck.');
      world.now = next.at;
      next.wake();
    }
  };
  return world;
}
