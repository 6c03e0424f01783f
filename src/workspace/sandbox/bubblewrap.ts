import { inspect } from '../files.ts';
import type { Layout, Rule } from './rules.ts';

// No --new-session: `startProcess` has already left the terminal, and a sandbox outside its process group would
// outlive a kill that came before --die-with-parent took hold.
const ISOLATION = [
  '--die-with-parent',
  '--unshare-pid',
  '--unshare-ipc',
  // Otherwise root could undo the mounts.
  ...['--cap-drop', 'ALL'],
  ...['--ro-bind', '/', '/'],
  ...['--dev', '/dev'],
  ...['--proc', '/proc'],
];

/** `program` is a full path, because a checkout's PATH begins with a folder that an agent can write to. */
export function bubblewrap(program: string, layout: Layout, argv: string[]): string[] {
  const hiddenFolders = layout.rules.filter(({ path, access }) => access === 'hidden' && isFolder(path));
  return [
    program,
    ...ISOLATION,
    ...layout.rules.flatMap(mount),
    ...layout.links.flatMap(({ path, target }) => ['--symlink', target, path]),
    ...layout.replaced.flatMap(({ path, by }) => ['--ro-bind', by, path]),
    // Last, once the mount points inside them exist. A write there then fails, where it would seem to succeed.
    ...hiddenFolders.flatMap(({ path }) => ['--remount-ro', path]),
    '--',
    ...argv,
  ];
}

function mount({ path, access }: Rule): string[] {
  if (access === 'read') return ['--ro-bind-try', path, path];
  if (access === 'write') return ['--bind', path, path];
  return isFolder(path) ? ['--tmpfs', path] : ['--dev-bind', '/dev/null', path];
}

function isFolder(path: string): boolean {
  return inspect(path)?.isDirectory() ?? false;
}
