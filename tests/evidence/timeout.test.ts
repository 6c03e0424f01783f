import { expect, test, vi } from 'vitest';
import { project } from './project.ts';

// The real floor is 30 seconds. The base keeps its own, generous limit.
vi.mock('../../src/evidence/time-limit.ts', async (original) => ({ ...(await original()), limitAfter: () => 1500 }));

test('tests that pass and then never exit fail the gate, which says what to look for', async () => {
  const suite = "require('node:test')('loads', () => void require('./a.js'));\n";
  const { commit, newRun } = await project(
    { 'a.js': '1;\n', 'a.test.js': suite },
    { commands: { test: 'node --test' } },
  );
  const { gate } = await newRun().check(commit({ 'a.js': 'setInterval(() => {}, 1000);\n' }));
  expect(gate.tests).toMatchObject({
    status: 'fail',
    message: expect.stringMatching(/timed out.*though it finishes on the base.*timer left running/),
  });
});
