import { join } from 'node:path';
import { isManifest } from './commands.ts';
import { namesIn } from './files.ts';
import { foldersUpFrom } from './folders.ts';
import type { Repository } from './repository.ts';

/**
 * Where agents and commands run: the package that the command was started in. Started in `src/`, a test command would
 * find none of the project's tests.
 */
export function packageFolder({ root, folder }: Pick<Repository, 'root' | 'folder'>): string {
  const isPackage = (path: string): boolean => namesIn(join(root, path)).some(isManifest);
  const holdsPackages = (): boolean => namesIn(join(root, folder)).some((name) => isPackage(join(folder, name)));
  return folder && (foldersUpFrom(folder).find(isPackage) ?? (holdsPackages() ? folder : ''));
}
