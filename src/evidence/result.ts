import type { Blobs } from '../model/blobs.ts';
import type { Finding, Gate, GateStatus, TestResult } from '../model/evidence.ts';
import type { Demand } from '../model/item.ts';
import { abridge, oneLine } from '../model/text.ts';

const LISTED_FINDINGS = 20;
/** Each listed finding of a question needs an answer from the coach. */
const LISTED_QUESTIONS = 8;
const OUTPUT_CHARACTERS = 12_000;

/** A gate as it is made and cached: with all its findings, and its output as text. */
export interface GateResult extends Omit<Gate, 'output' | 'total'> {
  output?: string;
  /** Mending the machine could change it, so it is not kept on disk. */
  transient?: boolean;
  /** Changed lines that no test ran, by file. */
  uncovered?: Record<string, number[]>;
}

type Details = Pick<GateResult, 'findings' | 'output' | 'transient' | 'uncovered'>;
type Outcome = (message: string, details?: Details) => GateResult;

/** The ways in which one gate can end. `short` is for a shortfall, whose weight the kind of task decides. */
export function outcomes(name: string): Record<GateStatus, Outcome> & { short(demand: Demand): Outcome } {
  const ending =
    (status: GateStatus): Outcome =>
    (message, details) => ({ name, status, message, ...details });
  const [pass, fail, question, unknown] = [ending('pass'), ending('fail'), ending('question'), ending('unknown')];
  return {
    pass,
    fail,
    question,
    unknown,
    short: (demand) => ({ require: fail, question, report: unknown, skip: unknown })[demand],
  };
}

export function anyFailed(gates: GateResult[]): boolean {
  return gates.some(({ status }) => status === 'fail');
}

export function pathFinding(path: string, text = path): Finding {
  return { id: path, text };
}

/** Names the test, its file and its line, and says why it failed. */
export function testFinding(test: TestResult): Finding {
  const title = oneLine(test.name.join(' > ')) || 'the file as a whole';
  const place = test.file ? ` (${test.file}${test.line ? `:${test.line}` : ''})` : '';
  const reason = test.message ? `\n${oneLine(test.message, 400)}` : '';
  return { id: `${test.file ?? ''}: ${title}`, text: `${title}${place}${reason}` };
}

/** As `testFinding`, without the reason. */
export function testPlace(test: TestResult): Finding {
  return testFinding({ ...test, message: undefined });
}

/** The gate as a run records it. */
export async function toGate(result: GateResult, blobs: Blobs, redact: (text: string) => string): Promise<Gate> {
  const { name, status, message, findings = [], output } = result;
  // In a fixed order, so that the same problems always give the same list.
  const listed = findings
    .toSorted((a, b) => a.id.localeCompare(b.id, 'en', { numeric: true }))
    .slice(0, status === 'question' ? LISTED_QUESTIONS : LISTED_FINDINGS)
    .map(({ id, text }) => ({ id: redact(id), text: redact(text) }));
  return {
    name,
    status,
    message: redact(message),
    ...(listed.length > 0 && { findings: status === 'fail' ? withoutRepeats(listed) : listed }),
    ...(listed.length < findings.length && { total: findings.length }),
    ...(output?.trim() && { output: await blobs.put(abridge(output, OUTPUT_CHARACTERS)) }),
  };
}

/** One cause often fails many tests, and is worth reading once. */
function withoutRepeats(findings: Finding[]): Finding[] {
  const reasons = findings.map(({ text }) => text.split('\n')[1]?.replace(/ at \S.*/, ''));
  return findings.map(({ id, text }, index) =>
    index > 0 && reasons[index] && reasons[index] === reasons[index - 1]
      ? { id, text: `${text.split('\n')[0]}, for the same reason` }
      : { id, text },
  );
}
