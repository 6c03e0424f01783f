// Preloaded into the CLI: `kill -9` at the KILL_AT-th point, where the points are before and after each journal entry
// that begins, advances or ends a step. With KILL_DELAY_MS the kill comes that much later, inside whatever follows.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

const { KILL_AT, KILL_DELAY_MS } = process.env;
delete process.env.NODE_OPTIONS;
let points = 0;

function point() {
  if (++points !== Number(KILL_AT)) return;
  const kill = () => process.kill(process.pid, 'SIGKILL');
  if (KILL_DELAY_MS) setTimeout(kill, Number(KILL_DELAY_MS)).unref();
  else kill();
}

const write = fs.writeFileSync;
fs.writeFileSync = (file, content, ...rest) => {
  const start = typeof file === 'number' ? String(content).slice(0, 30) : '';
  if (/^\{"type":"(?:step\.(?:started|finished)|run\.)/.test(start)) point();
  write(file, content, ...rest);
  if (/^\{"type":"(?:step\.|run\.)/.test(start)) point();
};
syncBuiltinESMExports();
