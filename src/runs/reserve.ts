import { randomBytes } from 'node:crypto';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const BYTES = 256 * 1024;

/** Room that is held while agents work, so that a reply and its cost can be journalled when the disk fills. */
export function openReserve(folder: string): { hold(): void; release(): void } {
  const file = join(folder, 'reserve');
  return {
    hold() {
      // Random, because a file system that compresses would hold no room for zeros.
      if (!existsSync(file)) writeFileSync(file, randomBytes(BYTES));
    },
    release: () => rmSync(file, { force: true }),
  };
}
