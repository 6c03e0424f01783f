import type { Gate } from '../model/evidence.ts';
import { MARKS, paint, plain } from './style.ts';

export function gateLines(gates: Gate[]): string[] {
  return gates.flatMap((gate) => [
    `  ${MARKS[gate.status]} ${paint('bold', gate.name)}  ${plain(gate.message)}`,
    ...(gate.findings ?? []).map(({ text }) => `      ${plain(text).replaceAll('\n', '\n      ')}`),
  ]);
}
