import { generateKeyPairSync } from 'node:crypto';
import fc from 'fast-check';
import { parseHTML } from 'linkedom/worker';
import { beforeEach, expect, test, vi } from 'vitest';
import { pageOf } from '../../src/cli/report/page.ts';
import { html } from '../../src/views/html/markup.ts';
import { plain } from '../../src/views/style.ts';
import { openRepository } from '../../src/workspace/repository.ts';
import { commitFiles, createRepository, git, temporaryFolder, writeFiles } from '../support/repository.ts';
import { journalOf } from './journal.ts';

beforeEach(() => {
  vi.stubEnv('XDG_CACHE_HOME', temporaryFolder());
  return vi.unstubAllEnvs;
});

function project(files) {
  const root = createRepository({ '.gitignore': '.env\n.guardkit\n', ...files });
  const run = journalOf(root, 'feature', git(root, 'rev-parse', 'HEAD'));
  async function render() {
    const markup = await pageOf(await openRepository(root), run.end());
    const { document } = parseHTML(markup);
    return { markup, texts: (selector) => [...document.querySelectorAll(selector)].map((node) => node.textContent) };
  }
  return { root, run, render };
}

const numbered = (amount, word = 'line') =>
  Array.from({ length: amount }, (_, index) => `${word} ${index + 1}\n`).join('');

test('takes secrets out of added, removed and unchanged lines', async () => {
  const tokens = ['a', 'b', 'c'].map((letter) => `ghp_${`${letter}1B2`.repeat(9)}`);
  const aws = 'q7Lm2Zr9Xc4Vb8Nn1Kj5Hg3Fd6Sa0Pw7Oe2Iu4Yt';
  const key = generateKeyPairSync('rsa', { modulusLength: 1024 }).privateKey.export({ type: 'pkcs1', format: 'pem' });
  const { root, run, render } = project({ 'config.js': `kept = '${tokens[0]}'\nold = '${tokens[1]}'\n` });
  writeFiles(root, { '.env': 'DB_PASSWORD=corr<ect>&horse\n' });
  vi.stubEnv('SHOP_API_KEY', 'battery-staple');
  const config = `kept = '${tokens[0]}'\nnew = '${tokens[2]}'\nuse('corr<ect>&horse', 'battery-staple')\naws_secret_access_key = "${aws}"\n`;
  run.item('A', commitFiles(root, { 'config.js': config, 'key.pem': `${key}after the key\n` }));
  const [shown] = (await render()).texts('#changes');

  for (const secret of [...tokens, 'horse', 'staple', aws.slice(-8), ...key.split('\n').slice(1, -2)])
    expect(shown).not.toContain(secret);
  for (const rest of ["new = '[redacted]", "use('[redacted]', '[redacted]')", 'after the key'])
    expect(shown).toContain(rest);
});

test('follows untested lines through later work, and keeps odd files in step', async () => {
  const { root, run, render } = project({ 'old\tname.txt': numbered(20), 'gone.txt': 'bye\n' });
  const first = commitFiles(root, { 'src/a.js': numbered(9), 'src/cr.js': 'one\rstill one\r\ntwo\r\n' });
  const uncovered = await run.blobs.put(JSON.stringify({ 'src/a.js': [1, 2, 5, 7, 9], 'src/cr.js': [2] }));
  run.item('A', first, { uncovered });
  const later = numbered(9)
    .replace('line 2\n', 'new\nnew\nline 2\n')
    .replace('line 5', 'changed')
    .replace('line 8\n', '');
  const moved = { 'old\tname.txt': null, 'new\nname.txt': `${numbered(20)}more\n`, 'gone.txt': null, 'z.bin': 'a\0b' };
  run.item('B', commitFiles(root, { 'src/a.js': later, ...moved }));
  const { texts } = await render();

  expect(texts('.uncovered').map((row) => row.replace('+untested', ' '))).toEqual([
    '1 line 1',
    '4 line 2',
    '9 line 7',
    '10 line 9',
    '2 two',
  ]);
  expect(texts('#changes .facts').slice(2)).toEqual(['deleted +0 −1', 'renamed +1 −0', 'added, binary ']);
  expect(texts('#file-3')[0]).toMatch(/old\tname.txt → new\nname.txt.*more$/s);
});

test('stays small for 400 tasks and a huge change, and says what it leaves out', async () => {
  const { root, run, render } = project({});
  const files = Object.fromEntries(Array.from({ length: 400 }, (_, index) => [`src/${index}.js`, numbered(60)]));
  const huge = {
    'src/0-long.js': numbered(50_000),
    'src/0-wide.js': 'x'.repeat(3e6),
    'src/0-row.js': 'y '.repeat(5000),
  };
  const commit = commitFiles(root, { ...files, ...huge });
  const gates = [{ name: 'coverage', status: 'unknown', message: 'It was not measured.' }];
  for (let index = 0; index < 400; index++)
    run.item(`T-${index}`, commit, { gates, text: 'word '.repeat(index ? 400 : 2e5) });
  run.record({ type: 'item.ended', item: 'T-399', outcome: 'stalled', reason: 'It is stuck.' });
  const { markup, texts } = await render();

  expect(markup.length).toBeLessThan(2_000_000);
  expect(texts('#items .row')).toHaveLength(400);
  expect(texts('#item-T-399')[0]).toContain('It is stuck.');
  expect(texts('#items > .note')[0]).toMatch(/The details of \d+ are left out/);
  expect(texts('#eye li')).toEqual([expect.stringContaining('T-0, T-1, T-2, T-3 and 396 more')]);
  expect(texts('#changes .row').filter((row) => /0-(long|wide).js.*not shown/s.test(row))).toHaveLength(2);
  expect(texts('#changes')[0]).toMatch(/⟨9501 more characters⟩.*103 more are not shown.*git diff \w{10} \w{10}$/s);
});

test('still reports a run whose commits are gone', async () => {
  const { run, render } = project({});
  run.item('A', 'f'.repeat(40));
  expect((await render()).texts('#changes')[0]).toContain('The change could not be read');
});

test('any text is the same text in an element and in an attribute', () => {
  const unit = fc.constantFrom('<', '>', '"', "'", '&', '&lt;', '</p>', '<b>', '<!--', 'a', ' ', '\u001b[1m', '\u202e');
  fc.assert(
    fc.property(fc.string({ unit }), (text) => {
      const element = parseHTML(`${html`<p title="${text}">${[text]}</p>`}`).document.querySelector('p');
      expect([element.textContent, element.title, element.children.length]).toEqual([plain(text), plain(text), 0]);
    }),
    { seed: 1 },
  );
});

test("a plan's page names no branch, because it has none", async () => {
  const root = createRepository({ '.gitignore': '.guardkit\n' });
  const plan = journalOf(root, 'plan', git(root, 'rev-parse', 'HEAD')).end('done');
  const { textContent } = parseHTML(await pageOf(await openRepository(root), plan)).document.querySelector('main');
  expect(textContent).toContain('A run');
  expect(textContent).not.toMatch(/autobuild\/RUN-1|The branch/);
});
