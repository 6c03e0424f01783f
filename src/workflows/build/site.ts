import type { BuildPlan, Contracted, Handoff, Sprint, Trial } from '../../model/build.ts';
import type { BuildSteps, KeptFlow } from '../../model/build-steps.ts';
import type { Landing } from '../../model/graph.ts';

/** What the sprints of one build share. */
export interface Site {
  steps: BuildSteps;
  runId: string;
  base: string;
  plan: BuildPlan;
  /** Whether a stronger player stands by for a stall. */
  escalate: boolean;
  /** Those of the spec, and those added since. */
  sprints: Map<string, Sprint>;
  /** As earlier invocations left them. */
  contracts: Contracted[];
  handoffs: Map<string, Handoff>;
  /** The smoke that each corrective sprint is to mend. */
  smokes: Map<string, Trial>;
  landings: Landing[];
}

/** The landings whose work is in a commit that the branch has stood on. */
export function landedIn({ landings, base: first }: Site, base: string): Landing[] {
  const own = landings.findIndex(({ commit }) => commit === base);
  if (own >= 0 || base === first) return landings.slice(0, own + 1);
  // The person made this commit.
  const next = landings.findIndex((landing) => landing.base === base);
  return next >= 0 ? landings.slice(0, next) : landings;
}

export function keptFlows(landings: Landing[]): KeptFlow[] {
  return landings.flatMap(({ item, decision }) =>
    (decision.verdict?.flows ?? []).map((flow) => ({ sprint: item, flow })),
  );
}

/** A backend may be a library or a command-line tool. Once it has served, it must go on doing so. */
export function needsServer({ plan, handoffs }: Site, landings: Landing[]): boolean {
  return plan.type !== 'backend' || landings.some(({ item }) => handoffs.get(item)?.start);
}
