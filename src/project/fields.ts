import * as z from 'zod';
import { MODES } from '../model/item.ts';

/** The kinds of value that the user's YAML files share, as people spell them. */
export const text = z.preprocess((value) => (typeof value === 'boolean' ? String(value) : value), z.string().trim());

export const flag = z.preprocess(
  (value) => (typeof value === 'boolean' ? String(value) : value),
  z.stringbool({ error: 'must be true or false' }),
);

export function number(wanted: string, accepts: (value: number) => boolean): z.ZodType<number> {
  const error = `must be ${wanted}`;
  return z.preprocess(
    (value) => (typeof value === 'string' && value.trim() ? Number(value) : value),
    z.number({ error }).refine(accepts, { error }),
  );
}

export const counting = number('a whole number of 1 or more', (value) => Number.isInteger(value) && value >= 1);
export const positive = number('a number above 0', (value) => value > 0);

/** A list, of which a single value needs no brackets. */
export function listOf<Entry extends z.ZodType>(entry: Entry): z.ZodType<z.output<Entry>[]> {
  return z.preprocess((value) => (value === undefined || Array.isArray(value) ? value : [value]), z.array(entry));
}

/** Names in a list or between commas. */
export const names = listOf(text).transform((entries) =>
  entries.flatMap((entry) => entry.split(',').map((name) => name.trim())).filter(Boolean),
);

/** Task ids. People write "none", put a remark after an id, or give an entry with an `id`. */
export const references = listOf(z.preprocess(referenceIn, text)).transform((entries) =>
  entries
    .flatMap((entry) => entry.replace(/\(.*\)|\s[-–—]\s.*|:\s.*/g, '').split(/[,\s]+/))
    .filter((id) => !/^(none|n\/a|and|-|)$/i.test(id)),
);

function referenceIn(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  const entry = value as Record<string, unknown>;
  return entry.id ?? entry.task_id ?? entry.task ?? Object.keys(entry)[0];
}

/** The `autobuild` block of a task or a feature. */
export const autobuildBlock = z.object({
  enabled: flag.optional(),
  mode: z
    .string()
    .toLowerCase()
    .pipe(z.enum(MODES, { error: `must be one of ${MODES.join(', ')}` }))
    .optional(),
  max_turns: counting.optional(),
  sdk_timeout: number('a number of seconds from 60 to 3600', (value) => value >= 60 && value <= 3600).optional(),
  skip_arch_review: flag.optional(),
  enable_pre_loop: flag.optional(),
  base_branch: text.optional(),
});

/** Without the keys that have no value, so that spreading it over a default keeps the default. */
export function defined<Values extends object>(values: Values): Values {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined)) as Values;
}
