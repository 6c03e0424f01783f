import type { Check } from '../check.ts';
import { type GateResult, outcomes } from '../result.ts';

/** Our merges label their markers with commit ids, so a fixture that holds `<<<<<<< HEAD` does not match. */
const MARKER = /^(?:<{7}|\|{7}|>{7}) [0-9a-f]{7,64}(?::|\s*$)/;

export function conflictsGate({ change }: Check): GateResult | undefined {
  const findings = change.files.flatMap(({ path, added }) =>
    added.filter(({ text }) => MARKER.test(text)).map(({ line }) => ({ id: path, text: `${path}:${line}` })),
  );
  if (findings.length === 0) return undefined;
  return outcomes('conflicts').fail('Conflict markers are left. Resolve each conflict, and remove them.', { findings });
}
