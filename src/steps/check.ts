import { gatherEvidence, measureBase as measure } from '../evidence/gather.ts';
import type { Evidence } from '../model/evidence.ts';
import type { CheckInput } from '../model/steps.ts';
import { evidenceContext, type StepContext } from './context.ts';

export async function measureBase({ base }: { base: string }, context: StepContext): Promise<null> {
  const { notices } = await measure(evidenceContext(context), base);
  for (const text of notices) context.emit({ type: 'notice', level: 'warning', text });
  return null;
}

export function check({ item, base, commit, previous }: CheckInput, context: StepContext): Promise<Evidence> {
  const { id: itemId, profile, mode, plannedFiles, scope, protect } = item;
  return gatherEvidence(evidenceContext(context), {
    base,
    commit,
    previous,
    itemId,
    profile,
    mode,
    plannedFiles,
    scope,
    protect,
  });
}
