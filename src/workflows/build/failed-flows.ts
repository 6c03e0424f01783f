import type { Evaluation, FailedFlow, Flow, Sprint } from '../../model/build.ts';

/** The flows that have failed in this sprint, or in the one that it was split from, and that none has replaced since. */
export function openFailures({ failedFlows = [] }: Sprint, rounds: Evaluation[]): FailedFlow[] {
  return rounds.reduce((open, { commit, flows }) => {
    const ran = flows.filter(({ status }) => status !== 'broken');
    return [
      ...open.filter((failed) => !ran.some(({ flow }) => canReplace(flow, failed.flow))),
      ...ran.filter(({ status }) => status === 'failed').map(({ flow }) => ({ flow, commit })),
    ];
  }, failedFlows);
}

/** Those that the harness runs again, asked or not. A flow can be wrong, so the coach may replace it once the code has changed. */
export function stillOwed(open: FailedFlow[], given: Flow[], commit: string): Flow[] {
  return open
    .filter((failed) => failed.commit === commit || !given.some((flow) => canReplace(flow, failed.flow)))
    .map(({ flow }) => flow);
}

function canReplace(flow: Flow, failed: Flow): boolean {
  return flow.criterion === failed.criterion && (flow.persistent || !failed.persistent);
}
