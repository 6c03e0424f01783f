import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { guidanceFor } from '../../src/project/guidance.ts';
import { temporaryFolder, writeFiles } from '../support/repository.ts';

afterEach(() => vi.unstubAllEnvs());

const MANIFEST = { '.guardkit/manifest.json': '{ "template": "mine" }' };
const SHELF = '.guardkit/templates/mine/templates';
const patterns = (files, shelf = SHELF) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${shelf}/${path}.template`, text]));
const loaded = ({ patterns = '' }) => [...patterns.matchAll(/^### (.*)\.template$/gm)].map(([, path]) => path);
const logOf = ({ log }) => log.map(({ text }) => text).join('\n');

/** Paths that begin `../home` are in the home folder. */
function project(files, links = {}) {
  const root = join(temporaryFolder(), 'project');
  writeFiles(root, { '../home/.keep': '', '../private/templates/api/key.template': 'SECRET', '.keep': '', ...files });
  vi.stubEnv('HOME', join(root, '../home'));
  for (const [path, target] of Object.entries(links)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    symlinkSync(join(root, target), join(root, path));
  }
  return (task = {}) => guidanceFor(root, { title: 'A task', description: '', tags: [], ...task });
}

describe('patterns', () => {
  test('are not mentioned without a manifest, or with one that wants none', async () => {
    for (const files of [{}, { '.guardkit/manifest.json': '{ "template": "none" }' }]) {
      expect(await project(files)()).toEqual({ specialists: {}, log: [] });
    }
  });

  test('match tags and named paths at any depth, in any case, and go in unrendered', async () => {
    const files = {
      'src/Api/router.py': 'class {{Entity}}: "```"',
      'src/db/session.py': 'b',
      'docs/a.md': 'c',
      'tests/conftest.py': 'd',
    };
    const guide = project({ ...MANIFEST, ...patterns(files), [`${SHELF}/api/README.md`]: 'no' });
    const byTag = await guide({ tags: ['API'] });
    expect(byTag.patterns).toMatch(/^## Stack Pattern Reference \(from mine template\)/);
    expect(byTag.patterns).toContain('````py\nclass {{Entity}}: "```"\n````');
    expect(loaded(byTag)).toEqual(['src/Api/router.py']);
    expect(logOf(byTag)).toMatch(
      /loaded: src\/Api\/router.py.template \(matches api\).*\n.*no tag or path.*docs\/a.md/,
    );
    expect(loaded(await guide({ description: 'Change `src/db/users.py:12`.' }))).toEqual([
      'src/db/session.py',
      'src/Api/router.py',
    ]);
    expect(loaded(await guide({ description: 'See conftest.py, and https://example.com/api' }))).toEqual([
      'tests/conftest.py',
    ]);
    expect(loaded(await guide({ tags: ['other'] }))).toEqual(['docs/a.md', 'src/Api/router.py', 'src/db/session.py']);
  });

  test('stop at five files and 2,500 tokens, and are whole', async () => {
    const small = Object.fromEntries([...'cdefgh'].map((name) => [`api/${name}`, name]));
    const guidance = await project({
      ...MANIFEST,
      ...patterns({ 'api/a': 'a'.repeat(6000), 'api/b': 'b'.repeat(6000), ...small }),
    })({ tags: ['api'] });
    expect(loaded(guidance)).toEqual(['api/a', 'api/c', 'api/d', 'api/e', 'api/f']);
    expect(guidance.patterns).toContain('a'.repeat(6000));
    expect(logOf(guidance)).toMatch(/2500 tokens\): api\/b.template\.\n.*5 files\): api\/g.template, api\/h.template/);
  });

  test("come from the project, then the user's home, then us", async () => {
    const manifest = { '.claude/manifest.json': '\uFEFF{ "name": "fastapi-python" }' };
    const home = patterns({ home: 'x' }, '../home/.agentecflow/templates/fastapi-python/templates');
    const own = patterns({ own: 'x' }, '.guardkit/templates/fastapi-python/templates');
    expect(loaded(await project({ ...manifest, ...home, ...own })())).toEqual(['own']);
    expect(loaded(await project({ ...manifest, ...home })())).toEqual(['home']);
    expect(loaded(await project(manifest)({ tags: ['crud'] }))).toEqual(['crud/crud.py']);
  });

  test.each([
    ['names no template', { '.guardkit/manifest.json': '{}' }, {}],
    ['not a JSON object', { '.guardkit/manifest.json': 'SECRET' }, {}],
    ['not found', MANIFEST, {}],
    ['refused', { '.guardkit/manifest.json': '{ "template": "../../../private" }' }, {}],
    ['refused', MANIFEST, { '.guardkit/templates/mine': '../private' }],
    ['refused', MANIFEST, { [SHELF]: '../private/templates' }],
    ['refused', { '.guardkit/manifest.json': '{ "template": "private" }' }, { '.guardkit/templates': '..' }],
    ['refused', MANIFEST, { [`${SHELF}/api`]: '../private/templates/api' }],
    ['refused', { ...MANIFEST, '.env': 'SECRET' }, { [`${SHELF}/a.template`]: '.env', [`${SHELF}/loop`]: SHELF }],
  ])('give one warning and no prompt: %s (%#)', async (cause, files, links) => {
    const guidance = await project(files, links)({ tags: ['api'] });
    expect(guidance.patterns).toBeUndefined();
    expect(guidance.log.filter(({ level }) => level === 'warning')).toEqual([
      { level: 'warning', text: expect.stringContaining(cause) },
    ]);
    expect(JSON.stringify(guidance)).not.toContain('SECRET');
  });
});

describe('specialists', () => {
  const agent = (name, metadata, body = `Advice of ${name}.`) => ({
    [`.claude/agents/${name}.md`]: `---\n${metadata}\n---\n${body}\n`,
  });
  const TEAM = {
    'pyproject.toml': '[project]\ndependencies = ["fastapi>=0.1"]\n',
    ...agent(
      'api',
      'stack: [python, fastapi]\nphase: implementation\nkeywords: [endpoint]\ndescription: Use it: always',
    ),
    ...agent('data', 'stack: [python]\nphase: implementation\nkeywords: [migration, query-plan]'),
    ...agent('react', 'stack: [react]\nphase: implementation\nkeywords: [endpoint, migration, form]'),
    ...agent('tester', 'stack: python\nphase: testing\nkeywords: [fixture]'),
    ...agent('security', 'stack: [cross-stack]\nphase: review\nkeywords: [password]'),
    ...agent('code-reviewer', 'stack: [cross-stack]\nphase: review\nkeywords: [quality]'),
    ...agent('manager', 'phase: orchestration\nkeywords: [endpoint, password]'),
    ...agent('api-ext', 'stack: [python, fastapi]\nkeywords: [endpoint, password]'),
  };

  test.each([
    [{ title: 'Add password endpoints' }, 'api', 'security'],
    [{ tags: ['migration'], description: 'Check the query plan, with a fixture.' }, 'data', 'code-reviewer'],
    [{ title: 'A form' }, 'api', 'code-reviewer'],
    [{ title: 'A form', description: 'In web/Form.tsx' }, 'react', 'code-reviewer'],
    [{ title: 'Share one fixture' }, 'tester', 'code-reviewer'],
  ])('for %j are %s and %s', async (task, player, coach) => {
    const guidance = await project(TEAM)(task);
    expect(guidance.specialists).toEqual({
      player: { name: player, text: `Advice of ${player}.` },
      coach: { name: coach, text: `Advice of ${coach}.` },
    });
    expect(logOf(guidance)).toMatch(new RegExp(`player: ${player} \\(.*\n.*coach: ${coach} \\(`));
  });

  test('are not picked by chance, and a bad file or a link out costs only a warning', async () => {
    const files = {
      'go.mod': '',
      ...agent('a', 'stack: go\nkeywords: [grpc]'),
      ...agent('b', 'stack: go\nkeywords: [cli]'),
      ...agent('bad', 'stack: [go'),
      '../private/a.md': '---\nphase: review\n---\nSECRET',
    };
    const guidance = await project(files, { '.claude/agents/link.md': '../private/a.md' })();
    expect(guidance.specialists).toEqual({});
    expect(logOf(guidance)).toMatch(/bad.md:2: invalid YAML.*\n.*link.md is a link.*\n.*player: none fits/);
  });

  test('are cut short outside a code fence', async () => {
    const body = `${'Advice. '.repeat(600)}\n\n\`\`\`js\n${'code();\n\n'.repeat(5000)}\`\`\``;
    const { specialists } = await project(agent('general', 'phase: implementation', body))();
    expect(specialists.player.text).toBe('Advice. '.repeat(600).trim());
  });
});
