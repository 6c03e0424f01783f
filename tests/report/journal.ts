import { join } from 'node:path';
import { JOURNAL_VERSION } from '../../src/model/events.ts';
import { openBlobs } from '../../src/runs/blobs.ts';
import { readRun } from '../../src/runs/read.ts';
import { writeFiles } from '../support/repository.ts';

const agent = { provider: 'claude', model: 'sonnet' };
const settings = {
  project: { folder: '', commands: {}, copy: ['.env'], protect: [], sandbox: { enabled: true } },
  agents: { player: agent, coach: agent, planner: agent, diagnoser: agent },
  budget: { runUsd: 150 },
};

/** Writes a run's journal directly, for what would take a real run long to reach. Each entry takes a second. */
export function journalOf(root: string, kind: string, base: string, header = {}) {
  const id = 'RUN-1';
  const folder = join(root, '.guardkit/runs', id);
  const entries = [];
  const add = (entry) => entries.push({ ...entry, at: 1e12 + entries.length * 1000 });
  const record = (result) => add({ type: 'step.finished', step: 'record', key: `${entries.length}`, result });
  const step = (label, result) => {
    const key = `${entries.length}`;
    add({ type: 'step.started', key, ...label });
    if (label.role) add({ type: 'agent.started', key, ...label });
    if (label.role) add({ type: 'agent.usage', key, costUsd: 0.25 });
    add({ type: 'step.finished', key, ...label, result });
  };
  const fixed = { id, kind, title: 'A run', command: [kind, id], base, branch: `autobuild/${id}`, worktree: root };
  add({ type: 'run.started', version: JOURNAL_VERSION, header: { ...fixed, ...header }, flags: {}, settings });
  return {
    record,
    blobs: openBlobs(folder),
    /** One item that is approved in its first turn, and lands as `commit`. */
    item(item: string, commit: string, { text = `Do ${item}`, dependencies = [], ...evidence } = {}) {
      const criteria = [{ id: 'AC-1', text }];
      record({ type: 'item.planned', item: { id: item, title: text, criteria, dependencies, limits: {} } });
      step({ step: 'play', role: 'player', item, turn: 1 }, { base, commit, status: 'done', summary: text });
      step({ step: 'check', item, turn: 1 }, { base, commit, gates: [], ...evidence });
      step({ step: 'review', role: 'coach', item, turn: 1 }, {});
      const verdict = { criteria: [{ id: 'AC-1', met: true, evidence: [{ kind: 'test', ref: text }] }] };
      record({ type: 'turn.decided', item, turn: 1, decision: { kind: 'approved', summary: text, verdict } });
      record({ type: 'item.ended', item, outcome: 'approved', landed: true });
      record({ type: 'run.advanced', commit });
    },
    end(outcome = 'approved') {
      add({ type: 'run.ended', outcome });
      writeFiles(folder, { 'journal.jsonl': entries.map((entry) => `${JSON.stringify(entry)}\n`).join('') });
      return readRun(root, id);
    },
  };
}
