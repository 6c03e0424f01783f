import type { Gate } from './evidence.ts';
import type { GraphSteps } from './graph.ts';
import type { StepInput } from './steps.ts';

export interface SmokeCommand {
  command: string;
  expectedExit: number;
  timeoutSeconds?: number;
}

export interface FeatureSteps extends GraphSteps {
  smoke(input: StepInput & SmokeCommand & { commit: string }): Promise<Gate>;
}
