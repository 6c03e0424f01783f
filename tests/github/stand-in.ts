import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { startCli } from '../support/cli.ts';
import { git, temporaryFolder, writeFiles } from '../support/repository.ts';

const PROGRAM = fileURLToPath(new URL('gh.mjs', import.meta.url));

/** What GitHub would take for a person, an issue or a link. */
export const MENTION = /@\w|#\d|GH-\d|:\/\//i;

/** Gives a repository a bare `origin` that belongs to `acme`, and a `gh` that reaches nothing else. */
export function withGitHub(root: string, issues = {}) {
  const folder = temporaryFolder();
  const file = join(folder, 'state.json');
  const remotes = { acme: join(folder, 'acme/shop.git'), me: join(folder, 'me/shop.git') };
  for (const remote of Object.values(remotes)) git(root, 'clone', '-q', '--bare', '.', remote);
  git(root, 'remote', 'add', 'origin', remotes.acme);
  git(root, 'fetch', '-q');
  writeFiles(folder, {
    'bin/gh': `#!/bin/sh\nexec '${process.execPath}' '${PROGRAM}' "$@"\n`,
    'state.json': JSON.stringify({ owner: 'acme', remotes, issues, pulls: [] }),
  });
  const env = { PATH: `${folder}/bin:${process.env.PATH}`, GH_STATE: file };
  const read = () => JSON.parse(readFileSync(file, 'utf8'));
  return {
    remotes,
    run: (...args: string[]) => startCli(root, folder, [...args, '--json'], env).ended,
    pulls: () => read().pulls,
    change(edit) {
      const state = read();
      edit(state);
      writeFiles(folder, { 'state.json': JSON.stringify(state) });
    },
  };
}
