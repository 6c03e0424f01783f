import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { BlobRef, Blobs } from '../model/blobs.ts';

export function blobRef(content: string): BlobRef {
  return createHash('sha256').update(content).digest('hex');
}

export function openBlobs(runFolder: string): Blobs {
  const folder = join(runFolder, 'blobs');
  return {
    async put(content) {
      const ref = blobRef(content);
      const file = join(folder, ref);
      if (existsSync(file)) return ref;
      mkdirSync(folder, { recursive: true });
      writeFileSync(`${file}.part`, content);
      renameSync(`${file}.part`, file);
      return ref;
    },
    get: async (ref) => readFileSync(join(folder, ref), 'utf8'),
  };
}
