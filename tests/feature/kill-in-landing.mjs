// Preloaded into the CLI: `kill -9` once the branch has moved, before the journal says so.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

delete process.env.NODE_OPTIONS;
const write = fs.writeFileSync;
fs.writeFileSync = (file, content, ...rest) => {
  if (/^\{"type":"step\.finished".*"step":"land"/.test(content)) process.kill(process.pid, 'SIGKILL');
  write(file, content, ...rest);
};
syncBuiltinESMExports();
