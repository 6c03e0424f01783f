const { readFileSync } = require('node:fs');
const { coverageGlobs, createFile, request } = require('./run.cjs');

let isOurs = false;
let isInstrumented = false;
let write;

/** We ask for V8's counts, because jest's usual way rewrites the code, which can fail a test. */
function withCoverage(config, projects) {
  isOurs = !config.collectCoverage;
  isInstrumented = !isOurs && config.coverageProvider !== 'v8';
  if (isInstrumented) return config;
  write = createFile('v8', 'coverage');
  const isWatched = (file) =>
    projects.some(
      ({ rootDir, coveragePathIgnorePatterns }) =>
        file.startsWith(`${rootDir}/`) && !coveragePathIgnorePatterns.some((pattern) => file.match(pattern)),
    );
  // The project's own list of files may leave out any of ours.
  const watched = isOurs || !config.collectCoverageFrom?.length ? request.coverageOf.filter(isWatched) : [];
  createFile('v8-scope', 'coverage')({ watched });
  if (!isOurs) return config;
  return {
    ...config,
    collectCoverage: true,
    coverageProvider: 'v8',
    // jest matches them from each project's own folder.
    collectCoverageFrom: [config, ...projects].flatMap(({ rootDir }) => coverageGlobs(rootDir)),
    coverageReporters: [],
    coverageThreshold: undefined,
  };
}

/** Writes one test file's counts as Node would have. */
function saveCounts(testResult) {
  for (const { result, codeTransformResult = {} } of testResult.v8Coverage ?? []) {
    if (!request.coverageOf.includes(result.url)) continue;
    const { code, sourceMapPath, wrapperLength = 0 } = codeTransformResult;
    const map = sourceMapPath && {
      data: { ...JSON.parse(readFileSync(sourceMapPath, 'utf8')), sourceRoot: '', sources: [result.url] },
      lineLengths: code.split('\n').map((line) => line.length),
    };
    const length = code?.length ?? Number.POSITIVE_INFINITY;
    const unwrap = (offset) => Math.min(Math.max(offset - wrapperLength, 0), length);
    const functions = result.functions.map(({ ranges }) => ({
      ranges: ranges.map((range) => ({
        ...range,
        startOffset: unwrap(range.startOffset),
        endOffset: unwrap(range.endOffset),
      })),
    }));
    write({ result: [{ url: result.url, functions }], 'source-map-cache': map ? { [result.url]: map } : {} });
  }
  // Otherwise jest would convert them too, for nobody.
  if (isOurs && testResult.v8Coverage) testResult.v8Coverage = [];
}

/** jest adds its coverage to the results after every reporter has seen them. */
function saveOwnCoverage(results) {
  process.on('exit', () => {
    if (isInstrumented && results.coverageMap) createFile('istanbul', 'coverage')(results.coverageMap.toJSON());
  });
}

module.exports = { saveCounts, saveOwnCoverage, withCoverage };
