import { basename } from 'node:path';
import { digest } from '../workspace/folders.ts';

export const ID_RULE = 'must be up to 100 letters, digits, ".", "_" and "-", because it names a branch and a folder';

export function isSafeId(id: string): boolean {
  return (
    /^[\p{L}\p{N}][\p{L}\p{N}._-]{0,99}$/u.test(id) && Buffer.byteLength(id) <= 200 && !/\.\.|\.$|\.lock$/i.test(id)
  );
}

/** The same seed always gives the same id, so that the same command finds its earlier run. */
export function shortId(seed: string, prefix = 'TASK', digits = 6): string {
  return `${prefix}-${digest(seed).slice(0, digits).toUpperCase()}`;
}

export function stemOf(path: string): string {
  return basename(path).replace(/\.(md|markdown)$/i, '');
}

/** `TASK-REV-6d41` of `TASK-REV-6d41-review-the-cache.md`, and `TASK-7` of `TASK-7-FINAL-REPORT.md`. */
export function idInFileName(path: string): string | undefined {
  const parts = stemOf(path).split(/[_ ]/)[0]?.split('-') ?? [];
  const slug = parts.findIndex((part) => !/^([A-Z\d.]+|(?=.*\d)[\da-f]{4,8}|[A-Z\d]*\d{3}[a-z])$/.test(part));
  const capitals = slug < 0 ? parts : parts.slice(0, slug);
  const numbered = capitals.findLastIndex((part) => /\d|^.$/.test(part));
  const id = (numbered > 0 ? capitals.slice(0, numbered + 1) : capitals).join('-');
  return /^(TASK-|[A-Z]+-.*\d)/.test(id) && isSafeId(id) ? id : undefined;
}
