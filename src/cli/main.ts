#!/usr/bin/env node
import { CommanderError } from 'commander';
import { exitCodeOf } from './exit-code.ts';
import { createProgram } from './program.ts';

// A reader that has gone, such as `head`, is no reason to abandon a run.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

createProgram().parseAsync().catch(refuse);

/** Commander has already told the person. */
function refuse(error: unknown): void {
  if (!(error instanceof CommanderError)) throw error;
  if (error.exitCode === 0) return;
  const message = error.message.replace(/^error: /, '');
  if (process.argv.includes('--json')) console.log(JSON.stringify({ outcome: 'error', message }));
  process.exitCode = exitCodeOf('invalid');
}
