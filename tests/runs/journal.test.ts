import { writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { journalFile, openJournal, readJournal } from '../../src/runs/journal.ts';
import { temporaryFolder } from '../support/repository.ts';

test('a journal cut at any byte keeps its whole entries, and takes new ones', () => {
  const folder = temporaryFolder();
  fc.assert(
    fc.property(fc.array(fc.string({ unit: 'grapheme' }), { maxLength: 5 }), fc.nat(), (texts, cut) => {
      const entries = texts.map((text) => ({ type: 'notice', text: `${text}\n` }));
      const bytes = Buffer.from(entries.map((entry) => `${JSON.stringify(entry)}\n`).join(''));
      const kept = bytes.subarray(0, cut % (bytes.length + 1));
      writeFileSync(journalFile(folder), kept);

      const journal = openJournal(folder, readJournal(folder).size);
      journal.append({ type: 'notice', text: 'new' });
      journal.close();

      const whole = kept.filter((byte) => byte === 10).length;
      expect(readJournal(folder).entries).toEqual([...entries.slice(0, whole), { type: 'notice', text: 'new' }]);
    }),
    { seed: 4 },
  );
});

test('a damaged line, or a newer format, is refused with what to do', () => {
  const folder = temporaryFolder();
  writeFileSync(journalFile(folder), '{"type":"notice"}\n{"type":\n{"type":"notice"}\n');
  expect(() => readJournal(folder)).toThrow(/journal\.jsonl:2.*--fresh/);
  writeFileSync(journalFile(folder), '{"type":"run.started","version":99}\n');
  expect(() => readJournal(folder)).toThrow(/newer autobuild/);
});
