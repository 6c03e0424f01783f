import type { TestResult } from '../../model/evidence.ts';
import type { Checkout } from '../../workspace/checkout.ts';

export interface ReportedTest extends TestResult {
  /** Only for a Gherkin scenario. `unwritten` lists its undefined and pending steps, which also make it `failed`. */
  scenario?: { tags: string[]; unwritten: string[] };
}

/** A test, or with an empty name a file, that had begun and not ended. */
export type Unfinished = Pick<TestResult, 'file' | 'name'>;

/** A result as a runner gives it: its paths may be absolute, and its message is not yet tidied. */
export interface RawTest extends ReportedTest {
  stack?: string;
}

/** What one process of one runner reported. */
export interface Report {
  runner: string;
  tests: RawTest[];
  complete: boolean;
  unfinished: Unfinished[];
  /** Whether it kept to the files that were asked for. */
  filtered: boolean;
}

/** One run of a test command, as the hooks inside it and the readers of their reports see it. */
export interface Probe {
  checkout: Checkout;
  command: string;
  /** Holds the request for the hooks, and all that they write. */
  folder: string;
}

/** How to get into a runner's process without touching the command. */
export interface Hook {
  /** Put in front of what these variables hold. The hook takes it out again before any test runs. */
  prefixes?: Record<string, string>;
  /** Shell lines by program. They run in place of that program, which they find on PATH as usual. */
  shims?: Record<string, string>;
}

export interface Runner {
  name: string;
  /** The command that runs one file, for a person or a player. */
  oneFile?: string;
  /** Runners of one language share one function. It gives nothing when the project has no use for it. */
  hook(probe: Probe): Hook | undefined;
  /** Reads one `<name>.<id>.report` file that the hook wrote. */
  read(text: string, probe: Probe): Omit<Report, 'runner'>;
}
