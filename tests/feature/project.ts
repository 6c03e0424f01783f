import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { QUICK_TESTS, SMALL_PROJECT, scriptedProject } from '../support/cli.ts';

import { writeFiles } from '../support/repository.ts';

export const FEATURE_FILE = '.guardkit/features/FEAT-1.yaml';

export const taskFile = (id) =>
  `---\nid: ${id}\ntitle: Do ${id}\nstatus: backlog\ntask_type: chore\n---\n\n## Acceptance Criteria\n\n- [ ] ${id} is done\n`;

/** `tasks` maps each id to its dependencies, or to the rest of its entry. */
export function featureFiles(tasks, more = {}) {
  const entries = Object.entries(tasks).map(([id, entry]) => ({
    id,
    status: 'pending',
    ...(Array.isArray(entry) ? { dependencies: entry } : entry),
  }));
  return {
    [FEATURE_FILE]: `# A comment of the user's\n${stringify({ id: 'FEAT-1', name: 'One', status: 'planned', owner: 'us', tasks: entries, ...more })}`,
    ...Object.fromEntries(entries.map(({ id }) => [`tasks/backlog/${id}.md`, taskFile(id)])),
  };
}

/** Each player writes a file named after its task. */
const writeOwnFile = ({ role, item, turn }, { done }) =>
  role === 'player' ? done({ [`${item}.txt`]: `turn ${turn}\n` }) : undefined;

/** Real tests where the outcome depends on them; elsewhere a test command that costs nothing. */
export function featureProject({ tasks, feature, files = {}, script = writeOwnFile, realTests = false, ...rest }) {
  const project = scriptedProject({
    files: { ...SMALL_PROJECT, ...(tasks && featureFiles(tasks, feature)), ...files },
    config: realTests ? QUICK_TESTS : { commands: { test: 'test ! -e BROKEN' } },
    script,
    ...rest,
  });
  return {
    ...project,
    feature: (...flags) => project.run('feature', 'FEAT-1', '--no-sandbox', '--json', ...flags),
    /** The items on the feature's branch, oldest first. */
    landed: () =>
      project
        .git(
          'log',
          '--reverse',
          '--first-parent',
          '--format=%(trailers:key=Autobuild-Item,valueonly)',
          'main..autobuild/FEAT-1',
        )
        .split(/\n+/)
        .filter(Boolean),
    write: (changes) => writeFiles(project.root, changes),
    onBranch: (path) => project.git('show', `autobuild/FEAT-1:${path}`),
    plays: (item) => project.calls().filter((call) => call.role === 'player' && call.item === item),
    worktrees: () => readdirSync(join(project.root, '.guardkit/worktrees')).filter((name) => !name.startsWith('.')),
  };
}

export const outcomes = ({ json }) => Object.fromEntries(json.items.map(({ id, outcome }) => [id, outcome]));
