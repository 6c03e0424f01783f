// cucumber-js. Formats add up, so ours takes nothing from the project's.
const { existsSync } = require('node:fs');
const { join } = require('node:path');
const { createFile, isWanted, leaveEnvironment, request } = require('./run.cjs');
const { measureCoverage } = require('./v8-coverage.cjs');

function attach(program) {
  leaveEnvironment();
  measureCoverage();
  const messages = join(request.folder, `${process.hrtime.bigint()}.ndjson`);
  const filtered = Boolean(request.files) && keepToWantedFeatures(program);
  createFile('cucumber-js', 'report')({ messages, cwd: process.cwd(), filtered });
  process.argv.splice(2, 0, '--format', `message:${messages}`);
}

/** Paths on the command line would add to those of the configuration, so we narrow what it has found. */
function keepToWantedFeatures(program) {
  const module = join(program, '../../lib/paths/paths.js');
  if (!existsSync(module)) return false;
  const paths = require(module);
  const { resolvePaths } = paths;
  paths.resolvePaths = async (...args) => {
    const found = await resolvePaths(...args);
    // Any scenario may use the steps in a wanted file.
    const wantsSteps = [...found.requirePaths, ...found.importPaths].some(isWanted);
    return wantsSteps ? found : { ...found, sourcePaths: found.sourcePaths.filter(isWanted) };
  };
  return true;
}

module.exports = { attach };
