import type { DiffFile } from 'diff2html/lib/types.js';
import type { BlobRef } from '../../model/blobs.ts';

export interface ChangedPath {
  path: string;
  oldPath?: string;
  status: 'added' | 'modified' | 'deleted' | 'renamed';
  binary: boolean;
  added: number;
  removed: number;
}

export interface ShownFile extends ChangedPath {
  /** Without secrets. Left out when it is binary, or there is no room for it. */
  patch?: DiffFile;
  /** Changed lines that no test ran. */
  uncovered: number[];
}

/** What a run's branch changes. */
export interface Change {
  /** All of them, the most telling first. */
  files: ShownFile[];
  /** Styles, markup and assets that no browser looked at as they are now. */
  unseen: string[];
  /** Why the change could not be read. */
  problem?: string;
}

/** What a run's page needs that its journal only names. */
export interface Material {
  change: Change;
  /** Those that fit, of the screenshots and of what failed gates printed. */
  blobs: Map<BlobRef, string>;
}

/** What the evidence on a page can point to. */
export interface Sources extends Pick<Material, 'blobs'> {
  /** Where a citation such as `src/price.js:12` is in the page, if it is. */
  locate(ref: string): string | undefined;
}
