// vitest. A reporter is the one way in that all its versions share, and it is handed the whole configuration.
const { createRequire } = require('node:module');
const { join, relative } = require('node:path');
const { pathToFileURL } = require('node:url');
const { describeFailure } = require('./failure.cjs');
const { coverageGlobs, createFile, isWanted, leaveEnvironment, request, sourceOf, startReport } = require('./run.cjs');

const NOT_A_TEST_RUN = ['bench', 'list', 'init', '--version', '-v', '--help', '-h'];

let report;
let requireFromVitest;
let restoreArguments;

function attach(program) {
  const args = process.argv.slice(2);
  if (args.some((arg, index) => NOT_A_TEST_RUN.includes(arg) && (index === 0 || arg.startsWith('-')))) return;
  leaveEnvironment();
  report = startReport('vitest');
  requireFromVitest = createRequire(program);

  // A reporter on the command line replaces those of the configuration, so the usual one has to be named too.
  const usual = args.some((arg) => arg.startsWith('--reporter')) ? [] : ['--reporter=default'];
  const added = [...usual, `--reporter=${reporterUrl()}`];
  const position = args.includes('--') ? process.argv.indexOf('--') : process.argv.length;
  process.argv.splice(position, 0, ...added);
  restoreArguments = () => process.argv.splice(position, added.length);
}

/** Vite refuses to load a file from outside the project, but leaves a data URL to Node. */
function reporterUrl() {
  const source = `import hook from ${JSON.stringify(pathToFileURL(__filename))}; export default hook.Reporter;`;
  return `data:text/javascript;base64,${Buffer.from(source).toString('base64')}`;
}

class Reporter {
  #vitest;
  #reported = new Set();
  #ended = false;

  async onInit(vitest) {
    this.#vitest = vitest;
    restoreArguments();
    // Before version 3, a run that finds no files fails without a word to its reporters.
    process.on('exit', (code) => code !== 0 && vitest.state.getFiles().length === 0 && this.#end());
    for (const { config } of [vitest, ...vitest.projects]) {
      config.includeTaskLocation = true;
    }
    if (request.files) keepToWantedFiles(vitest);
    if (request.coverageOf.length > 0) await measureCoverage(vitest);
  }

  onTestModuleQueued({ moduleId }) {
    report('begin', { id: moduleId, file: moduleId, name: [] });
  }

  onTestCaseReady({ id, module, task }) {
    report('begin', { id, file: module.moduleId, name: namesOf(task) });
  }

  onTestCaseResult({ id }) {
    report('finish', { id });
  }

  onTestModuleEnd({ task }) {
    this.#reportFile(task);
  }

  onTestRunEnd() {
    this.#end();
  }

  /** Before version 3. */
  onFinished() {
    this.#end();
  }

  #reportFile(task) {
    if (this.#reported.has(task.id)) return;
    this.#reported.add(task.id);
    reportTask(task, sourceOf(task.filepath));
    report('finish', { id: task.filepath });
  }

  #end() {
    if (this.#ended) return;
    this.#ended = true;
    const { state, config } = this.#vitest;
    for (const task of state.getFiles()) this.#reportFile(task);
    for (const error of config.dangerouslyIgnoreUnhandledErrors ? [] : state.getUnhandledErrors()) {
      report('test', { file: error.VITEST_TEST_PATH, name: ['(unhandled error)'], ...failureOf([error]) });
    }
    report('end');
  }
}

/** A suite or a file is a result only when its own code or hooks failed. */
function reportTask(task, file) {
  const { state, errors = [] } = task.result ?? {};
  const place = { file, name: namesOf(task), line: task.location?.line };
  if (state === 'fail' && (!task.tasks || errors.length > 0)) report('test', { ...place, ...failureOf(errors) });
  else if (!task.tasks) report('test', { ...place, status: state === 'pass' ? 'passed' : 'skipped' });
  for (const child of task.tasks ?? []) reportTask(child, file);
}

function namesOf(task) {
  return !task?.name || task.filepath ? [] : [...namesOf(task.suite), task.name];
}

/** vitest has already turned the values into a diff, and mapped the stack to the source. */
function failureOf(errors) {
  const texts = errors.map(({ name, message, diff, stack, stacks }) => {
    const described = describeFailure({ name, message: String(message), stack });
    const frames = stacks?.map(({ file, line, column }) => `    at ${file}:${line}:${column}`).join('\n');
    return [described.message, diff, frames || described.stack].filter(Boolean).join('\n');
  });
  return { status: 'failed', message: texts.join('\n') };
}

function keepToWantedFiles(vitest) {
  vitest.config.passWithNoTests = true;
  // Part of a suite cannot reach the thresholds of the whole.
  vitest.config.coverage.thresholds = undefined;
  for (const project of vitest.projects) {
    const glob = project.globTestFiles.bind(project);
    project.globTestFiles = async (...args) => {
      const found = await glob(...args);
      if (Array.isArray(found)) return found.filter(isWanted);
      return Object.fromEntries(Object.entries(found).map(([kind, files]) => [kind, files.filter(isWanted)]));
    };
  }
}

async function measureCoverage(vitest) {
  if (!vitest.config.coverage.enabled) {
    // The second rewrites the code, which can fail a test.
    const provider = ['v8', 'istanbul'].find(isInstalled);
    if (!provider) return adviseProvider();
    await enableCoverage(vitest, provider);
  }
  const { coverage } = vitest.config;
  const file = relative(
    coverage.reportsDirectory,
    join(request.folder, `istanbul.${process.hrtime.bigint()}.coverage`),
  );
  Object.assign(coverage, { reportOnFailure: true, reporter: [...coverage.reporter, ['json', { file }]] });
}

async function enableCoverage(vitest, provider) {
  const { coverage, root } = vitest.config;
  Object.assign(coverage, {
    enabled: true,
    provider,
    include: coverageGlobs(root),
    reporter: [],
    experimentalAstAwareRemapping: true,
    thresholds: undefined,
    reportsDirectory: join(request.folder, `vitest-${process.pid}`),
  });
  // Before version 4, having found no provider once, it does not look again.
  if (vitest.coverageProvider === null && Object.hasOwn(vitest, 'coverageProvider'))
    vitest.coverageProvider = undefined;
  if (vitest._coverageProvider === null) vitest._coverageProvider = undefined;
  await vitest.initCoverageProvider();
  await vitest.coverageProvider.clean(true);
}

function isInstalled(provider) {
  try {
    return Boolean(requireFromVitest.resolve(`@vitest/coverage-${provider}/package.json`));
  } catch {
    return false;
  }
}

function adviseProvider() {
  const { version } = requireFromVitest('vitest/package.json');
  const advice = `vitest needs a coverage provider. Run: npm install --save-dev @vitest/coverage-v8@${version}`;
  createFile('unavailable', 'coverage')({ language: 'javascript', advice });
}

module.exports = { attach, Reporter };
