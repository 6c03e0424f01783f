import * as z from 'zod';

const list = <Entry extends z.ZodType>(entry: Entry) => z.array(entry).default([]);

const citationSchema = z.object({
  kind: z.enum(['test', 'file']),
  ref: z.string().describe('The name of a test that passed, or path:line'),
});

const flowSchema = z.object({
  criterion: z.string(),
  persistent: z.boolean().default(false),
  act: z.string(),
  check: z.string(),
});

export const verdictSchema = z.object({
  decision: z.enum(['approve', 'feedback', 'blocked']),
  summary: z.string().default(''),
  criteria: list(
    z.object({
      id: z.string(),
      met: z.boolean(),
      evidence: list(citationSchema),
      reason: z.string().optional().describe('What is missing, when it is not met'),
    }),
  ),
  answers: list(z.object({ id: z.string(), justified: z.boolean(), reason: z.string().default('') })),
  issues: list(z.object({ severity: z.enum(['critical', 'important', 'minor']), message: z.string() })),
  scores: list(z.object({ name: z.string(), value: z.number() })),
  flows: list(flowSchema),
});

const textOrLines = z.union([z.string(), z.array(z.string())]);

export const playerOutputSchema = z.object({
  status: z.enum(['done', 'blocked']),
  summary: z.string().default(''),
  notes: textOrLines.optional().describe('What a later agent should know and could not easily find'),
  alternatives: textOrLines.optional().describe('When blocked: what the person could do instead'),
});

export type Verdict = z.infer<typeof verdictSchema>;
export type Citation = z.infer<typeof citationSchema>;

/** Something that the coach scores. */
export interface Dimension {
  name: string;
  max: number;
  pass: number;
}
