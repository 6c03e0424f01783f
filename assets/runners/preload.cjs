// Loaded into every Node process of a test command, up to the runner. Most are not runners, so it does little.
const { realpathSync } = require('node:fs');
const Module = require('node:module');
const { isMainThread } = require('node:worker_threads');
const { loadRequest, request, withPrefix } = require('./run.cjs');

/** Runners known by the program that was started. */
const PROGRAMS = [
  [/\/vitest\/(vitest\.mjs|dist\/cli\.js)$/, './vitest.cjs'],
  [/\/cucumber\/bin\/cucumber(-js|\.js)$/, './cucumber.cjs'],
];

/** Runners known by a module of theirs, because other programs, such as react-scripts, also start them. */
const MODULES = [
  [/\/jest-config\/build\/index\.js$/, './jest.cjs'],
  [/\/mocha\/lib\/mocha\.c?js$/, './mocha.cjs'],
];

/** Programs that only look at the source: nothing that a test needs comes from them. */
const CHECKER =
  /\/node_modules\/(eslint|xo|standard|semistandard|ts-standard|prettier|@biomejs\/biome|oxlint|jshint|stylelint|tslint|tsd|tstyche|knip|publint|markdownlint-cli2?|cspell)\//;

const COVERAGE_WRAPPER = /\/(c8|nyc)\/bin\/\1\.js$/;

function attach(folder) {
  // A test's own workers and forks can inherit the option, though not the variable.
  const isHooked = () => process.env.NODE_OPTIONS?.includes(folder);
  if (!isMainThread || !isHooked()) return;
  loadRequest(folder);
  process.env.PATH = withPrefix('PATH', process.env.PATH);

  const program = programPath();
  if (request.files && isOtherWork(program)) process.exit(0);
  if (request.files && COVERAGE_WRAPPER.test(program)) dropThresholds();
  const hook = hookFor(PROGRAMS, program);
  if (hook) return hook.attach(program);
  require('./node-test.cjs').attach(program);
  if (isHooked()) watchModules(program, isHooked);
}

function programPath() {
  try {
    return process.execArgv.includes('--test') ? '' : realpathSync(process.argv[1]);
  } catch {
    return '';
  }
}

function isOtherWork(program) {
  const has = (...flags) => flags.some((flag) => process.argv.includes(flag));
  if (program.endsWith('/typescript/bin/tsc')) return has('--noEmit');
  return CHECKER.test(program) && !has('--fix', '--write');
}

/** Part of a suite cannot reach the thresholds of the whole. */
function dropThresholds() {
  const [node, program, ...args] = process.argv;
  if (args[0] === 'check-coverage') process.exit(0);
  const rest = args.filter((arg) => !/^--(100|check-coverage(=true)?)$/.test(arg));
  process.argv = [node, program, ...rest.toSpliced(rest[0] === 'report' ? 1 : 0, 0, '--check-coverage=false')];
}

function watchModules(program, isHooked) {
  const { load } = Module.prototype;
  Module.prototype.load = function (filename) {
    load.call(this, filename);
    if (isHooked()) hookFor(MODULES, filename)?.attach(program, this);
  };
}

function hookFor(table, path) {
  const file = table.find(([pattern]) => pattern.test(path))?.[1];
  return file && require(file);
}

module.exports = { attach };
