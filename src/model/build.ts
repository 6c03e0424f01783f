export type BuildMilestone = never;
