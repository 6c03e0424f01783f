import { nodeTest, QUICK_TESTS, SMALL_PROJECT, scriptedProject } from '../support/cli.ts';

export const work = (cost, extra = '') =>
  `export const cost = ${cost};\n${extra}export function double(value) {\n  return value * 2;\n}\n`;

/** A project whose benchmark prints a number that repeats exactly. */
export const MEASURED = {
  'package.json': SMALL_PROJECT['package.json'],
  'src/work.js': work(100, 'export const unused = 1;\n'),
  'test/work.test.js': nodeTest('doubles', 'work', 'assert.equal(subject.double(2), 4)'),
  'bench.sh': `#!/bin/sh\necho "warming up: cost 1"\ngrep -q throw src/work.js && { echo "work.js is broken"; exit 1; }\nsed -n 's/.*const cost = \\(.*\\);/cost \\1/p' src/work.js\n`,
};
export const BY_COST = ['--signal', './bench.sh', '--metric', 'cost (-?\\d+)'];

/** A player writes its turn's files, or the last of several when it is sent back; `replies` answers for the others. */
function script(request, { data, done, nth, feedback, approve }) {
  const { role, turn, purpose } = request;
  if (role === 'player') {
    const plays = [data.turns[turn - 1] ?? {}].flat();
    return done(plays.at(request.prompt.includes('# What to do now') ? -1 : 0), { notes: `Learned in ${turn}.` });
  }
  if (role === 'coach') {
    const issue = data.replies.review?.[turn]?.[nth - 1];
    return issue ? feedback(issue) : approve({ issues: [{ severity: 'minor', message: 'A name could be better.' }] });
  }
  const fallback = {
    experiments: [],
    cause: 'A stray throw.',
    fix: 'Remove it.',
    verdict: 'refuted',
    finding: 'It is 2.',
  };
  return { output: data.replies[purpose] ?? fallback, costUsd: 0.01 };
}

export function loopProject(files, turns, replies = {}, config = QUICK_TESTS) {
  const project = scriptedProject({ files, script, data: { turns, replies }, config });
  return {
    ...project,
    asked: (role) => project.calls().filter((call) => call.role === role),
    subjects: (branch) => project.git('log', '--reverse', '--format=%s', `main..${branch}`).split('\n'),
    branches: (prefix) => project.git('branch', '--list', '--format=%(refname:short)', `${prefix}/*`).split('\n'),
  };
}

export const loopArgs = (mode, experiments, ...more) => [
  ...['loop', mode, 'the problem', '--scope', 'src/**', '--yes', '--json', '--no-sandbox'],
  ...experiments.flatMap((idea) => ['--experiment', idea]),
  ...more,
];

export const statuses = ({ json }) => json.items.map(({ status }) => status);
