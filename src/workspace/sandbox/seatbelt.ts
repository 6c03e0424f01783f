import type { Access, Layout } from './rules.ts';

const VERDICTS: Record<Access, string[]> = {
  // Seatbelt cannot give a process a folder of its own at a shared path. TMPDIR names the private one.
  empty: ['deny file-write*'],
  hidden: ['deny file-read-data file-write* network-outbound'],
  read: ['allow file-read-data', 'deny file-write*'],
  write: ['allow file-read-data file-write* network-outbound'],
};

/** In a profile the last rule that matches decides, which is the order that a layout has. */
export function seatbelt(layout: Layout, argv: string[]): string[] {
  const rule = (verdict: string, path: string): string => `(${verdict} (subpath ${JSON.stringify(path)}))`;
  const profile = [
    '(version 1)',
    '(allow default)',
    '(deny file-write*)',
    rule('allow file-write*', '/dev'),
    ...layout.rules.flatMap(({ path, access }) => VERDICTS[access].map((verdict) => rule(verdict, path))),
    ...layout.replaced.map(({ path }) => rule('deny file-write*', path)),
  ];
  return ['/usr/bin/sandbox-exec', '-p', profile.join('\n'), ...argv];
}
