export type FileKind =
  /** Code that tests should cover. */
  | 'source'
  /** Tests, and the helpers, fixtures and snapshots beside them. */
  | 'test'
  /** What tells a runner which tests to run, and how. */
  | 'harness'
  /** Dependencies and scripts. */
  | 'manifest'
  | 'docs'
  /** Styles, markup and assets. */
  | 'asset'
  /** Data, other tools' settings, examples and the like. */
  | 'other';

const CODE = /\.([cm]?[jt]sx?|vue|svelte|py|go|rs|java|kt|scala|cs|fs|rb|php|swift|c|cc|cpp|h|hpp|exs?|dart|lua|sh)$/;
const TEST_FOLDER =
  /(^|\/)(tests?|specs?|e2e|testdata|__(tests?|mocks|snapshots|fixtures)__|step_definitions|features\/(support|steps)|[^/]+\.\w*Tests?)\//;
const TEST_NAME =
  /(^|\/)(tests?\.\w+|test[-_][^/]+|[^/]+[-_.](test|spec|test-d|tst)\.\w+|[^/]+Tests?\.(java|kt|cs|php|swift)|[^/]+\.feature)$/;

/** The first that matches decides. */
const KINDS: [FileKind, (path: string) => boolean][] = [
  ['harness', matches(/(^|\/)(conftest\.py|(site|user)customize\.py|\.?pytest\.(ini|toml)|tox\.ini|\.taprc|\.npmrc)$/)],
  [
    'harness',
    matches(/(^|\/)((jest|vitest?|ava|playwright|karma)\.(config|conf|workspace|setup)\b[^/]*|\.mocharc\b[^/]*)$/),
  ],
  [
    'harness',
    matches(/(^|\/)(cucumber\.([cm]?js|json|ya?ml)|setupTests\.\w+|\.cargo\/config(\.toml)?|[^/]+\.runsettings)$/),
  ],
  ['test', (path) => TEST_FOLDER.test(path) || isTestName(path) || /\.(snap|snapshot)$/.test(path)],
  [
    'manifest',
    matches(/(^|\/)(package\.json|pyproject\.toml|setup\.(cfg|py)|Cargo\.toml|go\.(mod|sum)|pom\.xml|Makefile)$/),
  ],
  [
    'manifest',
    matches(/(\.lockb?|-lock\.(json|yaml)|shrinkwrap\.json|requirements[^/]*\.txt|\.[cf]sproj|\.gradle(\.kts)?)$/),
  ],
  ['docs', matches(/\.(mdx?|markdown|rst|adoc)$|(^|\/)(licen[cs]e|copying|notice|authors|changelog|readme)(\.txt)?$/i)],
  ['asset', matches(/\.(css|s[ac]ss|less|html?|svg|png|jpe?g|gif|webp|avif|ico|woff2?|[ot]tf|mp[34]|webm|wav|pdf)$/i)],
  ['docs', (path) => /^docs?\//.test(path) && !CODE.test(path)],
  ['other', matches(/(^|\/)(\.[^/]+|examples?|bench(marks?|es)?|vendor|third_party)\/|^docs?\//)],
  ['other', matches(/\.d\.[cm]?ts$|\.(config|stories|min|bench)\.[cm]?[jt]sx?$|(^|\/)(\.[^/]+|bench(mark)?\.\w+)$/)],
  ['source', matches(CODE)],
];

export function kindOf(path: string): FileKind {
  return KINDS.find(([, applies]) => applies(path))?.[0] ?? 'other';
}

/** Whether a file is likely to hold tests, as against helping them. */
export function holdsTests(path: string): boolean {
  if (isTestName(path)) return true;
  const helps =
    /(^|\/)(_[^_]|__init__|conftest|(helper|util|setup|support|common|fixture|mock|testdata|__mock|__fixture)s?\b)/;
  return kindOf(path) === 'test' && CODE.test(path) && !helps.test(path);
}

/** A file's name without its folder, its endings and the marks of a test: `price` for `test/price.test.js`. */
export function subjectOf(path: string): string {
  const name = path.slice(path.lastIndexOf('/') + 1);
  return name.replace(/\..*$/, '').replace(/^test[-_]|[-_](test|spec)$|Tests?$/, '');
}

/** Whether its name alone says that it holds tests. */
export function isTestName(path: string): boolean {
  return TEST_NAME.test(path) && (CODE.test(path) || path.endsWith('.feature'));
}

function matches(pattern: RegExp): (path: string) => boolean {
  return (path) => pattern.test(path);
}
