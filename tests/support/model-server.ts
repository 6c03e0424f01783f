import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { type Block, messagesStream, responsesStream, type Tool, toolsIn } from './model-server-streams.ts';

export { TOKENS_PER_REQUEST } from './model-server-streams.ts';

/** What the model does with one request, in words that fit any agent program. */
export type Move =
  | { run: string }
  | { write: string; content: string }
  | { read: string }
  | { tool: RegExp; input: object }
  | { result: unknown }
  | { say: string }
  | { status: number; headers?: Record<string, string>; error?: object }
  | { hang: true };

export interface ModelRequest {
  headers: IncomingHttpHeaders;
  /** The whole body, for looking for words in. */
  text: string;
  model: string;
  tools: string[];
}

/**
 * A model on loopback that speaks Anthropic's Messages stream and OpenAI's Responses stream. It plays `moves` in order,
 * one a request. An error that comes last is repeated.
 */
export async function startModelServer(...moves: (Move | ((request: ModelRequest) => Move))[]) {
  const requests: ModelRequest[] = [];
  let sideRequests = 0;
  let owesLastWord = false;

  const server = createServer(async (incoming, response) => {
    const raw = await text(incoming);
    const stream = /\/(messages|responses|invoke[\w-]*)(\?|$)/.exec(incoming.url ?? '')?.[1];
    if (!stream) return void response.writeHead(404).end();
    const body = JSON.parse(raw);
    const tools = toolsIn(body);
    const send = (block: Block) =>
      sendEvents(response, (stream === 'messages' ? messagesStream : responsesStream)(block, body.model));
    // A request without tools is a program's own business, such as a title for the conversation.
    if (tools.length === 0) {
      sideRequests++;
      return send({ text: 'Title' });
    }

    const request = { headers: incoming.headers, text: raw, model: body.model, tools: tools.map(({ name }) => name) };
    requests.push(request);
    // After an MCP tool has taken the result, the agent asks once more.
    if (owesLastWord && raw.lastIndexOf('Recorded. End') > raw.lastIndexOf('Not recorded')) {
      owesLastWord = false;
      return send({ text: 'Done.' });
    }
    const next = (moves.length === 1 && 'status' in moves[0] ? moves[0] : moves.shift()) ?? { say: 'Done.' };
    const move = typeof next === 'function' ? next(request) : next;
    owesLastWord = 'result' in move && request.tools.some((name) => name.endsWith('submit_result'));
    if ('status' in move) sendError(response, move);
    else if (!('hang' in move)) send(blockFor(move, tools));
  });
  // Codex tries a WebSocket first, and this answer makes it go on over HTTP at once.
  server.on('upgrade', (_, socket) => socket.end('HTTP/1.1 426 Upgrade Required\r\ncontent-length: 0\r\n\r\n'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    url,
    requests,
    sideRequests: () => sideRequests,
    close,
    /** As a proxy it refuses everything, so no program under test reaches another host. */
    offline: { HTTPS_PROXY: url, AWS_EC2_METADATA_DISABLED: 'true', METADATA_SERVER_DETECTION: 'none' },
  };
}

/** A tool that the program did not offer is called all the same, as a wayward model would. */
function blockFor(move: Exclude<Move, { status: number } | { hang: true }>, tools: Tool[]): Block {
  const find = (name: RegExp) => tools.find((tool) => name.test(tool.name));
  if ('say' in move) return { text: move.say };
  if ('tool' in move) return { ...(find(move.tool) ?? { name: move.tool.source }), input: move.input };
  if ('result' in move) {
    const tool = find(/^StructuredOutput$|submit_result$/);
    return tool ? { ...tool, input: move.result } : { text: JSON.stringify(move.result) };
  }
  const codex = find(/^exec(_command)?$/);
  if (codex) {
    const input = { cmd: asShellCommand(move) };
    // Its newer models reach every tool through a script.
    return {
      ...codex,
      input: codex.name === 'exec' ? `text(await tools.exec_command(${JSON.stringify(input)}))` : input,
    };
  }
  const claude = find(/^Read$/);
  if ('run' in move) return { name: claude ? 'Bash' : 'bash', input: { command: move.run, description: 'Run it' } };
  const path = { [claude ? 'file_path' : 'filePath']: 'read' in move ? move.read : move.write };
  if ('read' in move) return { name: claude ? 'Read' : 'read', input: path };
  return { name: claude ? 'Write' : 'write', input: { ...path, content: move.content } };
}

function asShellCommand(move: Extract<Move, { run: string } | { read: string } | { write: string }>) {
  if ('run' in move) return move.run;
  if ('read' in move) return `cat ${move.read}`;
  const lines = move.content.replace(/\n$/, '').replace(/^/gm, '+');
  return `apply_patch <<'PATCH'\n*** Begin Patch\n*** Add File: ${move.write}\n${lines}\n*** End Patch\nPATCH`;
}

function sendEvents(response: ServerResponse, events: { type: string }[]) {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
}

function sendError(response: ServerResponse, { status, headers, error }: Extract<Move, { status: number }>) {
  const type = { 401: 'authentication_error', 429: 'rate_limit_error', 529: 'overloaded_error' }[status] ?? 'api_error';
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(JSON.stringify({ type: 'error', error: { type, message: `scripted ${type}`, ...error } }));
}
