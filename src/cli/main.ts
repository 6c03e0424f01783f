#!/usr/bin/env node
import { CommanderError } from 'commander';
import { exitCodeOf } from './exit-code.ts';
import { createProgram } from './program.ts';

// A reader that has gone, such as `head`, is no reason to abandon a run.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

try {
  await createProgram().parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) throw error;
  if (error.exitCode !== 0) refuse(error.message.replace(/^error: /, ''));
}

/** Commander has already told the person. */
function refuse(message: string): void {
  if (process.argv.includes('--json')) console.log(JSON.stringify({ outcome: 'error', message }));
  process.exitCode = exitCodeOf('invalid');
}
