// Preloaded into the CLI: `kill -9` at the KILL_AT-th point, where the points are before and after each journal entry
// that begins, advances or ends a step. With KILL_DELAY_MS the kill comes that much later, inside whatever follows.
// With KILL_AFTER the points are after each entry that matches that pattern.
// KILL_GROUP also kills the git commands under way. FILL_FILE spares the process, and fills that file's disk instead.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { dirname } from 'node:path';

const { KILL_AT, KILL_AFTER, KILL_DELAY_MS, KILL_GROUP, FILL_FILE } = process.env;
delete process.env.NODE_OPTIONS;
let points = 0;

function point() {
  if (++points !== Number(KILL_AT)) return;
  const strike = FILL_FILE ? fill : () => process.kill(KILL_GROUP ? -process.pid : process.pid, 'SIGKILL');
  if (KILL_DELAY_MS) setTimeout(strike, Number(KILL_DELAY_MS)).unref();
  else strike();
}

function fill() {
  const { bavail, bsize } = fs.statfsSync(dirname(FILL_FILE));
  try {
    write(FILL_FILE, Buffer.alloc((bavail + 1) * bsize));
  } catch (error) {
    if (error.code !== 'ENOSPC') throw error;
  }
}

const write = fs.writeFileSync;
fs.writeFileSync = (file, content, ...rest) => {
  const entry = typeof file === 'number' ? String(content) : '';
  if (!KILL_AFTER && /^\{"type":"(?:step\.(?:started|finished)|run\.)/.test(entry)) point();
  write(file, content, ...rest);
  if (new RegExp(KILL_AFTER ?? '^\\{"type":"(?:step|run)\\.').test(entry)) point();
};
syncBuiltinESMExports();
