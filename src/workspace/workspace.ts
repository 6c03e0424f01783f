import { mkdirSync, mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { ProjectSettings } from '../model/settings.ts';
import type { Checkout } from './checkout.ts';
import { cacheFolderOf, scratchRoot } from './folders.ts';
import { keepCommits } from './kept.ts';
import { runProcess, startProcess } from './process.ts';
import type { Repository } from './repository.ts';

export interface Workspace {
  repository: Repository;
  settings: ProjectSettings;
  cacheFolder: string;
  redact(text: string): string;
  keep(commit: string): Promise<void>;
  withCheckout<T>(
    commit: string,
    work: (checkout: Checkout) => Promise<T>,
    options?: { hiddenTests?: boolean; bare?: boolean },
  ): Promise<T>;
}

export function openWorkspace(
  repository: Repository,
  settings: ProjectSettings,
  options: { runId: string; logFolder?: string; onNotice?(text: string): void },
): Workspace {
  return {
    repository,
    settings,
    cacheFolder: cacheFolderOf(repository),
    redact: (text) => text,
    keep: (commit) => keepCommits(repository, options.runId, [commit]),
    async withCheckout(commit, work) {
      const slot = mkdtempSync(join(scratchRoot(), 'checkout-'));
      const [root, temp] = [join(slot, 'files'), join(slot, 'tmp')];
      const cwd = join(root, settings.folder);
      const env = { ...process.env, TMPDIR: temp };
      try {
        for (const folder of [cwd, temp]) mkdirSync(folder, { recursive: true });
        await repository.git(['read-tree', '--reset', '-u', commit], { workTree: root, index: join(slot, 'index') });
        const run: Checkout['run'] = (command, more) =>
          runProcess(['/bin/sh', '-c', command], { ...more, cwd, env: { ...env, ...more.env } });
        return await work({
          root,
          cwd,
          temp,
          env,
          run,
          start: (argv, more) => startProcess(argv, { ...more, cwd, env: { ...env, ...more.env } }),
          confine: (argv) => argv,
          setUp: async (command, signal) => (command ? run(command, { label: 'setup', signal }) : undefined),
          lease: async () => ({ id: 'lease', port: await (await import('get-port')).default(), dataDir: temp }),
          exclusively: (tests) => tests(),
        });
      } finally {
        await rm(slot, { recursive: true, force: true });
      }
    },
  };
}
