import { resolve } from 'node:path';
import { isMap, isSeq, type YAMLMap } from 'yaml';
import { Fault } from '../model/fault.ts';
import { LARGEST_FEATURE_FILE } from './feature-file.ts';
import { readTextFile, replaceFile } from './text-file.ts';
import { type Splice, setKey, spliced } from './yaml-edit.ts';
import { pairOf, parseYaml } from './yaml-source.ts';

type Values = Record<string, unknown>;

/** Keys to set, spelled as in the file. */
export interface FeatureChange {
  feature?: Values;
  execution?: Values;
  /** By task id. */
  tasks?: Record<string, Values>;
}

/** One parse of the file, and all that we have changed since. */
interface Draft {
  source: string;
  top: YAMLMap;
  entries: Map<unknown, YAMLMap>;
  splices: Map<string, Splice>;
  execution: Values;
  written: string;
}

/**
 * Sets keys in a feature file and keeps every other byte. Keep the writer for the whole run: it parses the file again
 * only when someone else has changed it. A file that is gone, or does not parse just now, is left alone, and
 * the change goes in with the next one.
 */
export function featureWriter(root: string, path: string): (change: FeatureChange) => void {
  const file = resolve(root, path);
  let draft: Draft | undefined;
  const waiting: FeatureChange[] = [];
  return (change) => {
    waiting.push(change);
    try {
      const current = readTextFile(file, path, LARGEST_FEATURE_FILE);
      if (current !== draft?.written) draft = openDraft(current, path);
      if (!draft) return;
      for (const next of waiting.splice(0)) record(draft, next);
      draft.written = spliced(draft.source, draft.splices.values());
      if (draft.written !== current) replaceFile(file, draft.written);
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
    }
  };
}

function openDraft(source: string, path: string): Draft | undefined {
  const top = parseYaml(source, path).document.contents;
  if (!isMap(top)) return undefined;
  const list = pairOf(top, 'tasks')?.value;
  const maps = isSeq(list) ? list.items.filter((item) => isMap(item)) : [];
  return {
    source,
    top,
    entries: new Map(maps.map((map) => [map.get('id'), map])),
    splices: new Map(),
    execution: {},
    written: source,
  };
}

function record(draft: Draft, { feature = {}, execution, tasks = {} }: FeatureChange): void {
  const set = (map: YAMLMap, values: Values): void => {
    for (const [key, value] of Object.entries(values)) {
      if (value !== undefined) draft.splices.set(`${map.range?.[0]} ${key}`, setKey(draft.source, map, key, value));
    }
  };
  set(draft.top, feature);
  for (const [id, values] of Object.entries(tasks)) {
    const entry = draft.entries.get(id);
    if (entry) set(entry, values);
  }
  if (!execution) return;
  const block = pairOf(draft.top, 'execution')?.value;
  if (isMap(block) && block.items.length > 0) set(block, execution);
  else set(draft.top, { execution: Object.assign(draft.execution, execution) });
}
