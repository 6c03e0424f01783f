// Runs `cargo test` and keeps its text, which is all that a stable toolchain gives.
const { spawnSync } = require('node:child_process');
const { dirname } = require('node:path');
const { createFile, leaveEnvironment, loadRequest, request } = require('./run.cjs');
const { runWrapped } = require('./wrap.cjs');

const CHOOSES_TARGETS = /^--(lib|doc|all-targets|(bin|test|example)s?|bench(es)?)(=|$)/;

function main([folder, , ...given]) {
  loadRequest(folder);
  leaveEnvironment();
  // Quiet output has dots in place of names.
  const args = given.filter((arg) => !['-q', '--quiet', '--no-fail-fast'].includes(arg));
  const { root, targets } = readMetadata(args);
  const selection = request.files && !args.some((arg) => CHOOSES_TARGETS.test(arg)) ? select(targets) : undefined;
  const append = createFile('cargo test', 'report');
  append({ root, targets, filtered: Boolean(selection) });
  if (selection?.length === 0) return append('exit\n');

  const flags = ['--no-fail-fast', ...(selection ?? [])];
  const onLine = (line) => {
    append(`> ${line}\n`);
    console.log(line);
  };
  // cargo names each target on stderr, and the target's tests follow on stdout.
  runWrapped(['sh', '-c', 'exec cargo test "$@" 2>&1', 'sh', ...flags, ...args], onLine, () => append('exit\n'));
}

function readMetadata(args) {
  const manifest = args.filter(
    (arg, index) => arg.startsWith('--manifest-path') || args[index - 1] === '--manifest-path',
  );
  const options = { encoding: 'utf8', maxBuffer: Number.POSITIVE_INFINITY };
  const { status, stdout } = spawnSync('cargo', ['metadata', '--no-deps', '--format-version=1', ...manifest], options);
  if (status !== 0) return { root: process.cwd(), targets: [] };
  const { workspace_root, packages } = JSON.parse(stdout);
  const targets = packages.flatMap((crate) =>
    crate.targets.map(({ name, kind, src_path }) => ({ name, kind: kind[0], file: src_path, crate: crate.name })),
  );
  return { root: workspace_root, targets };
}

/** The flags for the targets that hold the wanted files, or nothing when cargo might refuse them. */
function select(targets) {
  if (new Set(targets.map(({ crate }) => crate)).size !== 1) return undefined;
  const flags = [];
  for (const file of request.files.filter((path) => path.endsWith('.rs'))) {
    const own = targets.filter((target) => target.file === file && target.kind === 'test');
    const holders = own.length > 0 ? own : targets.filter((target) => holds(target, file));
    flags.push(...holders.map(({ kind, name }) => (['test', 'bin'].includes(kind) ? `--${kind}=${name}` : '--lib')));
  }
  return [...new Set(flags)];
}

function holds({ kind, file: root }, file) {
  return !['custom-build', 'example', 'bench'].includes(kind) && file.startsWith(`${dirname(root)}/`);
}

main(process.argv.slice(2));
