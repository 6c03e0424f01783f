import { Command, type CommandOptions, InvalidArgumentError, Option } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { MODES } from '../model/item.ts';

export function createProgram(): Command {
  const program = new Command('autobuild').description(manifest.description).version(manifest.version).exitOverride();

  const task = command(program, 'task <task>', 'Build one task: an id, a Markdown file or a sentence');
  withRunFlags(withTaskFlags(task))
    .option('--type <task-type>', 'the kind of task, which decides the gates')
    .option('--skip-arch-review', 'do not score the architecture')
    .option('--ablation', 'one turn with no feedback and no review, to see what they are worth')
    .option('--dry-run', 'print the task as understood, and change nothing');

  command(program, 'plan <description>', 'Plan a feature as a graph of tasks')
    .option('--agent <provider[:model]>', 'the agent that plans')
    .option('--model <model>', 'its model')
    .option('--budget <usd>', 'the most that planning may spend', amount)
    .option('--no-sandbox', 'run the agent without the sandbox');

  const feature = command(program, 'feature <id>', "Build a feature's tasks in parallel");
  withRunFlags(withTaskFlags(feature))
    .option('--stop-on-failure', 'start nothing new after a task fails (default)')
    .option('--no-stop-on-failure', 'go on with all that does not depend on a failed task')
    .option('--task <id>', 'run only this task')
    .option('--max-parallel <n>', 'tasks at once (default: recommended_parallel, else 4)', wholeNumber(1))
    .option('--early-start', "start a task once its dependencies' gates pass (default)")
    .option('--no-early-start', 'start a task only once its dependencies have landed')
    .option('--dry-run', 'draw the graph, and change nothing');

  withRunFlags(command(program, 'build [brief]', 'Build an application from a sentence'))
    .option('--spec <file>', 'build from this spec instead of planning')
    .addOption(
      new Option('--mode <mode>', 'how to work').choices(['sprint', 'sprint-team', 'continuous', 'continuous-lite']),
    )
    .option('--max-parallel <n>', 'sprints at once in sprint-team (default: 2)', wholeNumber(1))
    .option('--plan-only', 'write the spec and stop');

  const loop = command(program, 'loop <mode> <problem>', 'Iterate on a measured signal');
  withRunFlags(loop)
    .addHelpText('after', '\nModes: fix, feature, optimize, debug, ab-test, prototype')
    .option('--signal <command>', 'the command that measures')
    .option('--metric <regex|time>', "the number in the signal's output (first group of the last match), or its time")
    .option('--maximize', 'higher is better')
    .option('--target <n>', 'stop once the metric reaches this', finiteNumber)
    .option('--scope <glob>', 'files that may change (repeatable)', collect)
    .option('--experiment <idea>', 'an idea to try (repeatable)', collect)
    .option('--good <ref>', 'for debug: a commit without the failure, to bisect from')
    .option('--max-iterations <n>', 'stop after this many', wholeNumber(1))
    .option('--max-pairs <n>', 'the most paired runs in one comparison', wholeNumber(1))
    .option('--max-time <duration>', 'start nothing new after this long, such as 90m');

  command(program, 'verify [ref]', 'Run the gates on any change, with no model')
    .option('--base <ref>', 'what to compare with (default: where it left the default branch)')
    .option('--task <id>', "apply this task's type and mode")
    .option('--type <task-type>', 'apply the gates of this kind of task')
    .option('--no-sandbox', "run the project's commands without the sandbox");

  command(program, 'status [id]', 'Show one run, or all');
  command(program, 'complete <id>', "Mark a run's tasks completed, and merge or open a pull request")
    .option('--dry-run', 'say what would happen')
    .option('--force', 'complete a run that is not wholly approved')
    .addOption(new Option('--merge', 'merge into the branch that the run started from').conflicts('pr'))
    .option('--pr', 'push the branch and open a pull request')
    .option('--no-sandbox', 'run the gates without the sandbox');
  const worktree = program.command('worktree').description("Manage runs' worktrees");
  command(worktree, 'cleanup <id>', "Remove a run's worktrees, keeping all work reachable");
  command(program, 'steer <id> <note>', "Put a note into a run's next prompts");
  command(program, 'stop <id>', 'Stop a run so that it can be resumed');
  command(program, 'report <id>', "Write a run's report as one HTML file").option('--out <file>', 'where to write it');
  command(program, 'dashboard', 'Watch and steer all runs in a browser').option(
    '--port <n>',
    'the port on loopback (default: any free one)',
    wholeNumber(0, 65535),
  );
  command(program, 'worker', 'Run steps for a cluster, from this clone')
    .requiredOption('--cluster <host:port>', 'the Temporal server')
    .option('--max-parallel <n>', 'agent calls at once, and as many checks (default: 2)', wholeNumber(1))
    .option('--no-sandbox', 'run agents and commands without the sandbox');
  command(program, 'init [template]', 'Write autobuild.yaml and an example task');
  withAgentFlags(command(program, 'doctor', 'Check git, the sandbox, agents and commands'));
  withAgentFlags(command(program, 'demo', 'Watch a false "done" get caught, in a temp folder'));
  command(program, 'action', 'What action.yml runs', { hidden: true });
  return program;
}

function command(parent: Command, usage: string, description: string, listing?: CommandOptions): Command {
  return parent
    .command(usage, listing)
    .description(description)
    .option('--json', 'print one JSON object; all else goes to standard error')
    .option('--verbose', 'say more')
    .action(async function (this: Command) {
      // A resumed run keeps its earlier flags, so a flag that was not typed must not arrive as its default.
      const typed = Object.entries(this.opts()).filter(([name]) => this.getOptionValueSource(name) !== 'default');
      const args = [...this.processedArgs, Object.fromEntries(typed)];
      const { loadCommands } = await import('./bundle.ts');
      process.exitCode = await loadCommands().perform(this.name(), args);
    });
}

function withAgentFlags(target: Command): Command {
  return target
    .option('--agent <provider[:model]>', 'the player, and every role that has no agent of its own')
    .option('--coach <provider[:model]>', 'the coach')
    .option('--model <model>', 'the model of every role that names none of its own')
    .option('--no-sandbox', 'run agents and commands without the sandbox');
}

function withRunFlags(target: Command): Command {
  return withAgentFlags(target)
    .addOption(new Option('--resume', 'go on with the earlier run').conflicts('fresh'))
    .option('--fresh', 'start again; earlier work stays reachable')
    .option('--budget <usd>', 'the most that the whole run may spend', amount)
    .option('--base <ref>', 'the commit to start from (default: HEAD)')
    .option('--yes', 'accept plans without asking');
}

function withTaskFlags(target: Command): Command {
  return target
    .option('--max-turns <n>', 'turns for a task (default: 5)', wholeNumber(1))
    .addOption(new Option('--mode <mode>', 'what the tests must show (default: tdd)').choices(MODES))
    .option('--sdk-timeout <seconds>', 'for one agent call (default: 900)', wholeNumber(60, 3600))
    .option('--enable-pre-loop', 'run the design phase first')
    .addOption(new Option('--no-pre-loop', 'skip the design phase').conflicts('enablePreLoop'))
    .option('--cluster <host:port>', 'run on workers, through this Temporal server');
}

function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): (text: string) => number {
  const range = most === Number.MAX_SAFE_INTEGER ? `of ${least} or more` : `from ${least} to ${most}`;
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number ${range}.`);
  };
}

function finiteNumber(text: string): number {
  if (text.trim() && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError('Give a number.');
}

function amount(text: string): number {
  if (finiteNumber(text) > 0) return Number(text);
  throw new InvalidArgumentError('Give an amount above 0.');
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
