// Runs `go test` with -json. GOFLAGS would also reach `go list` in the script, and every go that a test starts.
const { spawnSync } = require('node:child_process');
const { existsSync, readFileSync } = require('node:fs');
const { dirname, resolve } = require('node:path');
const { createFile, leaveEnvironment, loadRequest, request } = require('./run.cjs');
const { runWrapped } = require('./wrap.cjs');

const TEST_FUNCTION = /^func ((?:Test|Example|Fuzz)\w*)\(/gm;

function main([folder, , ...given]) {
  loadRequest(folder);
  leaveEnvironment();
  const modules = listModules();
  const append = createFile('go test', 'report');
  const args = request.files ? narrow(given, modules) : given;
  append({ Action: 'request', modules, filtered: Boolean(request.files) });
  if (!args) return append({ Action: 'exit' });

  const ownProfile = flagValue(args, 'coverprofile');
  const measured = packagesToMeasure(modules);
  const profile = ownProfile ?? resolve(folder, `${process.pid}.profile`);
  const coverage = measured.length > 0 && !ownProfile ? [`-coverprofile=${profile}`, `-coverpkg=${measured}`] : [];
  const print = printerFor(args);
  const onLine = (line) => {
    append(`${line}\n`);
    print(line);
  };
  // Without -count=1, go may answer from its cache.
  runWrapped(['go', 'test', '-json', '-count=1', ...coverage, ...args], onLine, () => {
    append({ Action: 'exit' });
    if (measured.length > 0 && existsSync(profile)) {
      createFile('go', 'coverage')({ modules, profile: readFileSync(profile, 'utf8') });
    }
  });
}

/** Each module's import path and folder. */
function listModules() {
  const { stdout } = spawnSync('go', ['list', '-m', '-f', '{{.Path}} {{.Dir}}'], { encoding: 'utf8' });
  return [...stdout.matchAll(/^(\S+) (.+)$/gm)].map(([, path, folder]) => ({ path, folder }));
}

function importPathOf(folder, modules) {
  const owners = modules.filter((module) => `${folder}/`.startsWith(`${module.folder}/`));
  const owner = owners.sort((a, b) => b.folder.length - a.folder.length)[0];
  return owner && owner.path + folder.slice(owner.folder.length);
}

/** Keeps, of the packages that the arguments name, those with wanted files, and of their tests, those in the files. */
function narrow(args, modules) {
  const isPackage = (arg, index) =>
    (/^\.\.?(\/|$)/.test(arg) || modules.some(({ path }) => `${arg}/`.startsWith(`${path}/`))) &&
    !/^--?(coverpkg|\w*profile|o|outputdir|run|skip|bench|modfile|exec)$/.test(args[index - 1] ?? '');
  const named = args.filter(isPackage);
  const patterns = (named.length > 0 ? named : ['.']).map((arg) => (arg.startsWith('.') ? resolve(arg) : arg));
  const covers = (pattern, path) =>
    pattern.endsWith('/...') ? `${path}/`.startsWith(pattern.slice(0, -3)) : pattern === path;
  const packageOf = (file) => importPathOf(dirname(file), modules);
  const files = request.files
    .filter((file) => file.endsWith('_test.go') && existsSync(file) && packageOf(file))
    .filter((file) => patterns.some((pattern) => covers(pattern, dirname(file)) || covers(pattern, packageOf(file))));
  if (files.length === 0) return undefined;

  const tests = files.flatMap((file) =>
    [...readFileSync(file, 'utf8').matchAll(TEST_FUNCTION)].map((match) => match[1]),
  );
  // A file may hold only helpers, or the methods of a suite that another file starts.
  const selection = tests.length > 0 && !flagValue(args, 'run') ? [`-run=^(${tests.join('|')})$`] : [];
  return [...selection, ...new Set(files.map(packageOf)), ...args.filter((arg, index) => !isPackage(arg, index))];
}

function packagesToMeasure(modules) {
  const sources = request.coverageOf.filter((file) => file.endsWith('.go'));
  return [...new Set(sources.flatMap((file) => importPathOf(dirname(file), modules) ?? []))];
}

function flagValue(args, name) {
  const index = args.findIndex((arg) => new RegExp(`^--?${name}(=|$)`).test(arg));
  return index < 0 ? undefined : (/=(.*)/.exec(args[index])?.[1] ?? args[index + 1]);
}

/** Prints what go would have printed: without -v, a test's output only when it fails. */
function printerFor(args) {
  if (args.includes('-json')) return (line) => console.log(line);
  const isVerbose = args.includes('-v');
  const held = new Map();
  return (line) => {
    const { Action, Package, Test, Output = '' } = line.startsWith('{') ? JSON.parse(line) : { Output: `${line}\n` };
    const key = `${Package} ${Test}`;
    if (!Test || isVerbose) process.stdout.write(Output);
    else if (!Output.startsWith('=== ')) held.set(key, (held.get(key) ?? '') + Output);
    if (Action === 'pass' || Action === 'skip') held.delete(key);
    if (Action !== 'fail') return;
    // A package that crashes or times out takes its running tests with it.
    for (const [other, text] of held) {
      if (other !== key && (Test || !other.startsWith(`${Package} `))) continue;
      process.stdout.write(text);
      held.delete(other);
    }
  };
}

main(process.argv.slice(2));
