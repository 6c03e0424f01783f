// Runs flows, which are a model's code, away from the harness. One JSON order a line comes in, and one reply goes out.
import { createRequire } from 'node:module';
import { createInterface } from 'node:readline';
import { look } from './look.mjs';
import { openSession } from './session.mjs';

const settings = JSON.parse(process.argv[2]);
const playwright = createRequire(import.meta.url)(`${settings.playwright}/test.js`);
const reply = process.stdout.write.bind(process.stdout);
// What a flow prints must not be taken for a reply.
process.stdout.write = () => true;

let launched;
let session;

function browser() {
  launched ??= playwright.chromium.launch(settings.launch);
  return launched;
}

const orders = {
  async open({ url, withPage, hasty }) {
    await session?.close();
    session = await openSession(playwright, withPage ? await browser() : undefined, url, hasty);
    return session.visit();
  },
  run: ({ code, mustAssert }) => session.run(code, mustAssert),
  /** Runs a check in a browser that has stored nothing, and leaves the session as it is. */
  async elsewhere({ url, code }) {
    const other = await openSession(playwright, await browser(), url, true);
    await other.visit();
    return other.run(code).finally(other.close);
  },
  reload: () => session.reload(),
  look: async ({ url }) => look(await browser(), url, settings.axe),
};

for await (const line of createInterface({ input: process.stdin })) {
  const order = JSON.parse(line);
  const result = await orders[order.name](order).catch((error) => ({ fault: error.message }));
  // A browser that has crashed says nothing about the app.
  const lost = (await launched?.catch(() => {}))?.isConnected() === false;
  reply(`${JSON.stringify(lost ? { fault: 'The browser ended by itself.' } : result)}\n`);
}
process.exit();
