import {
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import type { FileChange } from './change.ts';
import type { Check } from './check.ts';

/** Files to lay over a checkout. One without content is taken away. */
export type Overlay = Map<string, string | Buffer | undefined>;

let lastStamp = 0;

/** What puts these files back as the base has them. */
export async function fromBase({ context, request, change }: Check, files: FileChange[]): Promise<Overlay> {
  const read = async ({ basePath, binary }: FileChange): Promise<string | Buffer | undefined> => {
    if (!binary) return change.before(basePath);
    // A call a file, but few changes alter many binary files.
    const options = { input: `${request.base}:${basePath}\0`, encoding: 'latin1' } as const;
    const answer = await context.workspace.repository.git(['cat-file', '--batch', '-z'], options);
    return Buffer.from(answer.slice(answer.indexOf('\n') + 1), 'latin1');
  };
  const overlay: Overlay = new Map(files.map(({ path }) => [path, undefined]));
  const old = files.filter(({ status }) => status !== 'added');
  await Promise.all(old.filter(({ binary }) => !binary).map(read));
  for (const file of old) overlay.set(file.basePath, await read(file));
  return overlay;
}

/** Runs `work` with other files in place, and then puts back what was there. */
export async function withOverlay<T>(root: string, overlay: Overlay, work: () => Promise<T>): Promise<T> {
  const originals = [...overlay.keys()]
    .filter((path) => isOurs(root, path))
    .map((path) => ({ path, ...original(join(root, path)) }));
  const lay = (contentOf: (file: (typeof originals)[number]) => string | Buffer | undefined): void => {
    // Python and Cargo reuse compiled code by a file's time, in whole seconds.
    lastStamp = Math.max(lastStamp + 1, Math.ceil(Date.now() / 1000));
    for (const file of originals) if (isOurs(root, file.path)) put(join(root, file.path), contentOf(file), file.mode);
  };
  lay(({ path }) => overlay.get(path));
  try {
    return await work();
  } finally {
    lay(({ content }) => content);
  }
}

function original(file: string): { content?: Buffer; mode: number } {
  return existsSync(file) ? { content: readFileSync(file), mode: lstatSync(file).mode } : { mode: 0o755 };
}

function put(file: string, content: string | Buffer | undefined, mode: number): void {
  rmSync(file, { force: true });
  if (content === undefined) return;
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content, { mode, flag: 'wx' });
  utimesSync(file, lastStamp, lastStamp);
}

/** We write outside the sandbox, where the commit's code has run, so no link may lead the way. */
function isOurs(root: string, path: string): boolean {
  let place = realpathSync(root);
  const parts = path.split('/');
  for (const [index, part] of parts.entries()) {
    place = join(place, part);
    const stats = lstatSync(place, { throwIfNoEntry: false });
    if (!stats) return !parts.includes('..');
    if (part === '..' || !(index === parts.length - 1 ? stats.isFile() : stats.isDirectory())) return false;
  }
  return true;
}
