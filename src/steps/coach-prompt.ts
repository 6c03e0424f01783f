import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Sections } from '../agents/prompt.ts';
import type { Blobs } from '../model/blobs.ts';
import type { Evidence, TestResult } from '../model/evidence.ts';
import type { Agenda } from '../model/steps.ts';
import { bullets, fenced } from '../model/text.ts';
import type { Checkout } from '../workspace/checkout.ts';
import { diffText } from '../workspace/diff.ts';
import type { StepContext } from './context.ts';

const MAX_DIFF_CHARACTERS = 80_000;
const MAX_LISTED_TESTS = 60;
const MAX_LISTED_FILES = 200;
const LOCKFILE = /(?:\.lock|-lock\.(?:json|yaml)|\/go\.sum|\.min\.\w+)"?$/;

export function agendaSections({ questions, dimensions }: Agenda): Sections {
  return [
    { heading: 'Questions to answer', text: bullets(questions.map(({ id, text }) => `${id}: ${text}`)) },
    {
      heading: 'Dimensions to score',
      text: bullets(dimensions.map(({ name, max, pass }) => `${name}: 0 to ${max}, and ${pass} passes`)),
    },
  ];
}

export async function evidenceSections(
  context: StepContext,
  evidence: Evidence,
  checkout: Checkout,
): Promise<Sections> {
  const { repository, redact } = context.workspace;
  const gates = evidence.gates.map(({ name, status, message }) => `${name} (${status}): ${message}`);
  return [
    { heading: 'What the harness found', text: bullets(gates) },
    await passedTests(evidence, context.blobs),
    {
      heading: 'The change',
      text: presentDiff(redact(await diffText(repository, evidence.base, evidence.commit)), checkout),
    },
  ];
}

async function passedTests({ tests }: Evidence, blobs: Blobs): Promise<Sections[number]> {
  if (!tests) return { text: 'There are no results for single tests, so cite only files.' };
  const few = tests.passed <= MAX_LISTED_TESTS / 3 || !tests.added;
  const results: TestResult[] = JSON.parse(await blobs.get(few ? tests.results : (tests.added ?? tests.results)));
  const names = results.filter(({ status }) => status === 'passed').map(({ name }) => name.join(' > '));
  const listed = [...new Set(names)].slice(0, MAX_LISTED_TESTS);
  const others =
    tests.passed > listed.length ? `\n\n${tests.passed - listed.length} other tests passed, and may be cited too.` : '';
  return { heading: few ? 'Tests that passed' : 'New tests that passed', text: bullets(listed) + others };
}

/** As many files' changes as fit. The coach can read the rest from a file. */
function presentDiff(diff: string, checkout: Checkout): string {
  const shown: string[] = [];
  const leftOut: string[] = [];
  let room = MAX_DIFF_CHARACTERS;
  for (const patch of diff.split(/^(?=diff --git )/m)) {
    const header = patch.slice(0, patch.indexOf('\n'));
    if (patch.length > room || LOCKFILE.test(header)) leftOut.push(header.replace(/^.* "?b\//, ''));
    else {
      shown.push(patch);
      room -= patch.length;
    }
  }
  if (leftOut.length === 0) return fenced(diff, 'diff');
  const file = join(checkout.temp, 'change.diff');
  writeFileSync(file, diff);
  return `${fenced(shown.join(''), 'diff')}\n\nThese files changed too. The whole diff is in ${file}.\n\n${bullets(leftOut.slice(0, MAX_LISTED_FILES))}`;
}
