// Loaded into every Node process of a test command, up to the runner. Most are not runners, so it does little.
const { realpathSync } = require('node:fs');
const { isMainThread } = require('node:worker_threads');
const { loadRequest, request, withPrefix } = require('./run.cjs');

const PROGRAMS = [
  [/\/vitest\/(vitest\.mjs|dist\/cli\.js)$/, './vitest.cjs'],
  [/\/mocha\/(bin\/_?mocha(\.c?js)?|lib\/cli\/cli\.c?js)$/, './mocha.cjs'],
  [/\/cucumber\/bin\/cucumber(-js|\.js)$/, './cucumber.cjs'],
];

/** Programs that only look at the source: nothing that a test needs comes from them. */
const CHECKER =
  /\/node_modules\/(eslint|xo|standard|semistandard|ts-standard|prettier|@biomejs\/biome|oxlint|jshint|stylelint|tslint|tsd|knip|publint|markdownlint-cli2?|cspell)\//;

function attach(folder) {
  // A test's own workers and forks can inherit the option, though not the variable.
  if (!isMainThread || !process.env.NODE_OPTIONS?.includes(folder)) return;
  loadRequest(folder);
  process.env.PATH = withPrefix('PATH', process.env.PATH);

  const program = programPath();
  if (request.files && isOtherWork(program)) process.exit(0);
  const hook = PROGRAMS.find(([pattern]) => pattern.test(program))?.[1];
  if (hook) return require(hook).attach(program);
  require('./node-test.cjs').attach(program);
  require('./jest.cjs').attach();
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

module.exports = { attach };
