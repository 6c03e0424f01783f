import { createHash, timingSafeEqual } from 'node:crypto';
import type { MiddlewareHandler } from 'hono';

/** Any port, so that a forwarded one works. Another site's name stays refused when it resolves to this machine. */
const LOCAL_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

/** Lets through only a request that has the token, is addressed to this machine, and comes from no other site. */
export function guard(token: string): MiddlewareHandler {
  const expected = hashOf(token);
  return async (context, next) => {
    const { host = '', origin } = context.req.header();
    if (!LOCAL_HOST.test(host)) return context.text('The dashboard answers only at 127.0.0.1 and localhost.', 403);
    if (origin !== undefined && origin !== `http://${host}`)
      return context.text('The dashboard answers only its own pages.', 403);
    if (!timingSafeEqual(hashOf(context.req.query('token') ?? ''), expected))
      return context.text(
        'Open the whole address that `autobuild dashboard` printed. Its token is new at each start.',
        401,
      );
    return next();
  };
}

/** Of one length, whatever was sent. */
function hashOf(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}
