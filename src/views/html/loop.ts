import { axisX, axisY, dot, gridY, line, ruleX, ruleY } from '@observablehq/plot';
import { type Interval, type Iteration, iterationsOf, type LoopState, loopStateOf } from '../../model/loop.ts';
import { describeComparison, describeIteration, describeMetric, describeSignal } from '../../model/loop-words.ts';
import type { RunState } from '../../model/state.ts';
import { findingsOf } from '../loop-log.ts';
import { plain } from '../style.ts';
import { chart, colour } from './chart.ts';
import { entry } from './evidence.ts';
import { itemDetails, itemRow, type Row, rowList } from './items.ts';
import { type Content, html, lines, type Section, type Tone } from './markup.ts';
import type { Sources } from './material.ts';

const MAX_POINTS = 300;
const STATUSES: Record<Iteration['status'], [Tone, string]> = {
  keep: ['pass', 'kept'],
  scored: ['pass', 'scored'],
  confirmed: ['pass', 'confirmed'],
  discard: ['unknown', 'discarded'],
  refuted: ['unknown', 'refuted'],
  crash: ['fail', 'crashed'],
};

interface Point {
  number: number;
  metric: number;
  interval?: Interval;
  /** Its class in the legend. */
  kind: string;
  name: string;
  title: string;
}

export function loopSections(state: RunState, sources: Sources): Section[] {
  const loop = loopStateOf(state);
  if (!loop) return [];
  const { signal, scope, problem } = loop.plan;
  const facts = [
    entry('Found', lines(findingsOf(loop))),
    entry('Problem', !state.title.includes(problem) && problem),
    entry('Signal', html`<code>${describeSignal(signal)}</code>`),
    entry(
      'Baseline',
      loop.baseline.metric === undefined
        ? loop.baseline.green
          ? 'green'
          : 'red'
        : describeMetric(signal, loop.baseline.metric),
    ),
    entry('Scope', scope.join(', ')),
  ];
  const iterations = iterationsOf(loop);
  const ended = new Set(iterations.map(({ id }) => id));
  const rows = [
    ...iterations.map((iteration) => iterationRow(state, loop, iteration, sources)),
    ...[...state.items.values()].filter(({ item }) => !ended.has(item.id)).map((item) => itemRow(state, item, sources)),
  ];
  return [
    { id: 'metric', title: 'Signal', body: [metricChart(loop), html`<dl class="card padded account">${facts}</dl>`] },
    {
      id: 'items',
      title: 'Iterations',
      aside: iterations.some(({ comparison }) => comparison) && 'A gain is positive, whichever way the metric points',
      body: rowList(rows),
    },
  ];
}

function iterationRow(state: RunState, { plan: { signal } }: LoopState, iteration: Iteration, sources: Sources): Row {
  const { id, number, description, status, standing, reading, comparison, reason, branch, dropped } = iteration;
  const [tone, word] = STATUSES[status];
  const item = state.items.get(id);
  const measured = comparison
    ? describeComparison(signal, comparison)
    : reading?.metric !== undefined && describeMetric(signal, reading.metric);
  const account = [
    entry('Why', reason),
    entry('Branch', branch && !dropped && html`<code>${branch}</code>`),
    entry('Notes', lines(iteration.notes)),
  ];
  return {
    ...{
      anchor: `item-${id}`,
      tone: standing === 'drop' && tone === 'pass' ? 'unknown' : tone,
      name: String(number),
      title: description,
    },
    facts: [measured, standing && standing !== 'drop' ? standing : word].filter(Boolean).join(' · '),
    details: () => [
      account.some(Boolean) && html`<dl class="account">${account}</dl>`,
      item && itemDetails({ ...item, reason: undefined }, sources),
    ],
  };
}

function metricChart(loop: LoopState): Content {
  const { signal, mode } = loop.plan;
  const points = pointsOf(loop);
  if (points.length < 2) return false;
  const { target } = loop.limits;
  const last = points.at(-1)?.number ?? 0;
  const kept = points.filter(({ kind }) => kind !== 'unknown' && kind !== 'fail');
  // Candidates and variants all start from the base, so none follows another.
  const best = mode === 'ab-test' || mode === 'prototype' ? [] : [...kept, { ...kept.at(-1), number: last }];
  const spread = points.flatMap(({ interval, ...point }) =>
    interval ? { ...point, low: interval[0], high: interval[1] } : [],
  );
  const legend = {
    ...Object.fromEntries(points.map(({ kind, name }) => [kind, name])),
    ...(best.length > 0 && { best: 'best so far' }),
    ...(spread.length > 0 && { interval: '95% interval' }),
    ...(target !== undefined && { target: 'target' }),
  };
  const paint = ({ kind }: Point): string => colour(kind);
  const name = (value: number): string => describeMetric(signal, value);
  return chart('The metric at each iteration', legend, (wide) => ({
    height: wide ? 280 : 230,
    marginLeft: 20 + 7 * Math.min(12, Math.max(...points.map(({ metric }) => name(metric).length))),
    marginBottom: 40,
    marginTop: 28,
    x: { inset: 14 },
    y: { nice: true, inset: 10 },
    color: { type: 'identity' },
    marks: [
      gridY({ ticks: 5 }),
      axisY({
        ticks: 5,
        tickSize: 0,
        tickFormat: name,
        label: `${signal.maximize || !signal.metric ? 'Higher' : 'Lower'} is better`,
        labelArrow: false,
      }),
      axisX({
        ticks: Math.min(last, wide ? 20 : 8),
        tickFormat: 'd',
        tickSize: 0,
        label: 'Iteration',
        labelAnchor: 'center',
        labelArrow: false,
      }),
      ruleY(target === undefined ? [] : [target], { stroke: colour('target'), strokeDasharray: '4 4' }),
      line(best, { x: 'number', y: 'metric', curve: 'step-after', stroke: colour('best'), strokeWidth: 1.5 }),
      ruleX(spread, { x: 'number', y1: 'low', y2: 'high', stroke: paint, strokeWidth: 1.5, marker: 'tick' }),
      dot(points, { x: 'number', y: 'metric', r: points.length > 60 ? 2.5 : 4, fill: paint, title: 'title' }),
    ],
  }));
}

/** The baseline, and the latest iterations that have a reading. */
function pointsOf(loop: LoopState): Point[] {
  const baseline = { ...loop.baseline, number: 0, kind: 'baseline', name: 'baseline', title: 'Baseline' };
  const later = iterationsOf(loop).map((iteration) => {
    const [kind, name] = STATUSES[iteration.status];
    return {
      ...iteration.reading,
      number: iteration.number,
      kind,
      name,
      title: plain(describeIteration(loop.plan.signal, iteration)),
    };
  });
  return [baseline, ...later.slice(-MAX_POINTS)].flatMap(({ metric, ...point }) =>
    metric === undefined ? [] : { ...point, metric },
  );
}
