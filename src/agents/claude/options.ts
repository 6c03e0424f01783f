import type { Options } from '@anthropic-ai/claude-agent-sdk';
import type { AgentCall } from '../agent.ts';

const TOOLS: Record<AgentCall['access'], string[]> = {
  read: ['Read', 'Grep', 'Glob'],
  run: ['Read', 'Grep', 'Glob', 'Bash'],
  write: ['Read', 'Grep', 'Glob', 'Bash', 'Edit', 'Write'],
};

export const QUIET = {
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  DISABLE_AUTOUPDATER: '1',
};

export const UNATTENDED = {
  ...QUIET,
  // The default is ten tries over three minutes, even for a wrong key.
  CLAUDE_CODE_MAX_RETRIES: '2',
  // Otherwise a 400 or 404 makes it try older models unasked.
  CLAUDE_CODE_NO_MODEL_FALLBACK: '1',
  // A background command would hold the call open.
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
};

/** Without these, hooks, MCP servers and CLAUDE.md files in the checkout would take effect. */
export const NO_CONFIGURATION = { settingSources: [], strictMcpConfig: true } satisfies Options;

export function optionsFor(call: AgentCall): Options {
  const servers = call.mcpServers ?? [];
  const append = call.prompt.stable;
  return {
    ...NO_CONFIGURATION,
    cwd: call.checkout.cwd,
    additionalDirectories: [call.checkout.root, call.checkout.temp],
    tools: TOOLS[call.access],
    // Allowing Edit or Write by name would allow them anywhere; `acceptEdits` keeps them to the folders above.
    allowedTools: [...TOOLS.run, ...servers.map(({ name }) => `mcp__${name}`)],
    permissionMode: call.access === 'write' ? 'acceptEdits' : 'dontAsk',
    permissionPrompts: 'none',
    mcpServers: Object.fromEntries(
      servers.map(({ name, command: [command = '', ...args] }) => [name, { command, args, alwaysLoad: true }]),
    ),
    systemPrompt:
      call.access === 'write'
        ? { type: 'preset', preset: 'claude_code', append, excludeDynamicSections: true }
        : append,
    outputFormat: { type: 'json_schema', schema: call.schema },
    // Otherwise "@/some/path" in a task would paste that file in.
    verbatimPrompts: true,
    // Without a title it spends a request on making one.
    title: `${call.item} ${call.role}`,
    includePartialMessages: true,
  };
}
