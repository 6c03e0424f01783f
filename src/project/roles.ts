import { Fault } from '../model/fault.ts';
import type { AgentSpec, Agents, Role } from '../model/settings.ts';
import { type Config, splitAgentName } from './config.ts';
import { defined } from './fields.ts';

export interface AgentFlags {
  agent?: string;
  coach?: string;
  model?: string;
}

type Entries = Config['agents'];
type Seat = Role | 'escalate';

const CLAUDE_MODELS: Record<Seat, string> = {
  player: 'sonnet',
  diagnoser: 'sonnet',
  coach: 'opus',
  planner: 'opus',
  escalate: 'opus',
};

/** Who plays each role. Once the user names any agent, code goes only to providers that they named. */
export function assignRoles(configured: Entries, flags: AgentFlags): Agents {
  const entries = withFlags(configured, flags);
  const seat = (role: Seat, inherited?: AgentSpec): AgentSpec => {
    const own = entries[role];
    const spec = own ?? inherited ?? { provider: 'claude' };
    const model = own?.model ?? flags.model ?? spec.model;
    return defined({ ...spec, model: model ?? (spec.provider === 'claude' ? CLAUDE_MODELS[role] : undefined) });
  };

  const { player: named, coach, planner, diagnoser, escalate } = entries;
  const others = [entries.default, ...[named, coach, planner, diagnoser, escalate].map(borrowed)].filter(
    (spec) => !!spec,
  );
  const player = seat('player', others[0]);
  const outsider = others.find((spec) => providerOf(spec) !== providerOf(player));
  return defined({
    player,
    coach: seat('coach', outsider ?? others[0]),
    planner: seat('planner', others[0]),
    diagnoser: seat('diagnoser', others[0]),
    escalate: escalate && seat('escalate'),
  });
}

function withFlags(configured: Entries, flags: AgentFlags): Entries {
  const entries = { ...configured };
  if (flags.agent !== undefined) {
    entries.player = fromFlag('--agent', flags.agent, configured, 'player', flags.model);
    entries.default = fromFlag('--agent', flags.agent, configured, 'default', flags.model);
  }
  if (flags.coach !== undefined) entries.coach = fromFlag('--coach', flags.coach, configured, 'coach', flags.model);
  return entries;
}

/** A flag names only a provider and a model. The rest, such as `base_url`, comes from that provider's entry. */
function fromFlag(flag: string, name: string, configured: Entries, key: keyof Entries, anyModel?: string): AgentSpec {
  const { provider, model = anyModel } = splitAgentName(name);
  const candidates = [configured[key], configured.default, ...Object.values(configured).map(borrowed)];
  const entry = candidates.find((spec) => spec?.provider === provider);
  if (entry) return { ...entry, model: model ?? entry.model };
  if (provider === 'claude' || provider === 'codex') return { provider, model };
  const advice =
    provider === 'acp' || provider === 'command'
      ? `Name its program in autobuild.yaml first: agents: { default: { ${provider}: [program, arguments] } }`
      : 'The provider is claude, codex, acp or command, as in claude:sonnet.';
  throw new Fault('invalid', `${flag} ${name}: no such agent. ${advice}`);
}

/** Another role's entry. Claude has a fitting model for each role; anywhere else the named one may be all there is. */
function borrowed(spec: AgentSpec | undefined): AgentSpec | undefined {
  return spec?.provider === 'claude' && !spec.baseUrl ? { provider: 'claude' } : spec;
}

function providerOf(spec: AgentSpec): string {
  return spec.provider === 'acp' ? spec.command.join(' ') : spec.provider;
}
