import type { Feedback } from '../../model/decision.ts';
import type { Gate } from '../../model/evidence.ts';

// Approved work goes back to its player, at no cost in turns, when other work has moved under it.

const COMBINED =
  'This work was approved. It has since been combined with other work that was finished meanwhile, and the worktree holds both. Make the two work together, and keep what each was meant to do.';

export function conflictFeedback({ conflicts, remarks }: { conflicts: string[]; remarks: string[] }): Feedback {
  return { conflicts, advice: [{ heading: 'What git says', text: remarks.join('\n') }], free: true };
}

export function gateFeedback(gates: Gate[]): Feedback {
  return { gates, advice: [{ heading: 'Why this fails now', text: COMBINED }], free: true };
}
