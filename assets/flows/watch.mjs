// A flow that lacks an `await` would pass and reject later. So all that it starts is watched, and waited for.
import { setImmediate } from 'node:timers/promises';

const pending = new Set();
const patched = new WeakSet();
let stray = [];
let assertions = 0;

process.on('unhandledRejection', (error) => stray.push(error));
process.on('uncaughtException', (error) => stray.push(error));

/** Runs to the end of everything that `work` began. */
export async function watchedRun(work) {
  stray = [];
  assertions = 0;
  await Promise.resolve()
    .then(work)
    .catch((error) => stray.unshift(error));
  // After an error too, or what is left of this flow would be laid to the next one.
  do {
    await Promise.allSettled(pending);
    await setImmediate();
  } while (pending.size > 0);
  return { error: stray.length > 0 ? (stray[0] ?? 'It threw nothing.') : undefined, assertions };
}

/** Watches the public methods of these objects' classes. */
export function watchCalls(objects) {
  for (const prototype of objects.map(Object.getPrototypeOf).filter((each) => !patched.has(each))) {
    patched.add(prototype);
    for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(prototype))) {
      if (typeof value !== 'function' || name === 'constructor' || name.startsWith('_')) continue;
      prototype[name] = function (...args) {
        return watched(value.apply(this, args));
      };
    }
  }
}

export function watchedExpect(expect) {
  const begin =
    (start) =>
    (subject, ...rest) =>
      watchedMatchers(start(subject, ...rest), subject instanceof Promise);
  const own = { soft: begin(expect), poll: begin(expect.poll) };
  return new Proxy(expect, {
    apply: (_target, _this, args) => own.soft(...args),
    get: (target, name) => own[name] ?? target[name],
  });
}

function watchedMatchers(matchers, unresolved) {
  return new Proxy(
    {},
    {
      get(_target, name) {
        if (name === 'not') return watchedMatchers(matchers.not, unresolved);
        if (name === 'resolves' || name === 'rejects') return watchedMatchers(matchers[name], false);
        if (typeof matchers[name] !== 'function') return matchers[name];
        return (...args) => {
          // A promise is truthy whatever it holds.
          if (unresolved) throw new TypeError('expect() was given a promise. An `await` is missing.');
          assertions++;
          const result = matchers[name](...args);
          return name === 'toPass' ? watched(result.catch(asAssertion)) : watched(result);
        };
      },
    },
  );
}

function asAssertion(error) {
  throw Object.assign(error, { assertion: true });
}

/** The flow gets a promise of its own, which is unhandled only when the flow itself lets it go. */
function watched(result) {
  if (!(result instanceof Promise)) return result;
  pending.add(result);
  return result.finally(() => pending.delete(result));
}
