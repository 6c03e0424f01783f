import type { BlobRef } from './blobs.ts';

export type GateStatus = 'pass' | 'fail' | 'question' | 'unknown';

export interface Finding {
  /** The same for the same problem from one turn to the next, whatever its timings or line numbers. */
  id: string;
  /** One or two lines that name the test, the file and the line. */
  text: string;
}

export interface Gate {
  name: string;
  status: GateStatus;
  /** One line that stands alone. */
  message: string;
  /** The first few. Under `question`, each is put to the coach. */
  findings?: Finding[];
  /** How many findings there are, when not all are listed. */
  total?: number;
  /** The output that a player needs in order to mend it. */
  output?: BlobRef;
}

export interface TestResult {
  /** The enclosing suites, outermost first, then the test's own name. */
  name: string[];
  /** Relative to the repository's root. */
  file?: string;
  line?: number;
  status: 'passed' | 'failed' | 'skipped';
  message?: string;
}

/** The gates' results for one commit against its base. */
export interface Evidence {
  base: string;
  commit: string;
  gates: Gate[];
  change: { files: number; added: number; removed: number };
  /** Left out when no runner reported on each test. `results` holds `TestResult[]`, `added` the new ones among them. */
  tests?: { passed: number; failed: number; skipped: number; results: BlobRef; added?: BlobRef };
  /** Holds `Record<file, line[]>`: changed lines that no test ran. */
  uncovered?: BlobRef;
}

export interface Question {
  id: string;
  text: string;
}

export function failedGates(evidence: Evidence): Gate[] {
  return evidence.gates.filter((gate) => gate.status === 'fail');
}

export function questionsOf(evidence: Evidence): Question[] {
  return evidence.gates
    .filter((gate) => gate.status === 'question')
    .flatMap(({ message, findings }) =>
      findings?.length ? findings.map(({ text }) => `${message} ${text}`) : [message],
    )
    .map((text, index) => ({ id: `Q-${index + 1}`, text }));
}
