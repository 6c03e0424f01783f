import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../model/fault.ts';
import { readManifest } from './manifest.ts';
import { patternsFor } from './patterns.ts';
import { AGENTS_FOLDER, type Specialists, specialistsFor } from './specialists.ts';
import type { Note, Subject } from './subject.ts';

export interface Guidance {
  /** The whole section, with its heading. For the player alone. */
  patterns?: string;
  specialists: Specialists;
  log: Note[];
}

/** Guidance is a help and never a need: whatever goes wrong with it is a warning in the log. */
export async function guidanceFor(root: string, task: Subject): Promise<Guidance> {
  const log: Note[] = [];
  const optionally = <T>(work: () => T): T | undefined => {
    try {
      return work();
    } catch (error) {
      log.push({ level: 'warning', text: `${messageOf(error)} Going on without it.` });
      return undefined;
    }
  };
  const manifest = optionally(() => readManifest(root));
  const patterns = manifest && optionally(() => patternsFor(root, manifest, task, log));
  const hasAgents = existsSync(join(root, AGENTS_FOLDER));
  const specialists = hasAgents ? optionally(() => specialistsFor(root, manifest, task, log)) : undefined;
  return { ...(patterns && { patterns }), specialists: specialists ?? {}, log };
}
