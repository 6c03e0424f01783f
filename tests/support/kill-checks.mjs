// What must hold of a small run however it was cut off. Each check gives the problems that it found.
import { readdirSync, readlinkSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { DRAFTS } from './small-project.mjs';

const CALL_USD = 0.01;
const WIND_DOWN_MS = 10_000;

/** The keys of agent calls that were started again after their reply had been journalled. */
export function repeatedCalls(journal) {
  const answered = new Set();
  return journal.flatMap(({ type, key }) => {
    if (type === 'step.progressed' || type === 'step.finished') answered.add(key.split('#')[0]);
    return type === 'agent.started' && answered.has(key) ? [key] : [];
  });
}

/** What a run came to, in terms that two runs can share. */
export function endOf(project, { code, json }) {
  const branch = code === 0 ? json.branch : undefined;
  const files = branch ? project.git('ls-tree', '-r', branch).split('\n') : [];
  return {
    code,
    outcome: json?.outcome,
    items: json?.items?.map(({ id, outcome, status, turns }) => [id, outcome ?? status, turns].join(' ').trim()),
    commits: branch && project.git('rev-list', '--count', `main..${branch}`),
    files: files.filter((line) => !line.includes(DRAFTS)),
    answers: project.journal().filter(({ type, key }) => type === 'step.progressed' && key.endsWith('#reply')).length,
  };
}

export function differences(end, undisturbed) {
  const shown = (run, name) => JSON.stringify(run[name]);
  return Object.keys(undisturbed)
    .filter((name) => shown(end, name) !== shown(undisturbed, name))
    .map((name) => `${name}: ${shown(end, name)}, and undisturbed ${shown(undisturbed, name)}`);
}

/** By the journal, and by the agent's own count, so that a call that the journal never saw is found too. */
export function callProblems(project) {
  const journal = project.journal();
  const unrecorded = project.calls().length - journal.filter(({ type }) => type === 'agent.started').length;
  return [
    ...repeatedCalls(journal).map((key) => `${key} was called again after its reply`),
    ...(unrecorded > 0 ? [`${unrecorded} agent calls are not in the journal`] : []),
  ];
}

/** `earlier` is what had been booked when the run was last cut off, and `calls` were all answered since. */
export function spendingProblems({ json }, earlier, calls) {
  const expected = Number((earlier + calls * CALL_USD).toFixed(6));
  return json?.costUsd === expected ? [] : [`it cost $${expected}, and reports $${json?.costUsd}`];
}

export function bookedUsd(project) {
  return project.journal().reduce((sum, { type, costUsd }) => sum + (type === 'agent.usage' ? costUsd : 0), 0);
}

export function lostWork(project) {
  const reachable = project.git('rev-list', '--all', '--objects');
  return project
    .drafts()
    .filter((draft) => !reachable.includes(`${DRAFTS}/${draft}.txt`))
    .map((draft) => `no ref reaches what player ${draft} wrote`);
}

/** Everything that a run starts works in a folder on the project's disk. This needs Linux. */
export async function processesLeft({ disk }) {
  for (let waited = 0; ; waited += 50) {
    const left = readdirSync('/proc').filter((pid) => /^\d+$/.test(pid) && linkOf(pid, 'cwd').startsWith(`${disk}/`));
    if (left.length === 0 || waited >= WIND_DOWN_MS)
      return left.map((pid) => `process ${pid} (${linkOf(pid, 'exe')}) is still running`);
    await sleep(50);
  }
}

function linkOf(pid, name) {
  try {
    return readlinkSync(`/proc/${pid}/${name}`);
  } catch {
    return '';
  }
}
