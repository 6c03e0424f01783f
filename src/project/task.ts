import * as z from 'zod';
import { Fault } from '../model/fault.ts';
import type { Criterion, Mode } from '../model/item.ts';
import { oneLine } from '../model/text.ts';
import { findCriteria } from './criteria.ts';
import { numberCriteria } from './criterion-ids.ts';
import { autobuildBlock, defined, listOf, names, references, text } from './fields.ts';
import { splitFrontmatter } from './frontmatter.ts';
import { ID_RULE, idInFileName, isSafeId, shortId, stemOf } from './ids.ts';
import { parseBlocks, textOf } from './markdown.ts';
import { normalised, pathFromRoot, readTextFile } from './text-file.ts';
import { validated } from './yaml-source.ts';

export interface TaskOptions {
  mode?: Mode;
  maxTurns?: number;
  sdkTimeout?: number;
  skipArchReview?: boolean;
  enablePreLoop?: boolean;
  baseBranch?: string;
}

export interface Task {
  id: string;
  title: string;
  /** Relative to the repository's root, or absolute when it lies outside. A sentence has none. */
  file?: string;
  /** The Markdown after the frontmatter. */
  description: string;
  taskType?: string;
  /** Never empty: a task that lists none is judged against its description. */
  criteria: Criterion[];
  tags: string[];
  dependencies: string[];
  status?: string;
  /** A person does it. */
  manual: boolean;
  /** No fixes inside a turn. */
  direct: boolean;
  /** Only the keys that the file sets. */
  options: TaskOptions;
  /** What the person should be told about how it was found and read. */
  notices: string[];
}

const LONGEST_CRITERION = 2000;

export const idField = text.refine(isSafeId, { error: ID_RULE });

/** `- Returns: 200` is a mapping to YAML, and a sentence to its author. */
const criterionField = z.preprocess((value) => {
  if (typeof value !== 'object' || value === null) return value;
  const { id, text, description, criterion } = value as Record<string, unknown>;
  const words = text ?? description ?? criterion;
  if (words !== undefined) return id ? `${id}: ${words}` : words;
  return Object.entries(value)
    .map(([key, rest]) => `${key}: ${typeof rest === 'object' ? JSON.stringify(rest) : (rest ?? '')}`)
    .join('; ');
}, text);

const frontmatter = z.object({
  id: idField.optional(),
  task_id: idField.optional(),
  title: text.optional(),
  description: text.optional().catch(undefined),
  status: text.optional().catch(undefined),
  task_type: text.optional(),
  implementation_mode: text.optional(),
  tags: names.catch([]),
  domain_tags: names.catch([]),
  dependencies: references.default([]),
  depends_on: references.default([]),
  acceptance_criteria: listOf(criterionField).default([]),
  autobuild: autobuildBlock.default({}),
});

/** `knownId` is the id under which a file that declares none was found. */
export function readTask(root: string, file: string, knownId?: string): Task {
  const path = pathFromRoot(root, file);
  return parseTask(readTextFile(file, path), path, knownId);
}

export function parseTask(source: string, path: string, knownId?: string): Task {
  const { yaml, body } = splitFrontmatter(source, path);
  const fields = validated(yaml, frontmatter);
  const description = [fields.description, body.trim()].filter(Boolean).join('\n\n');
  if (!description && !fields.title && fields.acceptance_criteria.length === 0) {
    throw new Fault('invalid', `${path}:1: the task is empty. Say what to build, and how to tell that it is done.`);
  }
  const id = fields.id ?? fields.task_id ?? knownId ?? idInFileName(path) ?? shortId(path);
  const taskType = fields.task_type?.toLowerCase() || undefined;
  const work = modeOfWork(fields.implementation_mode, taskType);
  return defined({
    ...understand(id, fields.title, description, fields.acceptance_criteria, stemOf(path)),
    file: path,
    taskType,
    tags: [...new Set([...fields.tags, ...fields.domain_tags])],
    dependencies: [...new Set([...fields.dependencies, ...fields.depends_on])],
    status: fields.status,
    manual: work.manual || fields.autobuild.enabled === false,
    direct: work.direct,
    options: optionsOf(fields.autobuild),
  });
}

/** A task with no file, such as a sentence or an issue in a tracker. */
export function taskFromText({
  id,
  title,
  body,
  tags = [],
}: {
  id: string;
  title: string;
  body: string;
  tags?: string[];
}): Task {
  if (!isSafeId(id)) throw new Fault('invalid', `The id "${id}" ${ID_RULE}.`);
  const understood = understand(id, title, normalised(body).trim(), [], id);
  return { ...understood, tags, dependencies: [], manual: false, direct: false, options: {} };
}

/** What `implementation_mode` and `task_type` say about who does the work, and how. */
export function modeOfWork(mode = '', taskType = ''): { manual: boolean; direct: boolean } {
  const manual = /^(manual|human|operat|cross-repo)/i.test(mode) || /^operator[_-]handoff$/.test(taskType);
  return { manual, direct: mode.toLowerCase() === 'direct' };
}

export function optionsOf(block: z.output<typeof autobuildBlock>): TaskOptions {
  return defined({
    mode: block.mode,
    maxTurns: block.max_turns,
    sdkTimeout: block.sdk_timeout,
    skipArchReview: block.skip_arch_review,
    enablePreLoop: block.enable_pre_loop,
    baseBranch: block.base_branch,
  });
}

function understand(
  id: string,
  given: string | undefined,
  body: string,
  listed: string[],
  fallbackTitle: string,
): Pick<Task, 'id' | 'title' | 'description' | 'criteria' | 'notices'> {
  const blocks = parseBlocks(body);
  const heading = blocks.find((block, index) => block.type === 'heading' && (block.depth === 1 || index === 0));
  const title = oneLine(given || (heading ? withoutLabel(textOf(heading), id) : '') || fallbackTitle);
  const description = body || title;
  const inBody = numberCriteria(findCriteria(blocks));
  const criteria = inBody.length > 0 ? inBody : numberCriteria(listed);
  if (criteria.length > 0) return { id, title, description, criteria, notices: [] };
  const whole =
    description.length <= LONGEST_CRITERION ? description : `All that the description asks is done: ${title}`;
  return { id, title, description, criteria: [{ id: 'AC-1', text: whole }], notices: [] };
}

function withoutLabel(heading: string, id: string): string {
  const rest = heading.startsWith(id) ? heading.slice(id.length) : heading.replace(/^Task(?=:)/i, '');
  return rest === heading ? heading : rest.replace(/^\s*[:–—-]\s*/, '');
}
