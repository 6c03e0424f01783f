import { randomUUID } from 'node:crypto';
import type { McpServer } from '@agentclientprotocol/sdk';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv';
import type { AgentCall } from '../agent.ts';
import { serveOnLoopback } from '../loopback.ts';
import type { Supervisor } from '../supervise.ts';

export const RESULT_TOOL = 'submit_result';

export interface ResultTool {
  server: McpServer;
  /** The latest result that fitted the schema. */
  output(): unknown;
}

/** ACP has no output schema, so the result comes through an MCP tool, which sends one that does not fit back. */
export async function serveResultTool(call: AgentCall, supervisor: Supervisor): Promise<ResultTool> {
  const validate = new AjvJsonSchemaValidator().getValidator(call.schema);
  const path = `/${randomUUID()}`;
  let output: unknown;

  const submit = (result: unknown): { isError: boolean; content: { type: 'text'; text: string }[] } => {
    const { valid, errorMessage } = validate(result);
    if (valid) output = result;
    const text = valid ? 'Recorded. End your turn now.' : `Not recorded: ${errorMessage}. Correct it and call again.`;
    return { isError: !valid, content: [{ type: 'text', text }] };
  };
  const tool = {
    name: RESULT_TOOL,
    description: 'Hands in your result. Call it once, when your work is finished.',
    inputSchema: { ...call.schema, type: 'object' },
    annotations: { readOnlyHint: true },
  };

  const origin = await serveOnLoopback(supervisor, async (request, response) => {
    if (request.url !== path) return void response.writeHead(404).end();
    if (request.method !== 'POST') return void response.writeHead(405).end();
    const server = new Server({ name: 'autobuild', version: '1' }, { capabilities: { tools: {} } });
    server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: [tool] }));
    server.setRequestHandler(CallToolRequestSchema, ({ params }) => submit(params.arguments));
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined, enableJsonResponse: true });
    await server.connect(transport);
    await transport.handleRequest(request, response);
  });
  return { server: { type: 'http', name: 'autobuild', url: origin + path, headers: [] }, output: () => output };
}

/** Not every agent takes the tool: Gemini CLI starts no MCP server in a folder that it does not trust. */
export function askForResult(call: AgentCall): string {
  return [
    `When you have finished, hand in your result by calling the ${RESULT_TOOL} tool.`,
    'If you have no such tool, end your last message with the result, as a json code block that fits this schema:',
    JSON.stringify(call.schema),
  ].join('\n');
}
