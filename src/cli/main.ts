#!/usr/bin/env node
import { CommanderError } from 'commander';
import { Fault, messageOf } from '../model/fault.ts';
import { exitCodeOf } from './exit-code.ts';
import { createProgram } from './program.ts';

// A reader that has gone, such as `head`, is no reason to abandon a run.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

try {
  await createProgram().parseAsync();
} catch (error) {
  process.exitCode = await report(error);
}

async function report(error: unknown): Promise<number> {
  if (error instanceof CommanderError && error.exitCode === 0) return 0;
  const { plain } = await import('../views/style.ts');
  const { explainFullDisk } = await import('../workspace/disk.ts');
  const message = messageOf(explainFullDisk(error)).replace(/^error: /, '');
  if (process.argv.includes('--json')) console.log(JSON.stringify({ outcome: 'error', message }));
  if (error instanceof CommanderError) return exitCodeOf('invalid');
  const expected = error instanceof Fault || !process.argv.includes('--verbose');
  console.error(`error: ${plain(expected ? message : String((error as Error).stack))}`);
  return exitCodeOf(error instanceof Fault ? error.kind : 'environment');
}
