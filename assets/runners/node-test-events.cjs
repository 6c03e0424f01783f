const { findSourceMap } = require('node:module');
const { resolve } = require('node:path');
const { fileURLToPath } = require('node:url');
const { describeFailure } = require('./failure.cjs');
const { sourceOf } = require('./run.cjs');

/** Reports the tests that run in this process. `areHere` says whether the stream's events are about such tests. */
function followTests(stream, report, areHere, program) {
  const on = (type, listener) => stream.on(type, (data) => areHere() && listener(data));
  const started = [];
  const running = [];
  let queued = 0;
  let reported = 0;
  let planned = false;

  on('test:enqueue', () => queued++);
  on('test:dequeue', (data) => {
    running.splice(data.nesting, running.length, data.name);
    report('begin', { id: 'test', file: placeOf(data, program).file, name: running });
  });
  on('test:start', (data) => started.splice(data.nesting, started.length, data.name));
  for (const type of ['test:pass', 'test:fail']) {
    on(type, (data) => {
      reported++;
      const outcome = outcomeOf(data, type === 'test:fail');
      // Without isolation, a file that has no tests or does not load stands as a test named after itself.
      const isFile = !program && resolve(data.name) === data.file;
      const name = isFile ? [] : [...started.slice(0, data.nesting), data.name];
      if (outcome && !(isFile && outcome.status === 'passed'))
        report('test', { name, ...placeOf(data, program), ...outcome });
      if (reported === queued) report('finish', { id: 'test' });
    });
  }
  stream.on('test:plan', (data) => {
    planned ||= data.nesting === 0;
  });
  return { haveBegun: () => queued > 0, areFinished: () => planned || (queued > 0 && reported >= queued) };
}

/** A suite is a result only when its own code or hooks failed. */
function outcomeOf({ details, skip, todo }, failed) {
  const { error, type } = details;
  if (type === 'suite' && (!failed || error.failureType === 'subtestsFailed')) return undefined;
  if (isSet(skip) || isSet(todo)) return { status: 'skipped' };
  return failed ? { status: 'failed', ...describeFailure(error.cause ?? error) } : { status: 'passed' };
}

function isSet(directive) {
  return directive !== undefined && directive !== false;
}

/** A test that a helper declares belongs to the file that was run. */
function placeOf(data, program) {
  const declared = data.file?.startsWith('file:') ? fileURLToPath(data.file) : data.file;
  const ran = program || declared;
  if (!ran) return {};
  const file = sourceOf(ran);
  if (declared !== ran) return { file, line: declared === file ? data.line : undefined };
  return { file, line: originalLine(data, ran, file) };
}

function originalLine({ line, column }, ran, file) {
  const map = findSourceMap(ran);
  if (!map) return ran === file ? line : undefined;
  // From version 22 on, Node maps the position itself when source maps are on.
  if (process.sourceMapsEnabled && Number.parseInt(process.versions.node, 10) >= 22) return line;
  return map.findEntry(line - 1, column - 1).originalLine + 1;
}

module.exports = { followTests };
