// The runs in journals/ were recorded by tests/support/record-journals.mjs. Every later version must open them.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { JOURNAL_VERSION } from '../../src/model/events.ts';
import { temporaryFolder } from '../support/repository.ts';
import { smallProject } from '../support/small-project.mjs';

const JOURNALS = fileURLToPath(new URL('journals', import.meta.url));

/** The recorded repository and run, with no worktree. The recording calls its folder /example. */
function restore(recording, kind) {
  const folder = temporaryFolder();
  const project = smallProject(kind, folder, { traces: false });
  const input = readFileSync(join(recording, 'repository.fast-export'));
  execFileSync('git', ['fast-import', '--quiet', '--force'], { cwd: project.root, input, env: project.env });
  project.git('reset', '-q', '--hard');
  const journal = readFileSync(join(recording, 'run/journal.jsonl'), 'utf8').replaceAll('/example', folder);
  const { id } = JSON.parse(journal.split('\n')[0]).header;
  cpSync(join(recording, 'run'), join(project.root, '.guardkit/runs', id), { recursive: true });
  writeFileSync(project.journalFile(), journal);
  return { ...project, id };
}

async function expectToOpen(project, result, words) {
  expect((await project.cli(['status', project.id])).json).toMatchObject(result);
  const out = join(project.disk, 'report.html');
  const report = await project.cli(['report', project.id, '--out', out]);
  expect(report.code, report.stderr).toBe(0);
  expect(readFileSync(out, 'utf8')).toContain(words);
}

test("this version's journal has been recorded", () => {
  expect(existsSync(join(JOURNALS, `v${JOURNAL_VERSION}`))).toBe(true);
});

describe.each(readdirSync(JOURNALS))('journals of %s', (version) => {
  const approved = (turns) => Object.entries(turns).map(([id, turns]) => ({ id, outcome: 'approved', turns }));

  test.each([
    ['feature', { outcome: 'approved', costUsd: 0.08, items: approved({ A: 2, B: 1, C: 1 }) }, 'A, turn 2'],
    ['build', { outcome: 'approved', costUsd: 0.07, items: approved({ B1: 2, B2: 1 }) }, 'Route B2'],
    ['loop', { outcome: 'done', costUsd: 0.05, items: [80, 90, 60].map((metric) => ({ metric })) }, 'batch'],
  ])('a finished %s opens', (kind, result, words) =>
    expectToOpen(restore(join(JOURNALS, version, `finished-${kind}`), kind), { kind, ...result }, words),
  );

  test('an interrupted task opens, and resumes without repeating a call', async () => {
    const project = restore(join(JOURNALS, version, 'interrupted-task'), 'task');
    await expectToOpen(project, { outcome: 'interrupted', costUsd: 0.04 }, 'Document it.');

    const { json, stderr } = await project.run(['--resume']);
    expect(json, stderr).toMatchObject({ outcome: 'approved', turns: 2, costUsd: 0.06 });
    expect(project.calls().map(({ purpose, turn }) => `${purpose} ${turn}`)).toEqual(['implement 2', 'review 2']);
    expect(project.calls()[0].prompt).toContain('Document it.');
    expect(project.git('show', `${json.branch}:src/double.js`)).toContain('n * 2');
  });
});
