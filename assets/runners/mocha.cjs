// mocha. We listen to its runner, so the project's reporter stays.
const { subscribe } = require('node:diagnostics_channel');
const { readFileSync } = require('node:fs');
const { resolve } = require('node:path');
const { describeFailure } = require('./failure.cjs');
const { isWanted, leaveEnvironment, request, sourceOf, startReport } = require('./run.cjs');
const { measureCoverage } = require('./v8-coverage.cjs');

const DECLARES_TESTS = /\b(describe|context|suite|it|specify|test)(\.\w+)?\s*\(/;

let report;
let owner;
let loadFailures = 0;

function attach(program, { exports: Mocha }) {
  measureCoverage();
  if (/\/mocha\/(bin|lib\/cli)\//.test(program)) watchCommandLine();
  const { loadFilesAsync, run } = Mocha.prototype;

  Mocha.prototype.loadFilesAsync = function (...args) {
    const load = () => loadFilesAsync.apply(this, args);
    return claim(this) ? loadEach(this, load) : load();
  };
  Mocha.prototype.run = function (done) {
    if (!claim(this)) return run.call(this, done);
    const declared = testsOf(this.suite);
    const runner = run.call(this, (failures) => done?.(failures + loadFailures));
    follow(runner, declared);
    return runner;
  };
}

/** Without getting to its files, mocha either stops with an error or starts itself again with flags for Node. */
function watchCommandLine() {
  report = startReport('mocha');
  let restarted = false;
  subscribe('child_process', () => {
    restarted = true;
  });
  process.on('exit', (code) => {
    if (!owner && (code !== 0 || restarted)) report('end');
  });
}

/** The first instance is the project's run. Any other belongs to one of its tests. */
function claim(mocha) {
  if (owner) return owner === mocha;
  owner = mocha;
  leaveEnvironment();
  report ??= startReport('mocha');
  if (request.files) {
    // A file without tests may hold hooks or globals that the others need.
    const isSupport = (file) => !DECLARES_TESTS.test(readFileSync(file, 'utf8'));
    const files = mocha.files.map((file) => resolve(file));
    mocha.files = files.some(isWanted) ? files.filter((file) => isWanted(file) || isSupport(file)) : [];
    mocha.options.failZero = false;
  }
  return true;
}

/** One at a time, so that a file which cannot load does not hide the results of the rest. */
async function loadEach(mocha, load) {
  const { files } = mocha;
  for (const path of files) {
    const file = sourceOf(resolve(path));
    report('begin', { id: '', file, name: [] });
    mocha.files = [path];
    await load().catch((error) => {
      loadFailures++;
      console.error(error);
      report('test', { file, name: [], status: 'failed', ...describeFailure(error) });
    });
  }
  report('finish', { id: '' });
  mocha.files = files;
}

function follow(runner, declared) {
  const unreported = new Set(declared);
  const record = (test, status, error) => {
    unreported.delete(test.retriedTest?.() ?? test);
    report('test', { id: '', ...placeOf(test), status, ...(error && describeFailure(error)) });
  };
  for (const event of ['test', 'hook']) runner.on(event, (test) => report('begin', { id: '', ...placeOf(test) }));
  runner.on('pass', (test) => record(test, 'passed'));
  runner.on('pending', (test) => record(test, 'skipped'));
  runner.on('fail', (test, error) => record(test, 'failed', error));
  runner.on('end', () => {
    // Passed over by `.only`, `--grep` or a failed hook.
    for (const test of unreported) record(test, 'skipped');
    report('end');
  });
}

function placeOf(test) {
  const file = test.file ?? test.parent?.file;
  return { file: file && sourceOf(resolve(file)), name: test.titlePath?.() ?? [test.title] };
}

function testsOf(suite) {
  return [...suite.tests, ...suite.suites.flatMap(testsOf)];
}

module.exports = { attach };
