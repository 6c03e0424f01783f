import { expect, test } from 'vitest';
import { readNews } from '../../src/cluster/client/history.ts';

const payloads = (value) => ({ payloads: [{ data: Buffer.from(JSON.stringify(value)) }] });
const marker = (...news) => ({ markerRecordedEventAttributes: { details: { result: payloads(news) } } });
const refusal = (code) => Object.assign(new Error('Refused.'), { code, details: '', metadata: {} });

/** What a reader that has `seen` some news takes from a server that gives these answers in turn. */
async function read(seen, answers) {
  async function getWorkflowExecutionHistory() {
    const answer = answers.shift();
    if (answer instanceof Error) throw answer;
    return { history: { events: answer }, nextPageToken: Buffer.from(answers.length > 0 ? 'more' : '') };
  }
  const taken = [];
  for await (const { news, ending } of readNews(
    { client: { workflowService: { getWorkflowExecutionHistory } } },
    'run',
    seen,
  ))
    taken.push(...news.map((each) => each.news), ...(ending ? [ending.outcome] : []));
  return taken;
}

test('each piece of news is given once, also when the server disowns its token and the history is read again', async () => {
  const end = { workflowExecutionCompletedEventAttributes: { result: payloads({ outcome: 'approved' }) } };
  const answers = [[marker('a', 'b'), marker('c')], refusal(3), [marker('a', 'b')], [marker('c'), marker('d'), end]];
  expect(await read(1, answers)).toEqual(['b', 'c', 'd', 'approved']);
});

test('a run that the server has forgotten ends in an error, and one that it terminated is interrupted', async () => {
  expect(await read(0, [refusal(5)])).toEqual(['error']);
  expect(await read(0, [[marker('a'), { workflowExecutionTerminatedEventAttributes: {} }]])).toEqual([
    'a',
    'interrupted',
  ]);
});
