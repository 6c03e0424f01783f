import { appendFileSync, existsSync, mkdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { FIRST_COMMIT } from '../../model/build.ts';
import { Fault } from '../../model/fault.ts';
import { realPath } from '../../project/text-file.ts';
import { createRepository } from '../../workspace/create-repository.ts';
import { isInside } from '../../workspace/folders.ts';
import { initRepository, openUsersRepository, type Repository } from '../../workspace/repository.ts';

const IGNORED = `node_modules/
.venv/
__pycache__/
dist/
/build/
target/
coverage/
.data/
.env
.env.*
!.env.example
*.log
.DS_Store
`;

/** Undefined in a folder without git. */
export function repositoryAt(folder: string): Promise<Repository | undefined> {
  return openUsersRepository(folder).catch((error) => {
    if (error instanceof Fault && error.message.includes('is not in a git repository')) return undefined;
    throw error;
  });
}

export async function hasCommits(repository: Repository): Promise<boolean> {
  return (await repository.git(['rev-list', '--all', '--max-count=1'])) !== '';
}

/** Commits what is in the folder, apart from secrets and installed packages. */
export async function startRepository(folder: string): Promise<Repository> {
  if (isInside(realPath(homedir()) ?? homedir(), realpathSync(folder))) {
    throw new Fault(
      'invalid',
      `All of ${folder} would be committed, your home folder included. Make a folder for the app, and run this there.`,
    );
  }
  if (existsSync(join(folder, '.gitignore'))) {
    // The person's own file stays as it is.
    const info = join((await initRepository(folder)).gitDir, 'info');
    mkdirSync(info, { recursive: true });
    appendFileSync(join(info, 'exclude'), IGNORED);
  }
  return createRepository(folder, { message: `${FIRST_COMMIT}\n`, gitignore: IGNORED });
}
