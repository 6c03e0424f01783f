import type { Check } from '../check.ts';
import type { GateResult } from '../result.ts';
import { loadParser } from '../syntax/parse.ts';
import { conflictsGate } from './conflicts.ts';
import { credentialsGate, loadScanner } from './credentials.ts';
import { changeGate, planGate, protectGate, scopeGate, settingsGate } from './paths.ts';

/** A gate returns nothing when the change does not call for it. */
type ReadingGate = (check: Check) => GateResult | undefined | Promise<GateResult | undefined>;

const GATES: ReadingGate[] = [
  changeGate,
  conflictsGate,
  protectGate,
  scopeGate,
  settingsGate,
  planGate,
  credentialsGate,
];

/** The gates that only read the change. */
export async function readingGates(check: Check): Promise<GateResult[]> {
  return (await Promise.all(GATES.map((gate) => gate(check)))).filter((result) => result !== undefined);
}

/** Loads the heavy libraries, best while something else is being waited for. */
export async function preloadGates(): Promise<void> {
  await Promise.all([loadScanner(), loadParser()]);
}
