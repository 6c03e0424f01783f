export type GraphMilestone = never;
