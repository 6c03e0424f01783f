import { spawn } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { messageOf } from '../../model/fault.ts';
import type { Run } from '../../runs/run.ts';
import type { Host } from '../../steps/context.ts';
import { plain } from '../../views/style.ts';
import { atTerminal } from '../run/person.ts';

/** Shows the report of a run that has ended in front of a person. Whatever goes wrong here changes no outcome. */
export async function openReport({ state }: Run, { workspace }: Host): Promise<void> {
  if (!atTerminal() || state.outcome === 'interrupted' || state.items.size === 0) return;
  try {
    const { writeReport } = await import('../report.ts');
    const file = await writeReport(workspace.repository, state);
    console.error(plain(`The report is ${file}`));
    const opener = process.env.BROWSER || (process.platform === 'darwin' ? 'open' : 'xdg-open');
    // With no such program, as on a server, the path has to do.
    spawn(opener, [pathToFileURL(file).href], { detached: true, stdio: 'ignore' })
      .on('error', () => {})
      .unref();
  } catch (error) {
    console.error(plain(`warning: there is no report. ${messageOf(error)}`));
  }
}
