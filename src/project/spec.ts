import { BUILD_MODES, type BuildMode, PROJECT_TYPES, type Side, type Spec, type Sprint } from '../model/build.ts';
import { describeCycle, orderByDependency } from '../model/dependencies.ts';
import { Fault } from '../model/fault.ts';
import type { Commands } from '../model/settings.ts';
import { oneLine } from '../model/text.ts';
import { ID_RULE, isSafeId } from './ids.ts';
import { type Edges, impliedEdges, writtenGraph } from './spec-graph.ts';
import { labelled, outline, type Part, section, unmarked } from './spec-outline.ts';
import { type WrittenSprint, writtenSprints } from './spec-sprints.ts';
import { normalised } from './text-file.ts';

export const SPEC_COMMANDS = ['setup', 'build', 'test', 'start'] as const;
const MAX_SPRINTS = 200;
const MAX_PROBLEMS = 20;

type Complain = (line: number, cause: string) => void;

/** Reads `spec.md`. All that is wrong with it is one `Fault`, a `path:line: cause` for each. */
export function parseSpec(text: string, path: string): Spec {
  const problems: string[] = [];
  const complain: Complain = (line, cause) => problems.push(`${path}:${line}: ${cause}`);
  const parts = outline(normalised(text));
  const written = writtenSprints(parts);
  if (written.length > MAX_SPRINTS) {
    throw new Fault('invalid', `${path}: it has ${written.length} sprints, and the limit is ${MAX_SPRINTS}.`);
  }
  checkSprints(written, complain);
  const type = typeOf(parts, written, complain);
  const spec: Spec = {
    name: oneLine(unmarked(parts.find(({ depth }) => depth === 1)?.title ?? ''), 100) || 'The application',
    type,
    mode: modeOf(parts, complain),
    commands: commandsOf(parts),
    sprints: connect(written, writtenGraph(parts), type, complain),
  };
  if (problems.length > 0) throw new Fault('invalid', problems.slice(0, MAX_PROBLEMS).join('\n'));
  return spec;
}

function checkSprints(sprints: WrittenSprint[], complain: Complain): void {
  if (sprints.length === 0) {
    complain(1, 'there is no sprint. Under "## Sprint Plan", give each a heading such as "### S1: Title".');
  }
  // Ids name branches and folders, which some file systems do not tell apart by case.
  const seen = new Set<string>();
  for (const { id, title, line, criteria } of sprints) {
    if (!id) complain(line, `the sprint "${title}" has no id. Write its heading as "### S1: ${title}".`);
    else if (!isSafeId(id)) complain(line, `the id "${id}" ${ID_RULE}.`);
    else if (seen.has(id.toLowerCase())) complain(line, `two sprints have the id ${id}.`);
    else if (criteria.length === 0) {
      complain(line, `${id} has no acceptance criteria. List them under "**Acceptance Criteria**:".`);
    }
    seen.add(id.toLowerCase());
  }
}

function typeOf(parts: Part[], sprints: WrittenSprint[], complain: Complain): Side {
  const stated = choice(parts, '(?:project )?type', PROJECT_TYPES, complain);
  if (stated) return stated;
  const [side, other] = new Set(sprints.map(({ id }) => sideOfId(id)));
  if (side === 'fullstack' || other === 'fullstack') {
    complain(
      1,
      'the type is not given. Under "## Project Classification", write "Type: BACKEND", FRONTEND or FULLSTACK.',
    );
  }
  return side && !other ? side : 'fullstack';
}

function modeOf(parts: Part[], complain: Complain): BuildMode {
  return choice(parts, '(?:execution )?mode', BUILD_MODES, complain) ?? 'sprint';
}

/** The value of a line of the classification. A remark may follow it. */
function choice<Name extends string>(
  parts: Part[],
  label: string,
  names: readonly Name[],
  complain: Complain,
): Name | undefined {
  const classification = section(parts, /^(?:project )?classification/i);
  const lines = (classification.length > 0 ? classification : parts.slice(0, 2)).flatMap((part) => part.lines);
  const line = labelled(lines, label);
  if (!line) return undefined;
  const letters = (text: string): string => text.toLowerCase().replace(/[^a-z]/g, '');
  const word = /^\[?((?:full|sprint|continuous)[ _](?:stack|team|lite)|[\w-]+)(?![\w-]|\s*\|)/i.exec(
    unmarked(line.text),
  );
  const name = names.find((candidate) => letters(candidate) === letters(word?.[1] ?? ''));
  if (!name) complain(line.number, `"${oneLine(line.text, 60)}" is not one of ${names.join(', ').toUpperCase()}.`);
  return name ?? names[0];
}

/** The heading is our own, because a spec's "Commands" are as likely to be those of the tool that it describes. */
function commandsOf(parts: Part[]): Commands {
  const lines = section(parts, /^harness commands/i).flatMap((part) => part.lines);
  const given = SPEC_COMMANDS.flatMap((name) => {
    const command = labelled(lines, name)?.text.replace(/^(`+) ?(.*?) ?\1$/, '$2');
    return command ? [[name, /^none$/i.test(command) ? '' : command]] : [];
  });
  return Object.fromEntries(given);
}

function sideOfId(id: string): Side {
  return /^B(?:E|ackend)?-?\d/i.test(id) ? 'backend' : /^F(?:E|rontend)?-?\d/i.test(id) ? 'frontend' : 'fullstack';
}

function connect(written: WrittenSprint[], graph: Edges[], type: Side, complain: Complain): Sprint[] {
  const sides = new Map(written.map(({ id }) => [id, type === 'fullstack' ? sideOfId(id) : type]));
  for (const { id, line } of graph) if (!sides.has(id)) complain(line, `${id} is in the graph, and is no sprint.`);
  const lines = new Map<string, number>();
  const sprints = written.map(({ line: _line, ...sprint }, index): Sprint => {
    const stated = graph.filter(({ id }) => id === sprint.id);
    const edges = stated.length > 0 ? stated : [impliedEdges(written, index)];
    for (const { id, line, dependencies } of edges) {
      lines.set(id, line);
      for (const other of dependencies) {
        if (!sides.has(other)) complain(line, `${id} has an unknown dependency: ${other} is no sprint.`);
        else if (sides.get(other) === 'frontend' && sides.get(id) !== 'frontend') {
          complain(line, `${id} depends on ${other}, but frontend sprints come after all others.`);
        }
      }
    }
    const dependencies = [...new Set(edges.flatMap((entry) => entry.dependencies))];
    return { ...sprint, side: sides.get(sprint.id) ?? type, dependencies };
  });
  const { cycles } = orderByDependency(new Map(sprints.map(({ id, dependencies }) => [id, dependencies])));
  for (const cycle of cycles) complain(lines.get(cycle[0] ?? '') ?? 1, `${describeCycle(cycle)}.`);
  return sprints;
}
