import { basename, join, resolve } from 'node:path';
import * as z from 'zod';
import { Fault } from '../model/fault.ts';
import { autobuildBlock, counting, listOf, number, references, text } from './fields.ts';
import { didYouMean } from './nearest.ts';
import { idField } from './task.ts';
import { isFile, MEGABYTE, namesIn, normalised, pathFromRoot, readTextFile } from './text-file.ts';
import { keyLine, parseYaml, validated, type YamlSource } from './yaml-source.ts';

export const FEATURES_FOLDER = '.guardkit/features';
export const MOST_TASKS = 2000;
export const LARGEST_FEATURE_FILE = 20 * MEGABYTE;

const YAML_NAME = /\.ya?ml$/i;
const note = text.optional().catch(undefined);
const estimate = number('a number', (value) => value >= 0)
  .optional()
  .catch(undefined);
const waveNumber = number('a wave number', (value) => Number.isInteger(value) && value >= 1 && value <= MOST_TASKS);

const entry = z.preprocess(
  (value) => (typeof value === 'string' ? { id: value } : value),
  z.object({
    id: idField,
    name: note,
    file_path: note,
    status: note,
    task_type: note,
    implementation_mode: note,
    complexity: estimate,
    estimated_minutes: estimate,
    wave: waveNumber.optional().catch(undefined),
    dependencies: references.optional(),
    depends_on: references.optional(),
  }),
);

/** A list of ids, or a mapping that has one under `tasks`. */
const group = z.preprocess((value) => (value instanceof Object && 'tasks' in value ? value.tasks : value), references);

const smokeGate = z.object({
  after_wave: z
    .union([z.literal('all'), listOf(waveNumber)], { error: 'must be a wave number, a list of them, or "all"' })
    .default('all'),
  command: text.refine(Boolean, { error: 'must not be empty' }),
  expected_exit: number('an exit code', Number.isInteger).default(0),
  timeout: number('a number of seconds above 0', (value) => value > 0).optional(),
});

const featureFile = z.object({
  id: idField.optional(),
  name: note,
  description: note,
  status: note,
  tasks: z.array(entry).min(1, { error: 'must list at least one task' }),
  orchestration: z
    .object({ parallel_groups: z.array(group).optional(), recommended_parallel: counting.optional() })
    .default({}),
  smoke_gates: listOf(smokeGate).default([]),
  autobuild: autobuildBlock.default({}),
});

export type FeatureEntry = z.output<typeof entry>;

export interface FeatureFile {
  id: string;
  path: string;
  fields: z.output<typeof featureFile>;
  where: YamlSource['where'];
}

/** The file that an id or a YAML file's path stands for, with its shape checked. */
export function readFeatureFile(root: string, cwd: string, argument: string): FeatureFile {
  const byPath = YAML_NAME.test(argument);
  const file = byPath ? [cwd, root].map((folder) => resolve(folder, argument)).find(isFile) : findById(root, argument);
  if (!file) {
    const known = namesIn(join(root, FEATURES_FOLDER)).map((name) => name.replace(YAML_NAME, ''));
    throw new Fault('missing', `Feature ${argument} not found in ${FEATURES_FOLDER}/.${didYouMean(argument, known)}`);
  }
  const path = pathFromRoot(root, file);
  const source = normalised(readTextFile(file, path, LARGEST_FEATURE_FILE));
  // Counted before parsing as well, which would take long.
  refuseTooMany(path, source.match(/^[ \t]*(?:-[ \t{]*)?"?id"?:/gm)?.length ?? 0, 2 * MOST_TASKS);
  const yaml = parseYaml(source, path);
  const fields = validated(yaml, featureFile);
  refuseTooMany(path, fields.tasks.length, MOST_TASKS);

  const id = byPath ? (fields.id ?? basename(file).replace(YAML_NAME, '')) : argument;
  const unsafe = idField.safeParse(id).error?.issues[0];
  if (unsafe) throw new Fault('invalid', `${path}: the id "${id}" ${unsafe.message}`);
  return { id, path, fields, where: yaml.where };
}

function findById(root: string, id: string): string | undefined {
  const folder = join(root, FEATURES_FOLDER);
  const names = namesIn(folder).filter((name) => YAML_NAME.test(name));
  const name =
    names.find((name) => name.replace(YAML_NAME, '') === id) ?? names.find((name) => idIn(join(folder, name)) === id);
  return name && join(folder, name);
}

function idIn(file: string): string | undefined {
  try {
    return keyLine('(?:feature_)?id').exec(normalised(readTextFile(file, file, LARGEST_FEATURE_FILE)))?.[1];
  } catch {
    // Another feature's bad file is no reason to fail this search.
    return undefined;
  }
}

function refuseTooMany(path: string, tasks: number, limit: number): void {
  if (tasks <= limit) return;
  throw new Fault(
    'invalid',
    `${path}: more than ${MOST_TASKS.toLocaleString('en')} tasks. Split it into several features.`,
  );
}
