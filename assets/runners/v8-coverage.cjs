// Coverage of the process that it is called in, and of the Node processes that its tests start.
const { findSourceMap } = require('node:module');
const { basename, join, resolve } = require('node:path');
const { createFile, request } = require('./run.cjs');

function measureCoverage() {
  if (request.coverageOf.length === 0) return;
  // Taking counts resets them, so when the project is measuring too, we read what it has written.
  const isMeasured = Boolean(process.env.NODE_V8_COVERAGE);
  measureChildren();
  if (!isMeasured) measureSelf();
}

/** The variable also makes this process remember source maps. */
function measureChildren() {
  if (request.coverageOf.length === 0) return;
  process.env.NODE_V8_COVERAGE ||= join(request.folder, 'v8');
  createFile('v8-scope', 'coverage')({ watched: request.coverageOf, folder: resolve(process.env.NODE_V8_COVERAGE) });
}

/** Writes what NODE_V8_COVERAGE would, but only for scripts that can matter. */
function measureSelf() {
  const session = new (require('node:inspector').Session)();
  const write = createFile('v8', 'coverage');
  session.connect();
  session.post('Profiler.enable');
  session.post('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
  process.on('exit', () => {
    session.post('Profiler.takePreciseCoverage', (error, taken) => error || write(select(taken.result)));
  });
}

/** Of a script that cannot matter, only the name stays: it may show that the tests ran a build without source maps. */
function select(scripts) {
  const names = new Set(request.coverageOf.map((file) => basename(file)));
  const isNamed = (url) => names.has(basename(url).replace(/\?.*/, '')) || basename(url).includes('%');
  const selected = { result: [], 'source-map-cache': {} };
  for (const script of scripts) {
    if (!/^(file:|\/)/.test(script.url) || script.url.includes('/node_modules/')) continue;
    const map = findSourceMap(script.url);
    if (!map) selected.result.push(isNamed(script.url) ? script : { url: script.url, functions: [] });
    if (!map?.payload.sources.some(isNamed)) continue;
    selected.result.push(script);
    selected['source-map-cache'][script.url] = { data: map.payload, lineLengths: map.lineLengths };
  }
  return selected;
}

module.exports = { measureChildren, measureCoverage };
