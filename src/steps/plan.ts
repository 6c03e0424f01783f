import * as z from 'zod';
import type { PlanSteps } from '../model/plan.ts';
import { profileOf } from '../model/profile.ts';
import { oneLine } from '../model/text.ts';
import { type FeaturePlan, type PlannedTask, planProblems, writeFeature } from '../project/write-feature.ts';
import { commandsAt } from '../workspace/commands.ts';
import { consult } from './consult.ts';
import type { Implementations } from './context.ts';

const TYPES = [
  'feature',
  'fix',
  'refactor',
  'testing',
  'infrastructure',
  'scaffolding',
  'documentation',
  'operator_handoff',
] as const;
const NO_RUNNER =
  'The project has no test runner. The harness puts a task that adds one before all of yours, so plan none: say in `testRunner` which it should be.';

const taskSchema = z.object({
  id: z.string().describe('A short name, by which other tasks list this one in `dependencies`.'),
  title: z.string().min(1),
  description: z.string().describe('Markdown, without the criteria.'),
  taskType: z.enum(TYPES).default('feature'),
  criteria: z.array(z.string().min(1)).min(1).describe('Each can be shown by a test or a line of code.'),
  dependencies: z.array(z.string()).default([]).describe('The `id`s of tasks in this plan whose code this one needs.'),
  tags: z.array(z.string()).default([]),
  complexity: z.number().int().min(1).max(10).optional(),
});

const planSchema = z.object({
  name: z.string().describe('A few words.'),
  testRunner: z.string().optional().describe('Only when the project has none: the language and the runner to set up.'),
  tasks: z.array(taskSchema).min(1),
});

export const planSteps: Implementations<PlanSteps> = {
  async draftPlan(input, context) {
    const { description } = input;
    const { test } = await commandsAt(context.workspace, input.commit);
    const lacksRunner = !test && context.settings.project.commands.test === undefined;
    const answer = await consult(context, input, {
      schema: planSchema,
      stable: [{ prompt: 'plan-feature' }],
      specific: [{ heading: 'The feature', text: description }, lacksRunner && { text: NO_RUNNER }],
    });
    if (!('value' in answer)) return answer;
    const { name, testRunner } = answer.value;
    const tasks = tidied(answer.value.tasks);
    const plan: FeaturePlan = { name: oneLine(name) || oneLine(description, 60), description, tasks };
    const problems = planProblems(plan);
    if (problems.length > 0) return { problems, conversation: answer.conversation };
    const whole = lacksRunner ? { ...plan, tasks: afterTestRunner(plan, testRunner) } : plan;
    return { value: await context.blobs.put(JSON.stringify(whole)) };
  },

  async writePlan({ plan }, { workspace, blobs }) {
    const { id, file } = writeFeature(workspace.repository.root, JSON.parse(await blobs.get(plan)));
    return { id, file };
  },
};

/** Slips that can mean only one thing are not worth another call: a task that needs itself, or an id used twice that nothing names. */
function tidied(tasks: PlannedTask[]): PlannedTask[] {
  const linked = tasks.map((task) => ({
    ...task,
    dependencies: tasks.length > 1 ? task.dependencies.filter((id) => id !== task.id) : [],
  }));
  const named = new Set(linked.flatMap(({ dependencies }) => dependencies));
  const first = new Map(linked.toReversed().map((task) => [task.id, task]));
  return linked.map((task, at) =>
    first.get(task.id) === task || named.has(task.id) ? task : { ...task, id: `${task.id} (${at + 1})` },
  );
}

/** Without a runner no task that needs tests could pass, so code sees to it and not the planner. */
function afterTestRunner({ tasks, description }: FeaturePlan, choice = ''): PlannedTask[] {
  const needsTests = ({ taskType }: PlannedTask): boolean =>
    taskType !== 'operator_handoff' && profileOf(taskType).tests === 'always';
  if (!tasks.some(needsTests)) return tasks;
  // Longer than any of the planner's, so that it is none of them.
  const id = `${tasks.map((task) => task.id).join('')}+`;
  const runner: PlannedTask = {
    id,
    title: 'Set up a test runner',
    description: [
      "The project has no test runner, and the tasks that follow need one. Set up the usual one for its stack, so that the stack's usual command runs it. Build nothing of the feature itself.",
      `The feature: ${oneLine(description, 1000)}`,
      ...(choice.trim() ? [`The planner's choice: ${oneLine(choice, 500)}`] : []),
    ].join('\n\n'),
    taskType: 'scaffolding',
    criteria: [
      "The stack's usual test command, such as `npm test`, `pytest` or `go test ./...`, runs the tests on a clean checkout.",
      'At least one test runs and passes.',
    ],
    dependencies: [],
    complexity: 2,
  };
  return [runner, ...tasks.map((task) => (task.dependencies.length > 0 ? task : { ...task, dependencies: [id] }))];
}
