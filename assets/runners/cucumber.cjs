// cucumber-js. Formats add up, so ours takes nothing from the project's.
const { join } = require('node:path');
const { createFile, leaveEnvironment, request } = require('./run.cjs');
const { measureCoverage } = require('./v8-coverage.cjs');

function attach() {
  leaveEnvironment();
  measureCoverage();
  // cucumber empties the file that it is given, and its paths are from the folder that it runs in.
  const messages = join(request.folder, `${process.hrtime.bigint()}.ndjson`);
  createFile('cucumber-js', 'report')({ messages, cwd: process.cwd() });
  process.argv.splice(2, 0, '--format', `message:${messages}`, ...(request.bail ? ['--fail-fast'] : []));
}

module.exports = { attach };
