import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { completeTask } from '../../src/project/complete.ts';
import { resolveTask } from '../../src/project/find-task.ts';
import { isSafeId } from '../../src/project/ids.ts';
import { parseTask } from '../../src/project/task.ts';
import { writeTaskState } from '../../src/project/task-state.ts';
import { git, temporaryFolder, writeFiles } from '../support/repository.ts';

const taskFile = (id, body = 'Do it.') => `---\nid: ${id}\ntitle: A task\n---\n${body}\n`;

function project(files) {
  const root = temporaryFolder();
  writeFiles(root, files);
  return { root, find: (argument, cwd = '') => resolveTask(root, join(root, cwd), argument) };
}

const fault = (kind, message) => expect.objectContaining({ kind, message: expect.stringContaining(message) });

describe('a task file', () => {
  const FULL = `---
task_id: 007 # kept as written
title: Old
title: "Round: half up"
task_type: Refactor
implementation_mode: direct
tags: api, db
domain_tags: [api, money]
dependencies: [TASK-1 (the schema), { id: TASK-2 }]
depends_on: TASK-3, TASK-1
acceptance_criteria:
  - Returns: 200
  - { id: AC-9, text: Logs }
autobuild: { mode: BDD, max_turns: "2", sdk_timeout: 60, skip_arch_review: yes, base_branch: dev, unknown: 1 }
---
Body.
`;

  test('is read the same however it was saved', () => {
    const task = parseTask(FULL, 'a.md');
    expect(task).toEqual({
      id: '007',
      title: 'Round: half up',
      file: 'a.md',
      description: 'Body.',
      taskType: 'refactor',
      criteria: [
        { id: 'AC-1', text: 'Returns: 200' },
        { id: 'AC-9', text: 'Logs' },
      ],
      tags: ['api', 'db', 'money'],
      dependencies: ['TASK-1', 'TASK-2', 'TASK-3'],
      manual: false,
      direct: true,
      options: { mode: 'bdd', maxTurns: 2, sdkTimeout: 60, skipArchReview: true, baseBranch: 'dev' },
      notices: [],
    });
    for (const saved of [
      `\uFEFF${FULL.replaceAll('\n', '\r\n')}`,
      `\n${FULL.replaceAll('\n', ' \n')}`,
      FULL.replaceAll('\n', '\r'),
    ]) {
      expect(parseTask(saved, 'a.md')).toEqual(task);
    }
  });

  test.each(['implementation_mode: manual', 'task_type: operator_handoff', 'autobuild: { enabled: false }'])(
    'with %s is for a person',
    (line) => {
      expect(parseTask(`---\n${line}\n---\nDo it.`, 'a.md').manual).toBe(true);
    },
  );

  test.each([
    ['\n---\nid: T-1\ntitle: Plan: a thing\n---\nx', 'tasks/a.md:4: invalid YAML'],
    ['---\nid: T-1\n\n# Title\n', 'tasks/a.md:1: the frontmatter is never closed'],
    ['---\nid: ../../x\n---\nx', 'tasks/a.md:2: id must be'],
    ['---\nautobuild:\n  max_turns: 0\n---\nx', 'tasks/a.md:3: autobuild.max_turns must be a whole number'],
    [' \n', 'tasks/a.md:1: the task is empty'],
    ['x'.repeat(1_100_000), 'tasks/a.md: is too large: the limit is 1 MB'],
    [Buffer.from('\uFEFFDo it', 'utf16le'), 'tasks/a.md: is not UTF-8'],
    [Buffer.from('Do it', 'utf16le'), 'tasks/a.md: is not UTF-8'],
  ])('that is bad gets its path, line and cause (%#)', async (content, message) => {
    const { root, find } = project({ 'tasks/a.md': '' });
    writeFileSync(join(root, 'tasks/a.md'), content);
    await expect(find('tasks/a.md')).rejects.toThrow(fault('invalid', message));
  });

  test('has an id that git takes for a branch', () => {
    const root = temporaryFolder();
    const id = fc.string({
      unit: fc.constantFrom('a', 'é', '1', '.', '-', '_', '.lock', '/', ' ', '@{', '~'),
      maxLength: 5,
    });
    const safe = fc.sample(id.filter(isSafeId), { seed: 1, numRuns: 25 });
    for (const name of safe)
      expect(git(root, 'check-ref-format', '--normalize', `autobuild/${name}`)).toBe(`autobuild/${name}`);
    expect(['a..b', 'a.', 'a.lock', '-a', '.a', 'a/b', '', 'a'.repeat(101)].filter(isSafeId)).toEqual([]);
  });
});

describe('finding a task', () => {
  const FILES = {
    'tasks/backlog/TASK-1-one.md': taskFile('TASK-1'),
    'tasks/backlog/TASK-1-REPORT.md': '# A report about it',
    'tasks/archived/old/TASK-1-one.md': taskFile('TASK-1', 'Stale.'),
    'tasks/backlog/TASK-1-2-sub.md': taskFile('TASK-1-2'),
    'tasks/backlog/TASK-10-ten.md': '# TASK-10: Ten\nNo frontmatter.',
    'tasks/in_review/deep/er/any name.md': `\uFEFF${taskFile('"TASK-OPT-8085.3"').replaceAll('\n', '\r\n')}`,
    'tasks/backlog/TASK-5.md': taskFile('TASK-5', 'This.'),
    'tasks/blocked/TASK-5.md': taskFile('TASK-5', 'That.'),
    'tasks/backlog/TASK-6.md': taskFile('TASK-6\nstatus: backlog'),
    'tasks/blocked/TASK-6.md': taskFile('TASK-6\nstatus: blocked'),
    'tasks/backlog/broken.md': taskFile('TASK-7\nsummary: a: b'),
    'docs/my idea.md': '---\n\nAn idea under a rule.\n\n---\n',
    'README.md': '# Read me',
  };

  test('by id takes the open file that has exactly that id, and says which', async () => {
    const { find } = project(FILES);
    expect(await find('TASK-1', 'docs')).toMatchObject({
      file: 'tasks/backlog/TASK-1-one.md',
      notices: ['TASK-1: using tasks/backlog/TASK-1-one.md, not tasks/archived/old/TASK-1-one.md.'],
    });
    expect(await find('TASK-10')).toMatchObject({ id: 'TASK-10', title: 'Ten' });
    expect(await find('TASK-OPT-8085.3')).toMatchObject({ file: 'tasks/in_review/deep/er/any name.md' });
    expect(await find('TASK-6')).toMatchObject({ file: 'tasks/backlog/TASK-6.md' });
    await expect(find('TASK-5')).rejects.toThrow(
      fault('invalid', 'tasks/backlog/TASK-5.md and tasks/blocked/TASK-5.md'),
    );
    await expect(find('TASK-7')).rejects.toThrow(fault('invalid', 'broken.md:3'));
    await expect(find('OPT-8085.3')).rejects.toThrow(fault('missing', 'Did you mean TASK-OPT-8085.3?'));
  });

  test('never takes a mistyped id or path for a sentence', async () => {
    const { find } = project(FILES);
    for (const argument of [
      'TASK-OPT-8085',
      'task-1',
      'TASK 1',
      'TASK-1 TASK-10',
      'login',
      'docs/gone.md',
      'docs/my old idea.md',
      'my idea.md',
      './some dir/file',
    ]) {
      await expect(find(argument), argument).rejects.toThrow(fault('missing', 'not found'));
    }
  });

  test('gives a sentence, or a file with no id, an id that is the same each time', async () => {
    const { find } = project(FILES);
    const sentences = [
      'Fix the typo in docs/a.md',
      'Shorten README.md',
      'TASK-1 needs a faster path',
      'src/a.js is described in README.md',
      '添加一个登录页面',
    ];
    const tasks = await Promise.all(sentences.map((sentence) => find(sentence)));
    expect(tasks.map(({ criteria }) => criteria)).toEqual(sentences.map((text) => [{ id: 'AC-1', text }]));
    expect(new Set(tasks.map(({ id }) => id)).size).toBe(sentences.length);
    expect((await find(' Fix the typo  in docs/a.md\n')).id).toBe(tasks[0].id);

    const idea = await find('docs/my idea.md');
    expect(idea).toMatchObject({
      id: expect.stringMatching(/^TASK-[\dA-F]{6}$/),
      title: 'my idea',
      file: 'docs/my idea.md',
    });
    expect(await find('./my idea.md', 'docs')).toEqual(idea);
  });
});

describe('writing state', () => {
  function write(before, ...states) {
    const file = join(project({ 'a.md': before }).root, 'a.md');
    for (const state of states) writeTaskState(file, state);
    return readFileSync(file, 'utf8');
  }

  test.each(['\n', '\r\n'])('changes only its own block (%j)', (newline) => {
    const around = (block) =>
      `\uFEFF---\n# Top\nid:   'T-1'  # why\n${block}\n\n  # Mine\ntags: [ a,b ]\n---\nautobuild_state: body\n`.replaceAll(
        '\n',
        newline,
      );
    expect(write(around('autobuild_state:\n  turns:\n  - feedback: |\n      old\n\n      text'), { turn: 2 })).toBe(
      around('autobuild_state:\n  turn: 2'),
    );
  });

  test.each(['# No frontmatter\n', '---\ntitle: a: b\n---\n', '---\nid: unclosed\n'])('leaves %j alone', (text) => {
    expect(write(text, { turn: 1 })).toBe(text);
  });

  test('keeps the mode, a link, and an edit made between two writes', () => {
    const { root } = project({ 'a.md': taskFile('T-1') });
    const [file, link] = [join(root, 'a.md'), join(root, 'link.md')];
    chmodSync(file, 0o664);
    symlinkSync(file, link);
    writeTaskState(link, { turn: 1 });
    writeFileSync(file, readFileSync(file, 'utf8').replace('Do it.', 'Edited.'));
    writeTaskState(link, { turn: 2 });
    writeTaskState(join(root, 'gone.md'), { turn: 2 });
    expect(readFileSync(file, 'utf8')).toBe('---\nid: T-1\ntitle: A task\nautobuild_state:\n  turn: 2\n---\nEdited.\n');
    expect([statSync(file).mode & 0o777, lstatSync(link).isSymbolicLink()]).toEqual([0o664, true]);
    expect(readdirSync(root)).toEqual(['a.md', 'link.md']);
  });

  test('keeps any feedback as text, after any kind of last value', () => {
    const file = join(temporaryFolder(), 'a.md');
    const endings = fc.constantFrom(
      'a: b # c\n',
      'a:\n',
      'a: |\n  b\n',
      'a: |+\n  b\n\n',
      'a:\n- b\n-\n',
      'a: [\n b\n ]\n',
      'a: b\n  c\n',
      'autobuild_state:\nz: 1\n',
      '{ "a": 1 }\n',
    );
    const feedback = fc.string({ unit: fc.constantFrom('\n', '---', '\r', ' ', '#', ': ', '"', 'x', '\u2028', '$&') });
    const kept = fc.property(endings, feedback, (yaml, text) => {
      writeFileSync(file, `---\n${yaml}---\nBody`);
      for (const turn of [1, 2]) writeTaskState(file, { turn, turns: [{ text }] });
      const [, written, body] = readFileSync(file, 'utf8').split(/^---\n/m);
      expect([parse(written), body]).toEqual([
        { ...parse(yaml), autobuild_state: { turn: 2, turns: [{ text: text.replaceAll('\u2028', '\n') }] } },
        'Body',
      ]);
    });
    fc.assert(kept, { seed: 1 });
  });
});

test('completing a task sets its status and moves it, over no other file', () => {
  const { root } = project({
    'tasks/backlog/x/T-1.md': taskFile('T-1\nstatus: backlog # mine'),
    'tasks/completed/T-1.md': 'Older',
    'docs/a.md': 'Do it.',
  });
  const moved = completeTask(root, 'tasks/backlog/x/T-1.md');
  expect(moved).toBe('tasks/completed/T-1-copy-2.md');
  expect(readFileSync(join(root, moved), 'utf8')).toBe(taskFile('T-1\nstatus: completed # mine'));
  expect(readFileSync(join(root, 'tasks/completed/T-1.md'), 'utf8')).toBe('Older');
  expect([completeTask(root, moved), completeTask(root, 'docs/a.md')]).toEqual([moved, 'docs/a.md']);
});
