import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { isInside } from '../folders.ts';

/** What a sandboxed process finds at a path and below it, unless a rule for a deeper path says otherwise. */
export type Access = 'empty' | 'hidden' | 'read' | 'write';

export interface Rule {
  path: string;
  access: Access;
}

/** Everything else on the machine can be read and not written. */
export interface Policy {
  /** Start empty, and what is written there is thrown away. */
  empty: string[];
  /** Hidden, except for what `needed` names inside them. */
  hidden: string[];
  /** Hidden, except for what is granted. */
  secret: string[];
  /** What the command seems to need. It opens nothing that is secret, and never a whole hidden folder. */
  needed: string[];
  readable: string[];
  writable: string[];
  /** Files that show another file's content, read-only. */
  replaced: { path: string; by: string }[];
}

export interface Layout {
  /** Outer paths first. Each changes what the rules before it allow. */
  rules: Rule[];
  /** Links that lead to something visible and would themselves be hidden. */
  links: { path: string; target: string }[];
  replaced: Policy['replaced'];
}

export function layOut(policy: Policy): Layout {
  const secret = existing(policy.secret);
  const needed = existing(policy.needed).filter((path) => !secret.some((folder) => isInside(path, folder)));
  // For one and the same path, the later of these wins.
  const wishes: [string[], Access][] = [
    [needed, 'read'],
    [existing(policy.empty), 'empty'],
    [[...existing(policy.hidden), ...secret], 'hidden'],
    [existing(policy.readable), 'read'],
    [existing(policy.writable), 'write'],
  ];
  const wished = new Map(wishes.flatMap(([paths, access]) => paths.map((path) => [path, access] as const)));
  const granted = new Set(existing(policy.readable));

  const rules: Rule[] = [];
  for (const [path, access] of [...wished].sort(([a], [b]) => a.length - b.length)) {
    const inherited = accessAt(rules, path);
    const isIdle = access === inherited || (access === 'read' && inherited === 'write' && !granted.has(path));
    if (!isIdle) rules.push({ path, access });
  }
  return {
    rules,
    links: linksFor([...policy.needed, ...policy.readable, ...policy.writable], rules),
    replaced: policy.replaced,
  };
}

function accessAt(rules: Rule[], path: string): Access {
  return rules.findLast((rule) => isInside(path, rule.path))?.access ?? 'read';
}

function linksFor(paths: string[], rules: Rule[]): Layout['links'] {
  const isVisible = (path: string): boolean => ['read', 'write'].includes(accessAt(rules, path));
  const links: Layout['links'] = [];
  for (const path of [...new Set(paths.map((named) => resolve(named)))].sort()) {
    const [target] = isVisible(path) ? [] : existing([path]);
    const isReached = links.some((link) => isInside(path, link.path));
    if (target && target !== path && isVisible(target) && !isReached) links.push({ path, target });
  }
  return links;
}

/** The real path of each one that exists. */
function existing(paths: string[]): string[] {
  return [...new Set(paths)].flatMap((path) => {
    try {
      return existsSync(path) ? [realpathSync.native(path)] : [];
    } catch {
      return [];
    }
  });
}
