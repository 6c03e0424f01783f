// For runners that cannot load a hook: their shim starts a script of ours, which runs them and keeps their output.
const { spawn } = require('node:child_process');
const { constants } = require('node:os');
const { createInterface } = require('node:readline');

/** Calls `onLine` with each line of the program's standard output, and exits as the program does. */
function runWrapped(argv, onLine, onExit) {
  const child = spawn(argv[0], argv.slice(1), { stdio: ['inherit', 'pipe', 'inherit'] });
  createInterface({ input: child.stdout }).on('line', onLine);
  child.on('close', (code, signal) => {
    if (!signal) onExit(code);
    process.exitCode = code ?? 128 + constants.signals[signal];
  });
}

module.exports = { runWrapped };
