import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { Fault } from '../model/fault.ts';
import { normalised, readTextFile } from './text-file.ts';

export const MANIFEST_FILE = '.guardkit/manifest.json';

/** Names no template on purpose, so there is nothing to warn of. */
export const NO_TEMPLATE = 'none';

export interface Manifest {
  path: string;
  template?: string;
  /** Its language and frameworks. */
  stack: string[];
}

const name = z.string().trim().min(1).optional().catch(undefined);
const manifestFile = z.object({
  template: name,
  name,
  language: name,
  frameworks: z.array(z.union([z.string(), z.object({ name: z.string() }).transform((entry) => entry.name)])).catch([]),
});

/** The first manifest that names a template, else the first there is. */
export function readManifest(root: string): Manifest | undefined {
  let first: Manifest | undefined;
  for (const path of [MANIFEST_FILE, '.claude/manifest.json']) {
    if (!existsSync(join(root, path))) continue;
    const fields = parseManifest(readTextFile(join(root, path), path), path);
    // GuardKit copies a template's own manifest into `.claude`, so there `name` is the template's and not the project's.
    const template = fields.template ?? (path === MANIFEST_FILE ? undefined : fields.name);
    const manifest = { path, template, stack: [fields.language ?? '', ...fields.frameworks] };
    if (template) return manifest;
    first ??= manifest;
  }
  return first;
}

function parseManifest(text: string, path: string): z.output<typeof manifestFile> {
  try {
    return manifestFile.parse(JSON.parse(normalised(text)));
  } catch {
    // The parser's own message quotes the file, which may be a link to anything.
    throw new Fault('invalid', `${path} is not a JSON object such as { "template": "fastapi-python" }.`);
  }
}
