export type LoopMilestone = never;
