import { expect, test } from 'vitest';
import { holdsTests, kindOf } from '../../src/evidence/file-kinds.ts';

test.for(
  Object.entries({
    source: ['src/latest.ts', 'lib/contest.py', 'cmd/main.go', 'src/features/cart.js', 'src/docs/render.ts'],
    test: ['a.test.ts', 'pkg/a_test.go', 'test_a.py', 'tests/data.json', 'src/test/java/A.java', 'features/a.feature'],
    harness: ['tests/conftest.py', 'vitest.config.ts', '.mocharc.yml', 'pytest.ini'],
    manifest: ['package.json', 'app/package-lock.json', 'Cargo.toml', 'requirements-dev.txt'],
    docs: ['README.md', 'docs/guide.txt', 'LICENSE'],
    asset: ['src/app.css', 'index.html', 'public/logo.svg'],
    other: ['src/types.d.ts', 'eslint.config.js', 'examples/demo.js', '.github/workflows/ci.yml', 'data.json'],
  }),
)('%s', ([kind, paths]) => {
  expect(paths.filter((path) => kindOf(path) !== kind)).toEqual([]);
});

test('helpers and fixtures hold no tests', () => {
  const paths = ['test/router.js', 'test/support/utils.js', 'tests/__init__.py', 'test/fixtures/a.js', 'test/a.json'];
  expect(paths.filter(holdsTests)).toEqual(['test/router.js']);
});
