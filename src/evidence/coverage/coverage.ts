export interface FileCoverage {
  /** Each executable line, and whether it ran. */
  lines: Map<number, boolean>;
  branches: { line: number; taken: boolean }[];
}

/** By path from the repository's root. A file that no runner could measure is absent. */
export type Coverage = Map<string, FileCoverage>;
