import type { AgentReply } from '../agents/agent.ts';
import type { Play, PlayInput } from '../model/steps.ts';
import { abridge } from '../model/text.ts';
import { playerOutputSchema } from '../model/verdict.ts';
import type { Checkout } from '../workspace/checkout.ts';
import { commandsAt } from '../workspace/commands.ts';
import { callAgent } from './call-agent.ts';
import { withoutNulls } from './consult.ts';
import { reportActivity, type StepContext } from './context.ts';
import { playerPrompt } from './player-prompt.ts';
import { snapshotItem, worktreeOf } from './worktrees.ts';

const MAX_CHARACTERS = 2000;
const MAX_ENTRIES = 20;

const { shape } = playerOutputSchema;
/** A slip in the words that go with a status must not turn "blocked" into "done". */
const accountSchema = playerOutputSchema.extend({
  summary: shape.summary.catch(''),
  notes: shape.notes.catch(undefined),
  alternatives: shape.alternatives.catch(undefined),
});

/** One call of the player, and a snapshot of whatever it left, however it ended. */
export async function play(input: PlayInput, context: StepContext): Promise<Play> {
  const { item, base } = input;
  const reply = await context.once('reply', () => callPlayer(input, context));
  const commit = await snapshotItem(context.workspace, item, base);
  const account = accountOf(reply);
  if (account.status === 'cut_short' || account.status === 'broken') {
    const text = `${item.id}: the player did not finish turn ${input.turn}. ${account.summary}`;
    context.emit({ type: 'notice', level: 'warning', item: item.id, text });
  }
  return { ...account, base, commit, conversation: reply.conversation };
}

async function callPlayer(input: PlayInput, context: StepContext): Promise<AgentReply> {
  const { item, base, commit, turn = 1 } = input;
  const worktree = worktreeOf(context.workspace, item);
  const { dirty } = await worktree.moveTo(commit);
  // A later turn may begin on a newer base, and what an interrupted player leaves must be read against that one.
  if (turn > 1 && commit !== base) context.emit({ type: 'item.moved', item: item.id, base, commit });
  return worktree.use(async (checkout) => {
    // Items with worktrees of the run's making work side by side, and so need a port and a data folder each.
    if (item.worktree) await checkout.lease();
    const [prompt] = await Promise.all([playerPrompt(context, input, dirty), install(context, checkout, input)]);
    const agent = input.escalated ? context.settings.agents.escalate : undefined;
    return callAgent(context, input, { ...prompt, checkout, agent, access: 'write', schema: playerOutputSchema });
  });
}

/** A failure is left for the gates: on the base it stops the run, and on a player's work it is the player's to mend. */
async function install(context: StepContext, checkout: Checkout, { base }: PlayInput): Promise<void> {
  const { setup } = await commandsAt(context.workspace, base);
  if (setup) reportActivity(context, setup);
  await checkout.setUp(setup, context.signal);
}

function accountOf({ ending, output, problem = '' }: AgentReply): Omit<Play, 'base' | 'commit'> {
  const parsed = accountSchema.safeParse(withoutNulls(output));
  if (parsed.success) {
    const { status, summary, notes, alternatives } = parsed.data;
    return {
      status,
      summary: abridge(summary, MAX_CHARACTERS),
      notes: entries(notes),
      alternatives: entries(alternatives),
    };
  }
  // A player's account is never evidence, so work that comes without one is checked all the same.
  const status = ending === 'finished' ? 'done' : ending === 'broken' ? 'broken' : 'cut_short';
  const notes =
    status === 'cut_short' ? [`An earlier call was cut short, and may have left its work unfinished: ${problem}`] : [];
  return { status, summary: abridge(problem, MAX_CHARACTERS), notes };
}

function entries(text: string | string[] = []): string[] {
  return [text]
    .flat()
    .filter(Boolean)
    .slice(0, MAX_ENTRIES)
    .map((entry) => abridge(entry, MAX_CHARACTERS));
}
