// jest. We add to its configuration once it has read it, so the project's flags and reporters stay.
const { saveCounts, saveOwnCoverage, withCoverage } = require('./jest-coverage.cjs');
const { leaveEnvironment, request, sourceOf, startReport } = require('./run.cjs');

let report;
let hasRun = false;

function attach(_program, configModule) {
  const original = configModule.exports;
  async function readConfigs(...args) {
    const read = await original.readConfigs(...args);
    const { globalConfig, configs } = read;
    if (globalConfig.listTests || args[0]?.showConfig || args[0]?.clearCache) return read;
    leaveEnvironment();
    report = startReport('jest', Boolean(request.files) && !globalConfig.filter);
    // When it finds no tests, jest fails without calling its reporters.
    process.on('exit', (code) => hasRun || code === 0 || report('end'));
    return {
      ...read,
      globalConfig: extend(globalConfig, configs),
      configs: configs.map((config) => ({ ...config, testLocationInResults: true })),
    };
  }
  configModule.exports = Object.create(original, { readConfigs: { value: readConfigs, enumerable: true } });
}

function extend(config, projects) {
  const reporters = [...(config.reporters ?? [['default', {}]]), [require.resolve('./jest-reporter.cjs'), {}]];
  const extended = { ...config, reporters };
  if (request.files && !config.filter) {
    Object.assign(extended, { filter: require.resolve('./jest-filter.cjs'), passWithNoTests: true });
    // Part of a suite cannot reach the thresholds of the whole.
    Object.assign(extended, { collectCoverage: false, coverageThreshold: undefined });
  }
  return request.coverageOf.length > 0 ? withCoverage(extended, projects) : extended;
}

class Reporter {
  onRunStart(results) {
    hasRun = true;
    if (request.coverageOf.length > 0) saveOwnCoverage(results);
  }

  onTestFileStart({ path }) {
    report('begin', { id: path, file: sourceOf(path), name: [] });
  }

  onTestCaseStart({ path }, { ancestorTitles, title }) {
    report('begin', { id: `${path} test`, file: sourceOf(path), name: [...ancestorTitles, title] });
  }

  onTestCaseResult({ path }) {
    report('finish', { id: `${path} test` });
  }

  onTestFileResult({ path }, result) {
    const { testResults, testExecError, failureMessage } = result;
    if (request.coverageOf.length > 0) saveCounts(result);
    const file = sourceOf(path);
    for (const { ancestorTitles, title, status, location, failureMessages } of testResults) {
      report('test', {
        file,
        name: [...ancestorTitles, title],
        line: file === path ? location?.line : undefined,
        status: status === 'passed' || status === 'failed' ? status : 'skipped',
        message: failureMessages.join('\n'),
      });
    }
    if (testExecError)
      report('test', { file, name: [], status: 'failed', message: failureMessage ?? testExecError.message });
    report('finish', { id: path });
    report('finish', { id: `${path} test` });
  }

  onRunComplete() {
    report('end');
  }
}

module.exports = { attach, Reporter };
