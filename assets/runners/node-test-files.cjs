// The parent process of node:test, which starts one process for each test file that it has found.
const { ChildProcess } = require('node:child_process');
const { realpathSync } = require('node:fs');
const { resolve } = require('node:path');
const { Readable } = require('node:stream');
const { isWanted, request, sourceOf, withPrefix } = require('./run.cjs');

const STDERR_LIMIT = 20_000;

function superviseFiles(stream) {
  /** What each file that was started has written to stderr. */
  const started = new Map();
  const passedOver = new Set();
  let report;

  interceptTestFiles((file) => {
    if (started.size + passedOver.size === 0) {
      // Until now, this could have been a test file run directly, and the first file one of its tests.
      report('start', { filtered: Boolean(request.files) });
      report('finish', { id: 'test' });
    }
    const runs = isWanted(realpathSync(file));
    if (runs) started.set(file, '');
    else passedOver.add(file);
    return runs;
  });
  stream.on('test:stderr', ({ file, message }) => {
    const path = resolve(file);
    if (started.has(path)) started.set(path, (started.get(path) + message).slice(-STDERR_LIMIT));
  });
  stream.on('test:fail', ({ name, nesting, details }) => {
    const file = resolve(name);
    if (nesting > 0 || !started.has(file)) return;
    const message =
      started
        .get(file)
        .replace(/^Node\.js v.*$/m, '')
        .trim() || details.error.message;
    report('test', { file: sourceOf(file), name: [], status: 'failed', message });
  });
  hideFromReporters(stream, (name) => passedOver.has(resolve(name)));

  return {
    areSeparate: () => started.size + passedOver.size > 0,
    reportTo(destination) {
      report = destination;
    },
  };
}

/** Deciding here, after Node has found the files, keeps to exactly what the command would run. */
function interceptTestFiles(shouldRun) {
  const { spawn } = ChildProcess.prototype;
  ChildProcess.prototype.spawn = function (options) {
    const pairs = options.envPairs ?? [];
    if (!pairs.some((pair) => pair.startsWith('NODE_TEST_CONTEXT='))) return spawn.call(this, options);
    if (!shouldRun(resolve(options.cwd ?? '', options.args.at(-1)))) return exitAtOnce(this);
    const own = pairs.find((pair) => pair.startsWith('NODE_OPTIONS='));
    const hooked = `NODE_OPTIONS=${withPrefix('NODE_OPTIONS', own?.slice('NODE_OPTIONS='.length))}`;
    return spawn.call(this, { ...options, envPairs: [...pairs.filter((pair) => pair !== own), hooked] });
  };
}

function exitAtOnce(child) {
  child.stdout = Readable.from([]);
  child.stderr = Readable.from([]);
  process.nextTick(() => child.emit('exit', 0, null));
}

/** A file that did not run must not be printed as a pass. */
function hideFromReporters(stream, isHidden) {
  const { push } = stream;
  stream.push = (event) => (event?.data?.name && isHidden(event.data.name) ? true : push.call(stream, event));
}

module.exports = { superviseFiles };
