import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { whyCannotStart } from '../../../src/evidence/runners/cannot-start.ts';
import { readEvents } from '../../../src/evidence/runners/events.ts';
import { TapRecorder } from '../../../src/evidence/runners/tap.ts';
import { listed, messageOf, project } from './project.ts';

const JUNIT = `\uFEFF<?xml version="1.0"?>\r
<testsuites><testsuite name="Cart">\r
  <testcase classname="shop.CartTest" name="007" file="CartTest.java" line="4"/>
  <testcase name="adds"><failure message="expected: &lt;1&gt;&#10;but was: &lt;2&gt;"><![CDATA[trace]]></failure></testcase>
  <testsuite name="Inner"><testcase name="later"><skipped/></testcase></testsuite>
</testsuite></testsuites>`;

const TRX = `<TestRun xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010"><Results>
  <UnitTestResult testName="Cart.Holds" outcome="Passed"/>
  <UnitTestResult testName="Cart.Later" outcome="NotExecuted"/>
  <UnitTestResult testName="Cart.Adds" outcome="Failed"><Output><ErrorInfo>
    <Message>Expected 1, got 2</Message><StackTrace>at Cart.Adds() in Cart.cs:line 12</StackTrace>
  </ErrorInfo></Output></UnitTestResult>
</Results></TestRun>`;

const TAP = `TAP version 14
# Subtest: cart
    ok 1 - holds
    not ok 2 - adds
      ---
      expected: 1
      actual: 2
      ...
    1..2
not ok 1 - cart
not ok 2 - later # TODO
1..2
`;

describe('report files', () => {
  test('reads the JUnit XML and TRX that the run wrote', async () => {
    const { run } = project({ junit: JUNIT, trx: TRX });
    const result = await run('sleep 0.05; mkdir out; cp junit out/TEST-Cart.xml; cp trx out/run.trx');
    expect(listed(result)).toEqual([
      'failed  Cart > adds',
      'failed Cart.cs:12 Cart.Adds',
      'passed  Cart.Holds',
      'passed CartTest.java:4 shop.CartTest > 007',
      'skipped  Cart.Later',
      'skipped  Inner > later',
    ]);
    expect(result).toMatchObject({ runners: ['JUnit XML', 'TRX'], complete: true });
    expect(messageOf(result, 'adds')).toBe('expected: <1>\nbut was: <2>\ntrace');
    expect((await run('true')).tests).toBeUndefined();
  });

  test('a committed report never counts, touched or copied, and a torn one is not complete', async () => {
    const { run } = project({ 'report.xml': JUNIT });
    const forged = await run('sleep 0.05; touch report.xml; cp report.xml copy.xml');
    expect(forged).toMatchObject({ runners: [], complete: true, exitCode: 0 });

    const write = (text: string) => run(`sleep 0.05; echo '${text}' > new.xml`);
    expect(await write('<testsuite><testcase name="a"/>')).toMatchObject({ tests: [], complete: false });
    expect(await write('<testsuite><testcase name="a"/></testsuite>')).toMatchObject({
      tests: [{ name: ['a'] }],
      complete: true,
    });
  });
});

describe('TAP', () => {
  test('reads nested tests among other output, and holds each stream to its plan', async () => {
    const { run } = project({ tap: TAP });
    const result = await run('echo building; cat tap');
    expect(listed(result)).toEqual(['failed  cart > adds', 'passed  cart > holds', 'skipped  later']);
    expect(result).toMatchObject({ runners: ['TAP'], complete: true });
    expect(messageOf(result, 'adds')).toBe('expected: 1\nactual: 2');
    expect((await run(String.raw`cat tap; printf 'TAP version 13\n1..2\nok 1\n'`)).complete).toBe(false);
    expect(listed(await run(String.raw`printf 'TAP version 13\n# cart\nok 1 equal\n1..1\n'`))).toEqual([
      'passed  cart > equal',
    ]);
    expect((await run('echo ok 1 file copied')).tests).toBeUndefined();
  });

  test('gives the same results wherever the output is split', async () => {
    const text = `noise\r\n${TAP.replaceAll('\n', '\r\n')}`;
    const read = (chunks: string[]) => {
      const recorder = new TapRecorder();
      for (const chunk of chunks) recorder.add(chunk);
      return recorder.reports();
    };
    const whole = await read([text]);
    expect(whole[0]?.tests).toHaveLength(3);
    const property = fc.asyncProperty(fc.nat(text.length), async (cut) => {
      expect(await read([text.slice(0, cut), text.slice(cut)])).toEqual(whole);
    });
    await fc.assert(property, { seed: 1, numRuns: 50 });
  });
});

test('a report that is cut off anywhere is never complete, and keeps its whole lines', () => {
  const events = [{ event: 'start' }, { event: 'test', name: ['a'], status: 'passed' }, { event: 'end' }];
  const text = events.map((event) => JSON.stringify(event)).join('\n');
  for (let cut = 0; cut < text.length; cut++) {
    const { complete, tests } = readEvents(text.slice(0, cut));
    expect([complete, tests.length]).toEqual([false, cut >= text.lastIndexOf('\n') ? 1 : 0]);
  }
});

describe('a runner that cannot start', () => {
  test('is told by the shell', async () => {
    const result = await project({}).run('no-such-runner --all');
    expect(result.cannotStart).toMatch(/no-such-runner: (command )?not found/);
  });

  test.each([
    [1, '/usr/bin/python3: No module named pytest', undefined, true],
    [1, 'npm error Missing script: "test"', undefined, true],
    [2, 'make: pytest: No such file or directory\nmake: *** [Makefile:2: test] Error 127', undefined, true],
    [1, 'sh: 1: jest: not found\n ELIFECYCLE  Test failed.', undefined, true],
    [127, 'sh: 1: mocha: not found', [{ name: ['a'], status: 'passed' }], true],
    [127, 'sh: 1: tool: not found', [{ name: ['a'], status: 'failed' }], false],
    [1, 'sh: 1: tool: not found', undefined, false],
    [1, '/usr/bin/python3: No module named pytest', [], false],
    [1, "ModuleNotFoundError: No module named 'shop'", undefined, false],
    [0, 'sh: 1: tool: not found', undefined, false],
  ])('exit %i with %j', (exitCode, output, tests, expected) => {
    expect(Boolean(whyCannotStart({ exitCode, output, tests }))).toBe(expected);
  });
});
