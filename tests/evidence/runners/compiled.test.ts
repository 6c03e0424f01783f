import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { missing } from '../../support/programs.ts';
import { covered, listed, messageOf, project } from './project.ts';

describe.skipIf(missing('go', 'version'))('go test', () => {
  // Compiling the standard library for each project would take most of a minute.
  const env = {
    GOCACHE: process.env.GOCACHE ?? join(tmpdir(), `autobuild-test-go-${process.getuid?.()}`),
    CGO_ENABLED: '0',
  };
  const goTest = (name: string, body: string, imports = '') =>
    `package ${name}\nimport ("testing"; ${imports})\n${body}\n`;
  const files = {
    'go.mod': 'module example.com/shop\ngo 1.21\n',
    'price/price.go': `package price
func Price(amount int) int {
	// Large orders.
	if amount > 100 {
		return amount - 10
	}

	return amount
}
`,
    'price/price_test.go': goTest(
      'price',
      `func TestPrice(t *testing.T) {
	t.Run("small", func(t *testing.T) { if got := Price(5); got != 6 { t.Errorf("got %d, want 6", got) } })
}
func TestLater(t *testing.T) { t.Skip() }`,
    ),
    'price/other_test.go': goTest('price', 'func TestOther(t *testing.T) {}'),
    'unused/unused.go': 'package unused\nfunc One() int {\n\treturn 1\n}\n',
    'broken/broken_test.go': goTest('broken', 'func TestBroken(t *testing.T) { absent() }'),
    'early/early_test.go': goTest(
      'early',
      'func init() { os.Exit(0) }\nfunc TestNever(t *testing.T) { t.Fail() }',
      '"os"',
    ),
  };

  test('reports each test, packages that do not compile or exit early, and coverage', async () => {
    const result = await project(files, env).run('go test -vet=off $(go list ./...)', {
      coverageOf: ['price/price.go', 'unused/unused.go'],
    });
    expect(listed(result), result.output).toEqual([
      'failed broken/broken_test.go:3',
      'failed price/price_test.go:3 TestPrice',
      'failed price/price_test.go:3 TestPrice > small',
      'passed price/other_test.go:3 TestOther',
      'skipped price/price_test.go:6 TestLater',
    ]);
    expect(result).toMatchObject({
      runners: ['go test'],
      complete: false,
      unfinished: [{ file: 'early/early_test.go' }],
    });
    expect(result.output).toContain('--- FAIL: TestPrice/small');
    expect(result.output).not.toContain('"Action"');
    expect(messageOf(result, 'small')).toBe('price_test.go:4: got 5, want 6');
    expect(messageOf(result, 'broken/broken_test.go')).toContain('undefined: absent');
    expect(covered(result)).toEqual({
      'price/price.go': { ran: [4, 8], missed: [5], branches: '0/0' },
      'unused/unused.go': { ran: [], missed: [3], branches: '0/0' },
    });
  });

  test('runs only the tests of the wanted files', async () => {
    const result = await project(files, env).run('go test -vet=off ./...', { files: ['price/other_test.go'] });
    expect(listed(result), result.output).toEqual(['passed price/other_test.go:3 TestOther']);
    expect(result).toMatchObject({ exitCode: 0, filtered: true, complete: true });
  });
});

describe.skipIf(missing('cargo'))('cargo test', () => {
  const env = { RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(process.env.HOME ?? '', '.rustup') };
  const files = {
    'Cargo.toml': '[package]\nname = "my-shop"\nversion = "0.1.0"\nedition = "2021"\n',
    'src/lib.rs': 'pub mod price;\n',
    'src/price.rs': `/// \`\`\`ignore
/// price(1);
/// \`\`\`
pub fn price(amount: i32) -> i32 { amount }
#[cfg(test)]
mod tests {
    #[test] fn rounds() { assert_eq!(super::price(5), 6); }
    #[test] #[should_panic] fn panics() { panic!(); }
}`,
    'tests/early.rs': '#[test] fn exits() { std::process::exit(0); }',
    'tests/whole.rs': '#[test] fn works() { println!("ok then"); }',
  };

  test('reports each test of every target, and sees an early exit; a filtered run builds only what it needs', async () => {
    const { run } = project(files, env);
    const result = await run('cargo test -q');
    expect(listed(result), result.output).toEqual([
      'failed src/price.rs:7 price > tests > rounds',
      'passed src/price.rs:8 price > tests > panics',
      'passed tests/whole.rs:1 works',
      'skipped src/price.rs:1 doc > price::price',
    ]);
    expect(result).toMatchObject({
      runners: ['cargo test'],
      complete: false,
      unfinished: [{ file: 'tests/early.rs' }],
    });
    expect(messageOf(result, 'rounds')).toMatch(/left: 5\n right: 6$/);

    const one = await run('cargo test -- --nocapture --test-threads=1', { files: ['tests/whole.rs'] });
    expect(listed(one), one.output).toEqual(['passed tests/whole.rs:1 works']);
    expect(one).toMatchObject({ exitCode: 0, filtered: true, complete: true });
  });

  test('a file that does not compile is a failure', async () => {
    const result = await project(
      { 'Cargo.toml': files['Cargo.toml'], 'src/lib.rs': '\nfn f() { absent(); }' },
      env,
    ).run('cargo test');
    expect(listed(result)).toEqual(['failed src/lib.rs:2']);
    expect(messageOf(result, 'src/lib.rs')).toContain('cannot find function `absent`');
  });
});
