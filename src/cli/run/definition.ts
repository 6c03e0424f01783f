import type { Blobs } from '../../model/blobs.ts';
import type { Notice } from '../../model/events.ts';
import type { Item } from '../../model/item.ts';
import type { RunKind } from '../../model/run.ts';
import type { Role, Settings } from '../../model/settings.ts';
import type { RunState } from '../../model/state.ts';
import type { SettingsFlags } from '../../project/settings.ts';
import type { Engine } from '../../runs/engine.ts';
import type { Run } from '../../runs/run.ts';
import type { Host } from '../../steps/context.ts';
import type { Repository } from '../../workspace/repository.ts';
import type { CommonFlags } from '../output.ts';

/** The flags of every command that makes a run. */
export interface RunFlags extends CommonFlags, SettingsFlags {
  resume?: boolean;
  fresh?: boolean;
  base?: string;
  yes?: boolean;
  cluster?: string;
}

/** What a command tells `launch` about its kind of run. */
export interface RunDefinition<Flags extends RunFlags> {
  id: string;
  kind: RunKind;
  title: string;
  /** The words after `autobuild` that name this run again. */
  command: string[];
  /** Where to start when there is no `--base`. */
  base?: string;
  /** Reads and validates. Nothing has been spent or journalled yet, and a `Fault` leaves an earlier run as it was. */
  prepare(invocation: Preparation<Flags>): Promise<PreparedRun>;
}

export interface Preparation<Flags> {
  repository: Repository;
  /** Those typed now, over those of the run that is being resumed. */
  flags: Flags;
  settings: Settings;
  blobs: Blobs;
  /** The run that is being resumed, with any notes that were left for it. */
  resumed?: RunState;
}

export interface PreparedRun {
  /** The items that come from files. A workflow announces those that it makes itself. */
  items: Item[];
  /** The roles whose agents this machine needs. With none, it needs no sandbox either. */
  roles: Role[];
  notices?: Pick<Notice, 'level' | 'text'>[];
  engine: Engine;
  /** Subscribes the views that write files, before the first event. */
  watch?(run: Run): void;
  /** Runs on a resume, after the person's changes have been taken up. */
  takeUp?(run: Run, host: Host): Promise<void>;
  /** Runs after the end is journalled and before the summary is printed. */
  finish?(run: Run, host: Host): Promise<void>;
  /** Takes the place of the summary and the result. */
  present?(run: Run): { text: string; json: object } | undefined;
}
