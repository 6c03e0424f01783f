import { expect, test } from 'vitest';
import { runProcess } from '../../src/workspace/process.ts';
import { sandboxed } from '../../src/workspace/sandbox.ts';
import { missingSandbox } from '../support/programs.ts';

test.skipIf(missingSandbox())('a sandbox stays in the group that dies with us, and has no terminal', async () => {
  const policy = { empty: [], hidden: [], secret: [], needed: [], readable: [], writable: [], replaced: [] };
  const { output } = await runProcess(sandboxed(policy, ['cat', '/proc/1/stat']), { cwd: '/' });
  const [group, session, terminal] = output.split(' ').slice(4);
  // A group or a session that began outside the sandbox has no id inside it.
  expect({ group, session, terminal }).toEqual({ group: '0', session: '0', terminal: '0' });
});
