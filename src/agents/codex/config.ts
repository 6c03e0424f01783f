import type { AgentCall } from '../agent.ts';

/** Features that bring in tools a role does not need, or files and processes from outside the call. */
const OFF = [
  'apps',
  'browser_use',
  'computer_use',
  'daemon_auto_start',
  'enable_request_compression',
  'goals',
  'hooks',
  'image_generation',

  'plugins',
  'shell_snapshot',
  'skill_search',
  'sleep_tool',
  'tool_suggest',
  'unbounded_connection_retries',
];

/** The config.toml of one call. */
export function configFor(call: AgentCall): Record<string, unknown> {
  const { root, cwd } = call.checkout;
  // Codex would otherwise keep a server's tools behind a search, and its variables from it.
  const servers = (call.mcpServers ?? []).map(({ name, command: [command, ...args] }) => [
    name,
    { command, args, required: true, omit_tools_from: ['deferred'], env_vars: Object.keys(call.checkout.env) },
  ]);
  return {
    // Our sandbox is around it, and its own does not start inside another.
    sandbox_mode: 'danger-full-access',
    approval_policy: 'never',
    web_search: 'disabled',
    features: Object.fromEntries(OFF.map((feature) => [feature, false])),
    agents: { enabled: false },
    tools: { experimental_request_user_input: { enabled: false } },
    mcp_servers: Object.fromEntries(servers),
    // Nothing in the checkout is configuration: not .codex/, AGENTS.md or skills.
    projects: Object.fromEntries([root, cwd].map((folder) => [folder, { trust_level: 'untrusted' }])),
    project_doc_max_bytes: 0,
    skills: { include_instructions: false, bundled: { enabled: false }, config: mentionedSkills(call) },
    // A login shell would reset PATH.
    allow_login_shell: false,
    check_for_update_on_startup: false,
    analytics: { enabled: false },
  };
}

/** "$name" anywhere in a prompt, even in a diff or a test's output, would load the checkout's skill of that name. */
function mentionedSkills({ prompt, followUp }: AgentCall): { name: string; enabled: false }[] {
  const names = [prompt.stable, prompt.specific, followUp?.text].join(' ').match(/(?<=\$)[\w:-]+/g);
  return [...new Set(names)].map((name) => ({ name, enabled: false }));
}
