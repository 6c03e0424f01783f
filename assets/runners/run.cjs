// What every hook shares: the request, the way to report, and the way to step out of the tests' environment.
const { existsSync, openSync, readFileSync, writeSync } = require('node:fs');
const { dirname, join, relative, resolve } = require('node:path');

// Tests may replace these.
const { stringify } = JSON;
const { hrtime, pid } = process;

/** `folder`, `root`, `files`, `coverageOf` and `prefixes`. */
const request = {};

function loadRequest(folder) {
  Object.assign(request, JSON.parse(readFileSync(join(folder, 'request.json'), 'utf8')), { folder });
}

/** Makes a file in the run's folder, and returns a function that appends to it. Names sort by time. */
function createFile(kind, extension) {
  const descriptor = openSync(join(request.folder, `${kind}.${hrtime.bigint()}-${pid}.${extension}`), 'a');
  return (content) => writeSync(descriptor, typeof content === 'string' ? content : `${stringify(content)}\n`);
}

/** Returns a function that records one event at once. `src/evidence/runners/events.ts` reads them. */
function startReport(runner, filtered = Boolean(request.files)) {
  const append = createFile(runner, 'report');
  append({ event: 'start', filtered });
  return (event, details) => append({ event, ...details });
}

/** Leaves the environment as it would be without us, so that what a test starts is neither changed nor reported. */
function leaveEnvironment() {
  for (const [name, prefix] of Object.entries(request.prefixes)) {
    const separator = separatorOf(name);
    const padded = separator + (process.env[name] ?? '') + separator;
    if (!padded.includes(separator + prefix + separator)) continue;
    const rest = padded.replaceAll(separator + prefix, '').slice(1, -1);
    if (rest) process.env[name] = rest;
    else delete process.env[name];
  }
}

function withPrefix(name, value) {
  const prefix = request.prefixes[name];
  if (value?.includes(prefix)) return value;
  return value ? prefix + separatorOf(name) + value : prefix;
}

function separatorOf(variable) {
  return variable.endsWith('PATH') ? ':' : ' ';
}

function isWanted(file) {
  return !request.files || request.files.includes(file) || request.files.includes(sourceOf(file));
}

/** Globs for the scripts to measure, from a runner's own folder. To a runner, an empty list would mean every file. */
function coverageGlobs(folder) {
  const scripts = request.coverageOf.filter((file) => /\.([cm]?[jt]sx?|vue|svelte)$/.test(file));
  return ['no such file', ...scripts.map((file) => relative(folder, file).replace(/[[\](){}*?!+@]/g, '[$&]'))];
}

const BUILD_FOLDER = /^(.*\/)(?:dist|build|out|lib)[\w.-]*\/(.*)\.([cm]?)js$/;

/** The file that a test file was compiled from, for projects that build first and then test what they built. */
function sourceOf(file) {
  const [, project, path, kind] = BUILD_FOLDER.exec(file) ?? [];
  const beside = project ? ['', 'src/'].map((folder) => `${project}${folder}${path}.${kind}ts`) : [];
  return mappedSource(file) ?? beside.find(existsSync) ?? file;
}

function mappedSource(file) {
  if (!existsSync(`${file}.map`)) return undefined;
  try {
    const { sourceRoot, sources } = JSON.parse(readFileSync(`${file}.map`, 'utf8'));
    return sources.length === 1 ? resolve(dirname(file), sourceRoot ?? '', sources[0]) : undefined;
  } catch {
    return undefined;
  }
}

module.exports = {
  coverageGlobs,
  createFile,
  isWanted,
  leaveEnvironment,
  loadRequest,
  request,
  sourceOf,
  startReport,
  withPrefix,
};
