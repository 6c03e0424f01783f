import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { secureHeaders } from 'hono/secure-headers';
import { Fault, messageOf } from '../../model/fault.ts';
import { journalFile } from '../../runs/journal.ts';
import { listOverviews } from '../../runs/overview.ts';
import { readRun, runFolder } from '../../runs/read.ts';
import type { Link } from '../../views/html/document.ts';
import { type Listing, listPage, problemPage } from '../../views/html/list-page.ts';
import { resultOf } from '../../views/result.ts';
import { packageFile } from '../../workspace/folders.ts';
import { lockHolder } from '../../workspace/lock.ts';
import type { Repository } from '../../workspace/repository.ts';
import { pageOf } from '../report/page.ts';
import { guard } from './guard.ts';
import { perform } from './perform.ts';

const MAX_BODY_BYTES = 256 * 1024;

export function createApp(repository: Repository, token: string): Hono {
  const { root } = repository;
  const link: Link = (path, query) => `${path}?${new URLSearchParams({ ...query, token })}`;
  const script = [new URL(import.meta.resolve('idiomorph/dist/idiomorph.min.js')), packageFile('assets/web/live.js')]
    .map((file) => readFileSync(file, 'utf8'))
    .join(';\n');
  const app = new Hono();
  app.use(secureHeaders({ xFrameOptions: 'DENY', referrerPolicy: 'same-origin', strictTransportSecurity: false }));
  app.use(
    guard(token),
    bodyLimit({ maxSize: MAX_BODY_BYTES, onError: (context) => context.text('That is too long.', 413) }),
  );
  app.use((context, next) => {
    context.header('Cache-Control', 'no-store');
    return next();
  });

  app.get('/live.js', (context) => context.body(script, 200, { 'Content-Type': 'text/javascript; charset=utf-8' }));
  app.get('/', (context) => context.html(listPage(listingOf(root, context.req.query('page')), Date.now(), link)));
  app.get('/runs/:id', async (context) => {
    const id = context.req.param('id');
    const version = versionOf(runFolder(root, id));
    if (version && context.req.header('If-None-Match') === version) return context.body(null, 304);
    context.header('ETag', version);
    return context.html(await pageOf(repository, readRun(root, id), link));
  });
  app.post('/runs/:id/steer', async (context) => {
    const note = new URLSearchParams(await context.req.text()).get('note') ?? '';
    return context.text(await perform(root, 'steer', context.req.param('id'), note));
  });
  app.post('/runs/:id/stop', async (context) => context.text(await perform(root, 'stop', context.req.param('id'))));

  app.notFound((context) => refuse(context, new Fault('missing', 'There is no such page.'), link));
  app.onError((error, context) => refuse(context, error, link));
  return app;
}

function listingOf(root: string, page = '1'): Listing {
  const all = listOverviews(root, resultOf);
  const live = new Set(all.filter((overview) => 'view' in overview && overview.view.outcome === 'running'));
  return {
    name: basename(root),
    // By when they began, so that rows do not trade places under the pointer.
    running: [...live].map(({ id }) => readRun(root, id)).sort((one, other) => other.startedAt - one.startedAt),
    ended: all.filter((overview) => !live.has(overview)),
    page: /^[1-9]\d{0,5}$/.test(page) ? Number(page) : 1,
  };
}

/** Stays the same for as long as a run's page does. A live run has none, because its clocks tick. */
function versionOf(folder: string): string | undefined {
  if (!existsSync(journalFile(folder)) || lockHolder(folder) !== undefined) return undefined;
  const { size, mtimeMs } = statSync(journalFile(folder));
  return `"${size}-${mtimeMs}"`;
}

function refuse(context: Context, error: Error, link: Link): Response {
  const kind = error instanceof Fault && error.kind;
  const status = kind === 'missing' ? 404 : kind === 'invalid' ? 400 : 500;
  context.header('ETag', undefined);
  if (context.req.method === 'POST') return context.text(messageOf(error), status);
  return context.html(problemPage(messageOf(error), link), status);
}
