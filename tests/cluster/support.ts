import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Client, Connection } from '@temporalio/client';
import getPort from 'get-port';
import { onTestFinished, vi } from 'vitest';
import { startCli, until } from '../support/cli.ts';
import { commitFiles, git, temporaryFolder } from '../support/repository.ts';

/** A development server on loopback, with a database that outlasts a restart. */
export async function startServer() {
  const folder = temporaryFolder();
  const port = await getPort();
  const address = `127.0.0.1:${port}`;
  const connection = Connection.lazy({
    address,
    interceptors: [],
    channelArgs: { 'grpc.max_reconnect_backoff_ms': 200 },
  });
  const args = ['server', 'start-dev', '--headless', '--ip', '127.0.0.1', '--port', port, '--db-filename', 'db'];
  let child: ChildProcess;

  async function start() {
    child = spawn('temporal', args, { cwd: folder, env: { PATH: process.env.PATH, HOME: folder }, stdio: 'ignore' });
    await vi.waitFor(() => connection.workflowService.describeNamespace({ namespace: 'default' }), 60_000);
  }

  async function kill() {
    if (child.kill('SIGKILL')) await once(child, 'exit');
  }

  onTestFinished(() => connection.close().then(kill));
  await start();
  return { address, start, kill, client: new Client({ connection }) };
}

/** Gives a scripted project an `origin`, and a way to start workers, each in a clone and a home of its own. */
export function onCluster(project, server, env = {}) {
  const origin = join(project.folder, 'origin.git');
  commitFiles(project.root, {});
  git(project.folder, 'clone', '-q', '--bare', project.root, origin);
  project.git('remote', 'add', 'origin', origin);

  function clone(name) {
    const [root, home] = [join(project.folder, name), join(project.folder, `${name}-home`)];
    git(project.folder, 'clone', '-q', origin, root);
    mkdirSync(home);
    return {
      root,
      git: (...args) => git(root, ...args),
      async start(flags = ['--no-sandbox'], more = {}) {
        const worker = startCli(root, home, ['worker', '--cluster', server.address, ...flags], more);
        await until(() => worker.printed.stdout.includes('serves queue') || worker.child.exitCode !== null);
        if (worker.child.exitCode !== null) throw new Error((await worker.ended).text);
        return worker;
      },
    };
  }

  return {
    clone,
    start: (...args) => project.start([...args, '--cluster', server.address, '--json'], { env }),
    refsOnOrigin: () => git(origin, 'for-each-ref', '--format=%(refname)').split('\n'),
  };
}

/** The text of every payload in the histories of these workflows. */
export async function historyText({ client }, ids) {
  const texts = [];
  for (const id of ids) {
    JSON.stringify(await client.workflow.getHandle(id).fetchHistory(), (_name, value) => {
      if (value?.metadata?.encoding) texts.push(Buffer.from(value.data ?? '', 'base64').toString());
      return value;
    });
  }
  return texts.join('\n');
}
