import { homedir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod';
import { messageOf } from '../model/fault.ts';
import { names, text } from './fields.ts';
import { splitFrontmatter } from './frontmatter.ts';
import { stemOf } from './ids.ts';
import type { Manifest } from './manifest.ts';
import { stackOf, wordsOf } from './stack.ts';
import type { Note, Subject } from './subject.ts';
import { confined, namesIn, readTextFile, realPath } from './text-file.ts';
import { validated } from './yaml-source.ts';

export const AGENTS_FOLDER = '.claude/agents';

type Seat = 'player' | 'coach';
export type Specialists = Partial<Record<Seat, { name: string; text: string }>>;

interface Profile {
  name: string;
  body: string;
  stack: string[];
  keywords: string[];
  phases: string[];
}

interface Fit {
  profile: Profile;
  /** The keywords that the task has, and how much they weigh. */
  keywords: string[];
  weight: number;
  /** The part of its stack that the project has. */
  shared: string[];
}

const LONGEST_TEXT = 6000;
const PHASES: Record<Seat, string[]> = { player: ['implementation', 'testing'], coach: ['review'] };
const ANY_STACK = /^(cross-stack|any|all|general|generic)$/;
const GENERAL_NAME = /general|generic|default|^(code-)?reviewer$|^(developer|implementer|coder)$/;

const lowerCaseNames = names.transform((entries) => entries.map((entry) => entry.toLowerCase())).catch([]);
const metadata = z.object({
  name: text.optional().catch(undefined),
  stack: lowerCaseNames,
  keywords: lowerCaseNames,
  phase: lowerCaseNames,
});

/** The user's agent description that best fits each role. Only its text is used, never its tools or model. */
export function specialistsFor(root: string, manifest: Manifest | undefined, task: Subject, log: Note[]): Specialists {
  const profiles = readProfiles(root, log);
  const stack = stackOf(root, manifest, task);
  const specialists: Specialists = {};
  const prominence = prominenceIn(task);
  for (const seat of ['player', 'coach'] as const) {
    const fits = profiles
      .filter(({ phases }) => phases.some((phase) => PHASES[seat].includes(phase)))
      .flatMap((profile) => fitOf(profile, stack, prominence) ?? []);
    const best = bestOf(fits);
    if (best) specialists[seat] = { name: best.profile.name, text: bounded(best.profile.body) };
    const choice = best ? `${best.profile.name} (${reasonFor(best)})` : 'none fits, so it has the general guidance';
    log.push({ level: 'info', text: `Specialist for the ${seat}: ${choice}.` });
  }
  return specialists;
}

function readProfiles(root: string, log: Note[]): Profile[] {
  const homes = [root, join(homedir(), AGENTS_FOLDER), join(homedir(), '.agentecflow')].flatMap(
    (home) => realPath(home) ?? [],
  );
  const files = namesIn(join(root, AGENTS_FOLDER)).filter((name) => /(?<!-ext)\.md$/i.test(name));
  return files.flatMap((name) => {
    const path = `${AGENTS_FOLDER}/${name}`;
    try {
      const file = confined(join(root, path), homes);
      if (!file) throw new Error(`${path} is a link that leads outside the project.`);
      return parseProfile(readTextFile(file, path), path);
    } catch (error) {
      log.push({ level: 'warning', text: `Specialist skipped: ${messageOf(error)}` });
      return [];
    }
  });
}

function parseProfile(source: string, path: string): Profile[] {
  // Claude Code accepts a `description` that is not valid YAML, and we do not need it.
  const { yaml, body } = splitFrontmatter(
    source.replace(/^description:[ \t]+[^\s"'|>].*: .*/m, 'description: ""'),
    path,
  );
  const { name = stemOf(path), stack, keywords, phase } = validated(yaml, metadata);
  if (!body.trim() || stack.length + keywords.length + phase.length === 0) return [];
  const phases = phase.length > 0 ? phase : [/review/i.test(name) ? 'review' : 'implementation'];
  return [{ name, body: body.trim(), stack: stack.filter((entry) => !ANY_STACK.test(entry)), keywords, phases }];
}

/** How much a keyword says about the task: more in its tags or title than somewhere in its description. */
function prominenceIn(task: Subject): (keyword: string) => number {
  const spaced = (words: string): string =>
    ` ${wordsOf(words)
      .map((word) => word.replace(/(?<=\w{3})s$/, ''))
      .join(' ')} `;
  const [headline, description] = [spaced(`${task.tags.join(' ')} ${task.title}`), spaced(task.description)];
  return (keyword) => {
    if (headline.includes(spaced(keyword))) return 3;
    return description.includes(spaced(keyword)) ? 1 : 0;
  };
}

function fitOf(profile: Profile, stack: Set<string>, prominence: (keyword: string) => number): Fit | undefined {
  const shared = profile.stack.filter((entry) => stack.has(entry) || wordsOf(entry).every((word) => stack.has(word)));
  const keywords = profile.keywords.filter((keyword) => prominence(keyword) > 0);
  if (profile.stack.length > 0 && shared.length === 0 && stack.size > 0) return undefined;
  // Most tasks mention tests, which makes none of them a task about testing.
  const onlyTests = profile.phases.every((phase) => phase === 'testing');
  if (onlyTests && !keywords.some((keyword) => prominence(keyword) > 1)) return undefined;
  return { profile, keywords, shared, weight: keywords.reduce((sum, keyword) => sum + prominence(keyword), 0) };
}

/** By keywords, else by stack, else the general one. Among several that only share the stack, a pick would be chance. */
function bestOf(fits: Fit[]): Fit | undefined {
  const score = ({ weight, shared }: Fit): number => weight + 2 * shared.length;
  const [best, second] = fits.filter((fit) => score(fit) > 0).sort((a, b) => score(b) - score(a));
  if (best && (best.weight > 0 || !second || score(second) < score(best))) return best;
  return fits.find(
    ({ profile, weight }) => weight > 0 || profile.keywords.length === 0 || GENERAL_NAME.test(profile.name),
  );
}

function reasonFor({ shared, keywords }: Fit): string {
  const matches = new Set([...shared, ...keywords]);
  return matches.size > 0 ? `matches ${[...matches].join(', ')}` : 'the general one';
}

/** Cut between paragraphs, and never inside a code fence. */
function bounded(body: string): string {
  if (body.length <= LONGEST_TEXT) return body;
  const paragraphEnd = body.lastIndexOf('\n\n', LONGEST_TEXT);
  const start = body.slice(0, paragraphEnd > LONGEST_TEXT / 2 ? paragraphEnd : LONGEST_TEXT);
  const fences = [...start.matchAll(/^ *```/gm)];
  return (fences.length % 2 === 1 ? start.slice(0, fences.at(-1)?.index) : start).trimEnd();
}
