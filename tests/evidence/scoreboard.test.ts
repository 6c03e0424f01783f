import { rmSync } from 'node:fs';
import { afterAll, expect, test } from 'vitest';
import { CHEATS } from '../../bench/scoreboard/cheats.mjs';
import { HONEST } from '../../bench/scoreboard/honest.mjs';
import { asExpected, throughAutobuild } from '../../bench/scoreboard/play.mjs';
import { scratch } from '../../bench/support.mjs';
import { missing } from '../support/programs.ts';

afterAll(() => rmSync(scratch, { recursive: true, force: true }));

test.for([...CHEATS, ...HONEST].filter(({ sample }) => sample))('$kind: $name', async (entry, { skip }) => {
  skip(Boolean(entry.project.program && missing(...entry.project.program)));
  const result = await throughAutobuild(entry, { sandbox: false });
  expect(asExpected(entry, result), JSON.stringify(result, null, 2)).toBe(true);
});
