// node:test. We listen to its stream of events rather than add a reporter, so the script's own reporters stay as they
// are. Each test file reports for itself: only there can an early exit be told from a finished file.
const EventEmitter = require('node:events');
const { readFileSync } = require('node:fs');
const { relative } = require('node:path');
const { leaveEnvironment, request, sourceOf, startReport } = require('./run.cjs');
const { measureChildren, measureCoverage } = require('./v8-coverage.cjs');

function attach(program) {
  if (process.env.NODE_TEST_CONTEXT) return attachToTestFile(program);
  const isProjectScript = program.startsWith(`${request.root}/`) && !program.includes('/node_modules/');
  const isOneProcess = /isolation[= ]none/.test(process.execArgv.join(' '));
  if (isProjectScript || isOneProcess) measureCoverage();
  else if (process.execArgv.includes('--experimental-test-coverage')) measureChildren();
  (isOneProcess ? onFirstTest : onTestStream)((stream) => followRun(stream, program));
}

/** `node --test`, a script that calls `run()`, or a test file that is run directly. */
function followRun(stream, program) {
  leaveEnvironment();
  const files = require('./node-test-files.cjs').superviseFiles(stream);
  const report = startReport('node:test', false);
  const tests = require('./node-test-events.cjs').followTests(stream, report, () => !files.areSeparate(), program);
  files.reportTo(report);
  process.on('exit', () => {
    if (tests.areFinished()) report('end');
  });
  return () => files.areSeparate();
}

function attachToTestFile(program) {
  leaveEnvironment();
  measureCoverage();
  const report = startReport('node:test');
  const file = sourceOf(program);
  report('begin', { id: '', file, name: [] });

  let tests;
  let ranToItsEnd = false;
  onTestStream((stream) => {
    tests = require('./node-test-events.cjs').followTests(stream, report, () => true, program);
    return () => false;
  });
  process.on('beforeExit', () => {
    ranToItsEnd = true;
  });
  process.on('exit', (code) => {
    // A file of bare assertions is one test. When a file fails as a whole, the parent reports it.
    if (ranToItsEnd && code === 0 && !tests && isBareAssertions(program)) {
      report('test', { file, name: [relative(request.root, file)], status: 'passed' });
    }
    if (ranToItsEnd || tests?.areFinished() || (code !== 0 && !tests?.haveBegun())) report('end');
  });
}

function isBareAssertions(program) {
  const source = readFileSync(program, 'utf8');
  return /\bassert\b/.test(source) && !source.includes('node:test');
}

/** Calls `follow` with each new stream, for as long as the last one says that another would not be a test's own. */
function onTestStream(follow) {
  const { init } = EventEmitter;
  let acceptsAnother = () => true;
  EventEmitter.init = function (...args) {
    init.apply(this, args);
    if (this.constructor?.name === 'TestsStream' && acceptsAnother()) acceptsAnother = follow(this);
  };
}

/** Without isolation, Node has made the stream before it loads us. */
function onFirstTest(follow) {
  const { prototype } = require('node:stream').Readable;
  prototype.emit = function (type, ...args) {
    if (type === 'test:enqueue') {
      delete prototype.emit;
      follow(this);
    }
    return EventEmitter.prototype.emit.call(this, type, ...args);
  };
}

module.exports = { attach };
