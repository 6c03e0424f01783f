// The Codex SDK starts its program by itself, so the SDK runs here, inside the sandbox and the call's process group.
// One request comes in on standard input, and the thread's events go out as lines of JSON.
import { json } from 'node:stream/consumers';

const { sdk, threadOptions, conversation, text, outputSchema } = await json(process.stdin);
const { Codex } = await import(sdk);
try {
  const codex = new Codex();
  const thread = conversation ? codex.resumeThread(conversation, threadOptions) : codex.startThread(threadOptions);
  const { events } = await thread.runStreamed(text, { outputSchema });
  for await (const event of events) console.log(JSON.stringify(event));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
