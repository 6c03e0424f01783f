import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Blobs } from '../../model/blobs.ts';
import type { Entry } from '../../model/events.ts';
import { messageOf } from '../../model/fault.ts';
import type { Run } from '../../runs/run.ts';
import { screenshotName } from '../../views/build-sprint-files.ts';
import { trailOf } from '../../views/build-trail.ts';

export const SPEC_FILE = 'spec.md';
const TELLING = /^(?:build\.|sprint\.|turn\.decided|item\.(?:started|ended)|run\.ended)/;

export interface Trail {
  watch(run: Run): void;
  /** Resolves once all is written. */
  finish(): Promise<void>;
}

/** Keeps the trail in the run's folder up to date. A file that cannot be written costs a warning, never the run. */
export function createTrail(blobs: Blobs): Trail {
  const written = new Map<string, string>();
  let queue = Promise.resolve();

  async function update({ folder, state }: Run, event: Entry): Promise<void> {
    if (event.type === 'build.planned') save(join(folder, SPEC_FILE), await blobs.get(event.plan.document));
    if (event.type === 'sprint.evaluated') {
      for (const { width, image } of event.evaluation.trial.look?.screenshots ?? []) {
        save(
          join(folder, screenshotName(event.item, event.turn, width)),
          Buffer.from(await blobs.get(image), 'base64'),
        );
      }
    }
    for (const [name, content] of Object.entries(trailOf(state))) {
      if (content === undefined || written.get(name) === content) continue;
      save(join(folder, name), content);
      written.set(name, content);
    }
  }

  return {
    watch(run) {
      run.subscribe((event) => {
        if (!TELLING.test(event.type)) return;
        queue = queue
          .then(() => update(run, event))
          .catch((error) =>
            run.emit({ type: 'notice', level: 'warning', text: `The trail is behind: ${messageOf(error)}` }),
          );
      });
    },
    finish: () => queue,
  };
}

/** A resume reads the spec back, so no kill may leave half of a file. */
export function save(file: string, content: string | Buffer): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(`${file}.part`, content);
  renameSync(`${file}.part`, file);
}
