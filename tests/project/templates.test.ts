import { spawnSync } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { findTemplate } from '../../src/project/templates.ts';
import { packageFile } from '../../src/workspace/folders.ts';
import { missing } from '../support/programs.ts';
import { temporaryFolder, writeFiles } from '../support/repository.ts';

const NAMES = { Entity: 'Invoice', Entities: 'Invoices', entity: 'invoice', entities: 'invoices' };

afterEach(() => vi.unstubAllEnvs());

/** Writes the templates with their placeholders filled in, and returns the paths. */
function render(root, ...templates) {
  vi.stubEnv('HOME', root);
  return templates.flatMap((template) => {
    const { files } = findTemplate(root, template);
    expect(files.length).toBeGreaterThan(4);
    return files.map(({ path, file }) => {
      const code = readFileSync(file, 'utf8').replace(/\{\{(\w+)\}\}/g, (whole, name) => NAMES[name] ?? whole);
      expect(code).not.toContain('{{');
      const target = join(template, path.replace(/\.template$/, ''));
      writeFiles(root, { [target]: code });
      return target;
    });
  });
}

function check(cwd, program, ...args) {
  const { status, stdout, stderr } = spawnSync(program, args, { cwd, encoding: 'utf8' });
  expect({ status, output: stdout + stderr }).toEqual({ status: 0, output: '' });
}

test('the TypeScript templates compile in strict mode against the real libraries', () => {
  const root = temporaryFolder();
  const files = render(root, 'node-typescript', 'react-typescript');
  const compilerOptions = {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    module: 'preserve',
    jsx: 'react-jsx',
    types: ['node'],
  };
  writeFiles(root, { 'tsconfig.json': JSON.stringify({ compilerOptions, files }) });
  symlinkSync(packageFile('node_modules'), join(root, 'node_modules'));
  check(root, join(root, 'node_modules/.bin/tsc'));
});

test.skipIf(missing('python3'))('the Python template compiles', () => {
  const root = temporaryFolder();
  check(root, 'python3', '-m', 'py_compile', ...render(root, 'fastapi-python'));
});
