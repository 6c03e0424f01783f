import type { Profile } from './item.ts';

const FEATURE: Profile = {
  tests: 'always',
  newTests: 'require',
  coverage: 'require',
  architecture: true,
  planAudit: true,
};
const SUPPORTING: Profile = {
  tests: 'always',
  newTests: 'skip',
  coverage: 'skip',
  architecture: false,
  planAudit: true,
};

const PROFILES: [types: string[], profile: Profile][] = [
  [['feature', 'implementation', 'fix', 'bug', 'bugfix', 'bug-fix', 'enhancement', 'glue', 'wiring'], FEATURE],
  [['refactor'], { ...FEATURE, newTests: 'skip' }],
  [['testing', 'benchmark', 'infrastructure', 'integration', 'declarative', 'config', 'chore'], SUPPORTING],
  [['scaffolding'], { ...SUPPORTING, tests: 'if-any' }],
  [['documentation', 'research', 'review'], { ...SUPPORTING, tests: 'if-code-changed', planAudit: false }],
];

export const TASK_TYPES = PROFILES.flatMap(([types]) => types);

/** Work of an unknown kind may honestly need no tests, so the coach is asked. */
export function profileOf(taskType: string | undefined): Profile {
  const known = PROFILES.find(([types]) => types.includes(taskType?.toLowerCase() ?? ''));
  return known?.[1] ?? { ...FEATURE, newTests: 'question', coverage: 'question' };
}
