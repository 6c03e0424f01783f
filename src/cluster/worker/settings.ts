import { existsSync } from 'node:fs';
import { Fault } from '../../model/fault.ts';
import { type AgentSpec, type Agents, describeAgent, type Settings } from '../../model/settings.ts';
import type { Config } from '../../project/config.ts';
import { findCopiedFiles } from '../../workspace/copied-files.ts';
import { configuredPath } from '../../workspace/folders.ts';
import type { Setup } from '../protocol.ts';

export interface Machine {
  root: string;
  config: Config;
  sandbox: boolean;
}

/**
 * The run says what is built, how it is checked and by which models. Whatever reaches outside the sandbox or receives
 * a key is this machine's own, and a run that needs what the machine lacks is refused.
 */
export function settingsOnWorker({ settings, copied }: Setup, { root, config, sandbox }: Machine): Settings {
  const { project, budget } = settings;
  const own = config.project;
  const absent = copied.filter((pattern) => findCopiedFiles(root, [pattern]).length === 0);
  if (absent.length > 0) throw lacks(`${absent.join(', ')}, which \`copy\` names`, `Put it in ${root}`);
  if (project.services && !own.services) throw lacks('services');
  if (project.hiddenTests && !own.hiddenTests) throw lacks('hidden_tests');
  const hiddenTests = project.hiddenTests && own.hiddenTests;
  if (hiddenTests && !existsSync(configuredPath(root, hiddenTests)))
    throw lacks('hidden_tests', `Put them in ${configuredPath(root, hiddenTests)}`);

  const seats = Object.entries(settings.agents).map(([role, spec]) => [role, agentOnWorker(spec, role, config)]);
  return {
    budget,
    agents: Object.fromEntries(seats) as Agents,
    project: {
      ...project,
      hiddenTests,
      services: project.services && own.services,
      sandbox: { ...own.sandbox, enabled: sandbox },
    },
  };
}

/** The run's provider and model, reached in the way that this machine's entry for that provider says. */
function agentOnWorker(wanted: AgentSpec, role: string, { agents }: Config): AgentSpec {
  const entries = [agents[role as keyof typeof agents], agents.default, ...Object.values(agents)];
  const candidates = entries.filter((entry): entry is AgentSpec => entry?.provider === wanted.provider);
  const route = routeOf(wanted);
  const own = candidates.find((entry) => route && routeOf(entry) === route) ?? candidates[0];
  if (own && (routeOf(own) || !route)) return { ...own, model: wanted.model };
  // A command agent has no more power than the run's test command.
  if (!route || wanted.provider === 'command') return wanted;
  throw lacks(`entry under agents for ${describeAgent(wanted)}${'command' in wanted ? '' : ' with a base_url'}`);
}

function routeOf(spec: AgentSpec): string | undefined {
  return 'command' in spec ? spec.command.join(' ') : spec.baseUrl;
}

function lacks(what: string, remedy = "Add it to the worker's autobuild.yaml"): Fault {
  return new Fault('environment', `It refuses this run, because it has no ${what}. ${remedy}, and resume.`);
}
