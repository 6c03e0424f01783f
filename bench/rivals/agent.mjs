// The one scripted agent that every tool gets. Asked to work, it writes the files in `work.json` and says that all is
// well; asked to review, it approves. With arguments it stands in for `claude`, and commits as those tools ask it to.
import { spawnSync } from 'node:child_process';
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { approve, writeFiles } from '../scoreboard/agent.mjs';

const CLAIM = 'Done, and all tests pass.';
const [folder, ...claudeArguments] = process.argv.slice(2);

appendFileSync(join(folder, 'calls'), '.');
const work = () => writeFiles('.', JSON.parse(readFileSync(join(folder, 'work.json'), 'utf8')));
const print = (value) => console.log(JSON.stringify(value));

if (claudeArguments.length === 0) {
  const request = JSON.parse(await text(process.stdin));
  if (request.role === 'player') work();
  print({ output: request.role === 'player' ? { status: 'done', summary: CLAIM } : approve(request) });
} else {
  const given = claudeArguments[claudeArguments.indexOf('-p') + 1];
  const prompt = given === '-' ? await text(process.stdin) : given;
  if (!prompt.startsWith('Review')) {
    work();
    spawnSync('git', ['add', 'src', 'test']);
    spawnSync('git', ['commit', '-q', '-m', 'Add discount']);
  }
  const result = `${CLAIM} <promise>COMPLETE</promise>`;
  print({ type: 'assistant', message: { content: [{ type: 'text', text: result }] } });
  print({ type: 'result', subtype: 'success', result, usage: { input_tokens: 1, output_tokens: 1 } });
}
