import { chmodSync, readFileSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const manifest = JSON.parse(readFileSync('package.json', 'utf8'));

rmSync('dist', { recursive: true, force: true });
const command = build({
  entryPoints: { autobuild: 'src/cli/main.ts' },
  outdir: 'dist',
  bundle: true,
  // Each command loads only its own chunks.
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  minifySyntax: true,
  minifyWhitespace: true,
  // Packages that carry programs or data are installed beside the bundle; the rest are bundled.
  external: Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies }),
  banner: {
    js: "import { createRequire as createBundleRequire } from 'node:module'; const require = createBundleRequire(import.meta.url);",
  },
  logLevel: 'warning',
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

await Promise.all([command, workflows]);
chmodSync('dist/autobuild.js', 0o755);
