import { join } from 'node:path';
import type { ProjectSettings } from '../model/settings.ts';
import { findCopiedFiles, namesDatabase, settingsIn } from './copied-files.ts';
import { cacheFolderOf } from './folders.ts';
import type { Repository } from './repository.ts';
import { Secrets } from './secrets.ts';

export interface WorkspaceOptions {
  runId: string;
  runBase?: string;
  /** Where the output of commands is saved. */
  logFolder?: string;
  onNotice?(text: string): void;
}

/** What the parts of one workspace share. */
export interface WorkspaceContext {
  repository: Repository;
  settings: ProjectSettings;
  runId: string;
  logFolder: string | undefined;
  cacheFolder: string;
  secrets: Secrets;
  /** The `copy` files, relative to the repository's root. */
  copied: string[];
  exclusiveTests: boolean;
  /** Tells the person, once for each text. */
  notice(text: string): void;
}

export function createContext(
  repository: Repository,
  settings: ProjectSettings,
  options: WorkspaceOptions,
): WorkspaceContext {
  const copied = findCopiedFiles(repository.root, settings.copy);
  const copiedSettings = copied.flatMap((path) => settingsIn(join(repository.root, path)));
  const secrets = new Secrets();
  secrets.learnEnvironment(process.env);
  for (const [name, value] of copiedSettings) secrets.learn(name, value);
  const told = new Set<string>();
  return {
    repository,
    settings,
    runId: options.runId,
    logFolder: options.logFolder,
    cacheFolder: cacheFolderOf(repository),
    secrets,
    copied,
    exclusiveTests: settings.exclusiveTests ?? (!settings.services && copiedSettings.some(namesDatabase)),
    notice(text) {
      if (!told.has(text)) options.onNotice?.(secrets.redact(text));
      told.add(text);
    },
  };
}
