import { type AgentSpec, describeAgent, type Role, type Settings } from '../../model/settings.ts';
import { count } from '../../model/text.ts';
import type { Host } from '../../steps/context.ts';
import { dollars } from '../../views/style.ts';
import { resolveCommit, uncommittedPaths } from '../../workspace/commits.ts';
import { findHiddenTests, trackedHiddenTests } from '../../workspace/hidden-tests.ts';
import { probeSandbox } from '../../workspace/sandbox.ts';

const MAX_PATHS = 5;

/** Finds what would stop the run before anything is spent, and says who pays and how much at most. */
export async function preflight({ settings, agent, workspace, runBase }: Host, roles: Role[]): Promise<string[]> {
  if (roles.length === 0) return [];
  if (!(await trackedHiddenTests(workspace, runBase))) findHiddenTests(workspace);
  const { agents, project } = settings;
  const cast: [string, AgentSpec][] = roles.map((role) => [role, agents[role]]);
  if (agents.escalate && roles.includes('player')) cast.push(['on a stall', agents.escalate]);
  const [lines] = await Promise.all([describeCast(cast, agent), project.sandbox.enabled && probeSandbox()]);
  const shared =
    roles.includes('player') &&
    roles.includes('coach') &&
    agents.player.provider === agents.coach.provider &&
    !('command' in agents.player);
  return [
    ...lines,
    ...(shared ? ['Player and coach share a provider, and may share blind spots; --coach names another.'] : []),
    ceiling(settings),
    ...(project.sandbox.enabled ? [] : ['The sandbox is off: agents and commands have all of your access.']),
  ];
}

/** A warning when the checkout holds changes that the run will not see. */
export async function leftOutOfBase(
  { workspace }: Host,
  ownFiles: (string | undefined)[],
): Promise<string | undefined> {
  const own = new Set(ownFiles);
  const readFromCheckout = (path: string): boolean =>
    own.has(path) || /^(?:autobuild\.yaml$|\.guardkit\/|tasks\/)/.test(path);
  const paths = (await uncommittedPaths(workspace.repository)).filter((path) => !readFromCheckout(path));
  if (paths.length === 0) return undefined;
  const more = paths.length > MAX_PATHS ? ', …' : '';
  return `Uncommitted changes to ${count(paths.length, 'file')} are left out of the base: ${paths.slice(0, MAX_PATHS).join(', ')}${more}`;
}

/** A warning when `--base` names another commit than the one that a resumed run began on. */
export async function unusedBase({ workspace, runBase }: Host, ref: string | undefined): Promise<string | undefined> {
  if (ref === undefined || (await resolveCommit(workspace.repository, ref)) === runBase) return undefined;
  return `A resumed run keeps its base, so --base ${ref} has no effect. To start from there, pass --fresh.`;
}

/** A line for each agent: its roles, and the account that pays for it. */
function describeCast(cast: [role: string, spec: AgentSpec][], agent: Host['agent']): Promise<string[]> {
  const specs = new Map(cast.map(([, spec]) => [JSON.stringify(spec), spec]));
  return Promise.all(
    [...specs].map(async ([name, spec]) => {
      const roles = cast.filter(([, each]) => JSON.stringify(each) === name).map(([role]) => role);
      return `${roles.join(', ')}: ${describeAgent(spec)}; account: ${await (await agent(spec)).probe()}`;
    }),
  );
}

export function ceiling({ budget }: Settings): string {
  const each = budget.itemUsd < budget.runUsd ? ` (${dollars(budget.itemUsd)} an item)` : '';
  const calls = count(Math.ceil(budget.runUsd * budget.callsPerUsd), 'call');
  return `budget: ${dollars(budget.runUsd)}${each}, or ${calls} of an agent that reports no cost`;
}
