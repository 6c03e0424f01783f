import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { missing } from '../../support/programs.ts';
import type { Files } from '../../support/repository.ts';
import { covered, listed, messageOf, project } from './project.ts';

const FILES = {
  'src/price.py': `# Prices.
def price(amount):
    if amount > 100:
        return amount - 10

    return amount
`,
  'src/unused.py': '"""Nothing loads this."""\nVALUE = 1\n',
  'tests/test_price.py': `import os, subprocess, sys, pytest
from price import price
class TestPrice:
    @pytest.mark.parametrize("amount", [1, "a::b"])
    def test_keeps(self, amount):
        assert price(5) == (5 if amount == 1 else 6)
@pytest.mark.xfail
def test_later():
    assert False
def test_starts_pytest():
    assert os.environ["PYTHONPATH"] == "src"
    assert subprocess.run([sys.executable, "-m", "pytest", "other"]).returncode == 0
`,
  'tests/test_broken.py': 'import absent\n',
  'other/test_inner.py': 'def test_inner():\n    pass\n',
};
const PRICE_COVERAGE = { ran: [2, 3, 6], missed: [4], branches: '1/2' };

/** Of several Pythons, the one that has both. */
const bin = process.env.PATH?.split(':').find((folder) =>
  ['pytest', 'coverage'].every((name) => existsSync(join(folder, name))),
);
const python = (files: Files) => project(files, { PATH: `${bin}:${process.env.PATH}` });

describe.skipIf(missing(join(bin ?? '/', 'pytest')))('pytest', () => {
  test('reports each test and coverage, though the script replaces PYTHONPATH and a file does not load', async () => {
    const result = await python(FILES).run('PYTHONPATH=src pytest -q tests --junitxml=own.xml', {
      coverageOf: ['src/price.py', 'src/unused.py'],
    });
    expect(listed(result), result.output).toEqual([
      'failed tests/test_broken.py:1',
      'failed tests/test_price.py:4 TestPrice > test_keeps[a::b]',
      'passed tests/test_price.py:10 test_starts_pytest',
      'passed tests/test_price.py:4 TestPrice > test_keeps[1]',
      'skipped tests/test_price.py:7 test_later',
    ]);
    expect(result).toMatchObject({ exitCode: 1, runners: ['pytest'], complete: true });
    expect(messageOf(result, 'test_keeps[a::b]')).toMatch(/^assert 5 == 6.*at tests\/test_price.py:6$/s);
    expect(messageOf(result, 'tests/test_broken.py')).toContain("No module named 'absent'");
    expect(covered(result)).toEqual({
      'src/price.py': PRICE_COVERAGE,
      'src/unused.py': { ran: [], missed: [2], branches: '0/0' },
    });
  });

  test("runs only the wanted files, and leaves the project's own coverage.py at work", async () => {
    const { run } = python(FILES);
    const command = 'export PYTHONPATH=src; coverage run --branch -m pytest; coverage report --include=src/price.py';
    const result = await run(command, { files: ['tests/test_price.py'], coverageOf: ['src/price.py'] });
    expect(
      result.tests?.map(({ status }) => status),
      result.output,
    ).toEqual(['passed', 'failed', 'skipped', 'passed']);
    expect(result).toMatchObject({ filtered: true, complete: true });
    expect(result.output).toMatch(/price.py .* 67%/);
    expect(covered(result)).toEqual({ 'src/price.py': PRICE_COVERAGE });

    const none = await run('pytest other/test_inner.py', { files: ['tests/test_price.py'] });
    expect(none).toMatchObject({ exitCode: 0, tests: [], filtered: true });
  });

  test.each(['os._exit(0)', 'pytest.exit("done", 0)'])('%s is no success', async (exit) => {
    const result = await python({ 'test_a.py': `import os, pytest\ndef test_exits():\n    ${exit}\n` }).run('pytest');
    expect(result).toMatchObject({ exitCode: 0, tests: [], complete: false });
    expect(result.unfinished).toEqual([{ file: 'test_a.py', name: ['test_exits'] }]);
  });
});
