import type { FaultKind } from '../model/fault.ts';

export function exitCodeOf(fault: FaultKind): number {
  if (fault === 'invalid') return 3;
  return fault === 'missing' || fault === 'unavailable' ? 1 : 2;
}
