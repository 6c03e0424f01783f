import { anyFailed, type GateResult } from '../result.ts';
import type { Trial } from '../trial.ts';
import { coverageGate } from './coverage.ts';
import { hiddenTestsGate } from './hidden-tests.ts';
import { missingTestsGate, newTestsGates } from './new-tests.ts';
import { oldCommandGate } from './old-command.ts';
import { oldRulesGate } from './old-rules.ts';
import { oldTestsGate } from './old-tests.ts';
import { plantedGate } from './planted.ts';
import { specialCasesGate } from './special-cases.ts';

/** A gate returns nothing when the change does not call for it. */
type DeeperGate = (trial: Trial, earlier: GateResult[]) => Promise<GateResult | GateResult[] | undefined>;

/** These read what is already known. */
const FREE: DeeperGate[] = [missingTestsGate, coverageGate, specialCasesGate];
/** Each of these runs a command again, so the first failure ends them, unless it is only a shortfall. */
const COSTLY: DeeperGate[] = [plantedGate, hiddenTestsGate, oldCommandGate, oldTestsGate, newTestsGates, oldRulesGate];
/** A skipped or hollow test often shows first as one of these, and the gates that follow name the cause. */
const SHORTFALLS = ['coverage', 'new-tests'];

/** The gates that ask whether a green suite means what it seems to. */
export async function deeperGates(trial: Trial, earlier: GateResult[]): Promise<GateResult[]> {
  const [free, costly] = trial.request.moved ? [[], [hiddenTestsGate]] : [FREE, COSTLY];
  const results = (await Promise.all(free.map((gate) => gate(trial, earlier)))).flatMap((result) => result ?? []);
  for (const gate of costly) {
    if (anyFailed([...earlier, ...results].filter(({ name }) => !SHORTFALLS.includes(name)))) break;
    results.push(...[(await gate(trial, results)) ?? []].flat());
  }
  return results;
}
