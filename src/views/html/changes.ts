import { html as renderDiff } from 'diff2html';
import type { DiffFile } from 'diff2html/lib/types.js';
import { headOf, type RunState } from '../../model/state.ts';
import { count } from '../../model/text.ts';
import { keptItems } from '../concerns.ts';
import { type Content, command, type Html, html, leftOut, note, rendered, type Section } from './markup.ts';
import type { Change, ShownFile, Sources } from './material.ts';
import { badge } from './outcome.ts';

const MAX_FILES = 300;
/** Files stand open until the page has this many lines of diff. */
const OPEN_LINES = 400;
/** Bounds the work of finding the changed words in one file. */
const HIGHLIGHT_BUDGET = 300_000;

/** In place of the renderer's own, so that a line can be marked and linked to, and takes few bytes. */
const TEMPLATES = {
  'generic-wrapper': '{{{content}}}',
  'line-by-line-file-diff': '<table class="diff"><tbody>{{{diffs}}}</tbody></table>',
  'generic-block-header': '<tr class="hunk"><td colspan="3">{{{blockHeader}}}',
  'generic-line': [
    '<tr class="{{type}}{{#file.missed}} uncovered{{/file.missed}}"',
    '{{#line.newNumber}} id="file-{{file.index}}-{{line.newNumber}}"{{/line.newNumber}}>',
    '<td>{{line.oldNumber}}<td>{{line.newNumber}}',
    '<td><i>{{{prefix}}}</i>{{#file.missed}}<em>untested</em>{{/file.missed}}{{{content}}}',
  ].join(''),
};

export function locatorOf({ files }: Change): Sources['locate'] {
  const positions = new Map(files.slice(0, MAX_FILES).map(({ path }, index) => [path, index]));
  return (ref) => {
    const [, path = ref, line] = /^(.*):(\d+)(?:-\d+)?$/.exec(ref) ?? [];
    const index = positions.get(path);
    if (index === undefined) return undefined;
    const blocks = files[index]?.patch?.blocks ?? [];
    const shown = blocks.some(({ lines }) => lines.some(({ newNumber }) => newNumber === Number(line)));
    return shown ? `#file-${index}-${line}` : `#file-${index}`;
  };
}

export function lineCounts(added: number, removed: number): Html {
  return html`<span class="added">+${added.toLocaleString('en-US')}</span> <span class="removed">−${removed.toLocaleString('en-US')}</span>`;
}

export function changesSection(state: RunState, { files, problem }: Change): Section {
  let room = OPEN_LINES;
  const shown = files.slice(0, MAX_FILES).map((file, index) => {
    room -= file.patch ? file.added + file.removed : 0;
    return fileView(file, index, room >= 0 || index === 0);
  });
  const partial = files.length > MAX_FILES || files.some(({ patch, binary }) => !patch && !binary);
  const whole = html`<p class="note">Not all of it fits here. For the rest:</p>${command(`git diff ${state.base.slice(0, 10)} ${headOf(state).slice(0, 10)}`)}`;
  return {
    id: 'changes',
    title: 'Changes',
    aside: files.length > 0 && coverageRemark(state, files),
    body:
      files.length === 0
        ? state.kind !== 'plan' && note(problem ?? 'The branch holds no change.')
        : html`<div class="card rows">${shown}</div>${leftOut(files.length - MAX_FILES)}${partial && whole}`,
  };
}

function coverageRemark(state: RunState, files: ShownFile[]): string {
  const missed = files.reduce((sum, { uncovered }) => sum + uncovered.length, 0);
  if (missed > 0) return `No test runs ${count(missed, 'changed line')}`;
  const gates = keptItems(state).flatMap(({ evidence }) => evidence?.gates ?? []);
  const measured = gates.some(({ name, status }) => name === 'coverage' && status !== 'unknown');
  return measured ? count(files.length, 'file') : 'Coverage was not measured';
}

function fileView(file: ShownFile, index: number, open: boolean): Html {
  const { path, oldPath, status, binary, patch, uncovered } = file;
  const remarks = [status !== 'modified' && status, binary ? 'binary' : !patch && 'not shown'].filter(Boolean);
  const row: Content = html`<code class="grow">${oldPath && `${oldPath} → `}${path}</code>
${uncovered.length > 0 && badge('question', `${uncovered.length} untested`)}
<span class="facts">${remarks.join(', ')} ${!binary && lineCounts(file.added, file.removed)}</span>`;
  if (!patch?.blocks.length) return html`<div class="row" id="file-${index}">${row}</div>`;
  return html`<details id="file-${index}" ${open && 'open'}><summary class="row">${row}</summary>${diffOf(patch, index, new Set(uncovered))}</details>`;
}

function diffOf(patch: DiffFile, index: number, uncovered: Set<number>): Html {
  const file = {
    ...patch,
    index,
    // The template calls it with its own values.
    missed(this: { line: { newNumber?: number } }): boolean {
      return uncovered.has(this.line.newNumber ?? 0);
    },
  };
  return rendered(
    renderDiff([file], { drawFileList: false, highlightBudget: HIGHLIGHT_BUDGET, rawTemplates: TEMPLATES }),
  );
}
