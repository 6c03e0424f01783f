import type { BlobRef } from './blobs.ts';
import type { AgentStepInput, Answer, StepInput } from './steps.ts';

export interface PlanSteps {
  /** A plan that has passed every check, as a blob. */
  draftPlan(input: AgentStepInput & { description: string; commit: string }): Promise<Answer<BlobRef>>;
  writePlan(input: StepInput & { plan: BlobRef }): Promise<{ id: string; file: string }>;
}
