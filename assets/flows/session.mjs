import { setTimeout as sleep } from 'node:timers/promises';
import { watchCalls, watchedExpect, watchedRun } from './watch.mjs';

const AsyncFunction = (async () => {}).constructor;
const TIMEOUTS = { patient: { expect: 5000, action: 10_000 }, hasty: { expect: 2000, action: 3000 } };
const NAVIGATION_MS = 20_000;
const QUIET_MS = 3000;
/** An element that never came, a connection that dropped, or an answer that is not the JSON it should be. */
const APP_ERROR = /ECONN|socket hang up|net::ERR_|Timeout \d+ms exceeded|\bJSON\b/;

const noPage = new Proxy(
  {},
  {
    get() {
      throw new ReferenceError('There is no browser here, so a flow can use only `request`.');
    },
  },
);

/** One user of the app: a page and a request client that share their cookies. */
export async function openSession(playwright, browser, baseURL, hasty) {
  const timeouts = TIMEOUTS[hasty ? 'hasty' : 'patient'];
  const context = browser && (await browser.newContext({ baseURL }));
  const request = context ? context.request : await playwright.request.newContext({ baseURL, timeout: 10_000 });
  const page = context ? await context.newPage() : undefined;
  context?.setDefaultTimeout(timeouts.action);
  context?.setDefaultNavigationTimeout(NAVIGATION_MS);
  const traffic = watchTraffic(request, page);
  watchCalls(page ? [request, page, page.locator('html'), page.keyboard, page.mouse] : [request]);
  const expect = watchedExpect(playwright.expect.configure({ timeout: timeouts.expect }));

  async function attempt(work) {
    const { error, assertions } = await watchedRun(work);
    await traffic.quiet();
    return { ...(error !== undefined && describe(error)), assertions, requests: [...traffic.seen] };
  }

  return {
    visit: () => attempt(() => page?.goto('/')),
    reload: () => attempt(() => page?.reload()),
    async run(code, mustAssert) {
      // The inner function lets a flow declare a `page` of its own.
      const source = `await (async () => {\n${code}\n})();`;
      let flow;
      try {
        flow = new AsyncFunction('page', 'request', 'expect', source);
      } catch (error) {
        return { status: 'broken', certain: true, message: `It is not valid JavaScript: ${error.message}` };
      }
      const result = await attempt(() => flow(page ?? noPage, request, expect));
      if (!mustAssert || result.status || result.assertions > 0 || /\bthrow\b|\.waitFor/.test(code)) return result;
      return { ...result, status: 'broken', certain: true, message: 'It asserts nothing, so it cannot fail.' };
    },
    close: () => (context ? context.close() : request.dispose()),
  };
}

function describe(error) {
  const message = String(error?.message ?? error);
  const assertion = error?.matcherResult !== undefined || error?.assertion;
  const isApps =
    assertion || (!(error instanceof TypeError || error instanceof ReferenceError) && APP_ERROR.test(message));
  return { status: isApps ? 'failed' : 'broken', message: isApps ? message : `${error?.name ?? 'Error'}: ${message}` };
}

/** Notes what the app was asked, and waits for the page's own requests, which a reload would cut off. */
function watchTraffic(request, page) {
  const seen = new Set();
  const open = new Set();
  const note = (method, response) => seen.add(`${method} ${new URL(response.url()).pathname} ${response.status()}`);
  const fetch = Object.getPrototypeOf(request).fetch;
  request.fetch = async (url, options) => {
    const response = await fetch.call(request, url, options);
    note(options?.method ?? 'GET', response);
    return response;
  };
  const isCall = (sent) => ['fetch', 'xhr'].includes(sent.resourceType());
  page?.on('request', (sent) => isCall(sent) && open.add(sent));
  page?.on('requestfailed', (sent) => open.delete(sent));
  page?.on('response', (response) => open.delete(response.request()) && note(response.request().method(), response));
  return {
    seen,
    async quiet() {
      for (let waited = 0; open.size > 0 && waited < QUIET_MS; waited += 20) await sleep(20);
      open.clear();
    },
  };
}
