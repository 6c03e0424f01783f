import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { Fault, messageOf } from '../model/fault.ts';
import { paint } from '../views/style.ts';
import { openUsersRepository } from '../workspace/repository.ts';
import { createApp } from './dashboard/app.ts';
import { type CommonFlags, printResult } from './output.ts';

const LOOPBACK = '127.0.0.1';
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export async function run(flags: CommonFlags & { port?: number }): Promise<number> {
  const repository = await openUsersRepository(process.cwd());
  const token = randomBytes(24).toString('base64url');
  const server = createServer(getRequestListener(createApp(repository, token).fetch));
  const ended = new Promise((resolve) => {
    for (const signal of SIGNALS) process.once(signal, resolve);
  });
  const url = `http://${LOOPBACK}:${await listen(server, flags.port ?? 0)}/?token=${token}`;
  const advice = 'Whoever has this address can steer and stop runs. Ctrl-C ends the dashboard, and no run.';
  printResult(flags, `The dashboard is at ${paint('cyan', url)}\n${paint('dim', advice)}`, { url });
  await ended;
  server.close();
  server.closeAllConnections();
  return 0;
}

async function listen(server: Server, port: number): Promise<number> {
  try {
    await once(server.listen(port, LOOPBACK), 'listening');
  } catch (error) {
    const cause =
      (error as NodeJS.ErrnoException).code === 'EADDRINUSE' ? 'is in use' : `cannot be used (${messageOf(error)})`;
    throw new Fault(
      'invalid',
      `Port ${port} ${cause}. Name another with --port, or leave it out to take any free one.`,
    );
  }
  return (server.address() as AddressInfo).port;
}
