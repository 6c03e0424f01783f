import { chmodSync, readFileSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const manifest = JSON.parse(readFileSync('package.json', 'utf8'));

rmSync('dist', { recursive: true, force: true });
const forNode = {
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  minifySyntax: true,
  minifyWhitespace: true,
  // Packages that carry programs or data are installed beside the bundle; the rest are bundled.
  external: Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies }),
  logLevel: 'warning',
};

/** Leaves the imports that match out of a bundle, to be found in `dist` under another name. */
const apart = (filter, pathOf) => ({
  name: 'apart',
  setup: ({ onResolve }) => onResolve({ filter }, ({ path }) => ({ path: pathOf(path), external: true })),
});

// CommonJS, because starting Node's loader of ES modules is a quarter of the time of `--help`.
const launcher = build({
  ...forNode,
  entryPoints: ['src/cli/main.ts'],
  outfile: 'dist/autobuild.cjs',
  format: 'cjs',
  plugins: [apart(/^\.\/bundle\.ts$/, () => './bundle.js')],
});
const loader = build({ ...forNode, entryPoints: ['src/cli/bundle.ts'], outdir: 'dist', format: 'esm' });

// Every command would read these if they were in its bundle, and few use them.
const LARGE = [
  '@agentclientprotocol/sdk',
  '@babel/parser',
  '@cucumber/gherkin',
  '@observablehq/plot',
  '@secretlint/secretlint-rule-preset-recommend',
  'diff2html',
  'execa',
  'linkedom/worker',
  'undici',
];
const libraries = build({
  ...forNode,
  entryPoints: Object.fromEntries(LARGE.map((name) => [name, name])),
  outdir: 'dist/libraries',
  outExtension: { '.js': '.cjs' },
  format: 'cjs',
});

// A function for src/cli/bundle.ts to call. A module in it runs only once it is imported.
const commands = build({
  ...forNode,
  entryPoints: ['src/cli/commands.ts'],
  outfile: 'dist/commands.cjs',
  format: 'cjs',
  supported: { 'dynamic-import': false },
  define: { 'import.meta': 'launcherMeta' },
  plugins: [apart(new RegExp(`^(${LARGE.join('|')})$`), (name) => `./libraries/${name}.cjs`)],
  banner: { js: '(function (module, require, launcherMeta) { "use strict";' },
  footer: { js: '})' },
});

const noCustomConverters = {
  name: 'no-custom-converters',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^__temporal_custom_/ }, ({ path }) => ({ path, namespace: 'empty' }));
    onLoad({ filter: /./, namespace: 'empty' }, () => ({ contents: '' }));
  },
};

// What Temporal's own bundler would make with webpack each time a worker starts.
const workflows = build({
  stdin: {
    contents: `
      exports.api = require('@temporalio/workflow/internal/worker-interface');
      require('@temporalio/workflow/internal/global-overrides').overrideGlobals();
      exports.importWorkflows = () => require('./src/cluster/workflows/index.ts');
      exports.importInterceptors = () => [];`,
    resolveDir: '.',
  },
  outfile: 'dist/workflows.js',
  bundle: true,
  globalName: '__TEMPORAL__',
  target: 'node20.19',
  minifyWhitespace: true,
  sourcemap: 'inline',
  sourcesContent: false,
  plugins: [noCustomConverters],
  banner: {
    js: `/* @temporalio/workflow-bundle {"sdkVersion":"${manifest.devDependencies['@temporalio/workflow']}"} */`,
  },
  logLevel: 'warning',
});

await Promise.all([launcher, loader, libraries, commands, workflows]);
chmodSync('dist/autobuild.cjs', 0o755);

const { warmUp, saveCompiled } = (await import('../dist/bundle.js')).loadCommands();
await warmUp();
saveCompiled();
