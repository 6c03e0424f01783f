import { baselineOf } from '../../evidence/baseline.ts';
import { readChange } from '../../evidence/change.ts';
import { compareTests } from '../../evidence/compare-tests.ts';
import { protectGate, scopeGate } from '../../evidence/gates/paths.ts';
import { sizeOf } from '../../evidence/gather.ts';
import { succeeded } from '../../evidence/measurement.ts';
import { toGate } from '../../evidence/result.ts';
import { failedGates, type TestResult } from '../../model/evidence.ts';
import type { LoopSteps } from '../../model/loop-steps.ts';
import { evidenceContext, type Implementations } from '../context.ts';

export const checkPaths: Implementations<LoopSteps>['checkPaths'] = async ({ item, base, commit }, context) => {
  const { workspace, blobs } = context;
  const change = await readChange(workspace.repository, base, commit);
  const check = { context: evidenceContext(context), request: { ...item, base, commit }, change };
  const results = [protectGate(check), scopeGate(check)].filter((gate) => gate !== undefined);
  const gates = await Promise.all(results.map((gate) => toGate(gate, blobs, workspace.redact)));
  return { base, commit, gates, change: sizeOf(change) };
};

export const findRedTest: Implementations<LoopSteps>['findRedTest'] = async ({ evidence }, context) => {
  const { base, commit, tests } = evidence;
  if (failedGates(evidence).some(({ name }) => name !== 'tests')) return null;
  const change = await readChange(context.workspace.repository, base, commit);
  if (change.files.some(({ kind }) => kind !== 'test')) return null;
  const files = change.files.map(({ path }) => path);
  const onBase = (await baselineOf(evidenceContext(context), base)).measurement.test;
  // An exit code cannot tell a new failure from an old one, so nothing that was there may have changed.
  if (!tests)
    return onBase && succeeded(onBase) && change.files.every(({ removed }) => removed.length === 0)
      ? { files, otherFailures: 0 }
      : null;
  const results: TestResult[] = JSON.parse(await context.blobs.get(tests.results));
  const { broken, regressed, missing, alreadyRed } = compareTests(onBase?.tests ?? [], results);
  return broken.length > 0 && regressed.length + missing.length === 0
    ? { files, otherFailures: alreadyRed.length }
    : null;
};
