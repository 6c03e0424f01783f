import { readdir, rename } from 'node:fs/promises';
import { join } from 'node:path';
import type { Supervisor } from './supervise.ts';

const SUFFIX = '.set-aside';

/** What coding agents read from a project as instructions, settings, hooks or servers to start. */
const AGENT_FILE =
  /^(?:(?:AGENTS?|CLAUDE|CONTEXT|GEMINI|QWEN|KIMI|copilot-instructions)(?:\.\w+)?\.md|opencode\.jsonc?|\.mcp\.json|\.(?:agents|claude|cline|codex|copilot|cursor|gemini|goose|kimi|kiro|opencode|qwen)|\.(?:clinerules|cursorrules|goosehints))$/i;
const COPILOT_FOLDER = /\/\.github\/(?:agents|hooks|instructions|skills)$/;

/**
 * ACP cannot tell an agent to ignore a project's configuration, nor Codex its skills. In a throwaway checkout those
 * files are renamed for the length of the call: they can still be read, and no longer take effect.
 */
export async function setAgentFilesAside(folder: string, supervisor: Supervisor): Promise<void> {
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isDirectory() && !['.git', 'node_modules'].includes(entry.name))
      await setAgentFilesAside(path, supervisor);
    if (!AGENT_FILE.test(entry.name) && !COPILOT_FOLDER.test(path)) continue;
    await rename(path, path + SUFFIX);
    // An agent that may run commands may also have removed it.
    supervisor.afterwards(() => rename(path + SUFFIX, path).catch(() => {}));
  }
}
