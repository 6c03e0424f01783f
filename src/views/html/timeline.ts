import { axisX, axisY, barX, dot, gridX, link } from '@observablehq/plot';
import { outcomeOf, type RunState, type StepSpan } from '../../model/state.ts';
import { oneLine } from '../../model/text.ts';
import { duration, plain } from '../style.ts';
import { doing } from '../words.ts';
import { chart, colour } from './chart.ts';
import type { Section } from './markup.ts';
import { toneOf } from './outcome.ts';
import { HARNESS } from './spending.ts';

/** With more items than this, each is one thin bar. */
const MAX_LABELLED = 40;
const MAX_STEPS = 600;
const MAX_BARS = 500;
/** A longer pause with no step under way, as before a resume, is cut out. */
const LONGEST_PAUSE_MS = 30_000;
const UNITS = [
  { name: 'h', seconds: 3600 },
  { name: 'm', seconds: 60 },
];

/** In seconds of work. */
interface Bar {
  lane: string;
  start: number;
  end: number;
  kind: string;
  title: string;
}

export function timelineSection(state: RunState, now: number): Section {
  const steps = stepBars(state, now);
  const items = itemBars(state, steps);
  const section = { id: 'timeline', title: 'Timeline' };
  if (items.length === 0) return { ...section, body: false };
  const detailed = items.length <= MAX_LABELLED && steps.length <= MAX_STEPS;
  const bars = detailed ? steps : items.slice(0, MAX_BARS);
  const lanes = [...new Set(bars.map(({ lane }) => lane))];
  const links = detailed ? dependencyLinks(state, items) : [];
  const landed = detailed ? items.filter(({ lane }) => state.items.get(lane)?.landed && lanes.includes(lane)) : [];
  const end = items.reduce((latest, bar) => Math.max(latest, bar.end), Math.max(...bars.map((bar) => bar.end)));
  const unit = UNITS.find(({ seconds }) => end >= 4 * seconds) ?? { name: 's', seconds: 1 };
  const x = {
    x1: (bar: { start: number }) => bar.start / unit.seconds,
    x2: (bar: { end: number }) => bar.end / unit.seconds,
  };
  const legend = {
    ...Object.fromEntries(bars.map(({ kind }) => [kind, OUTCOME_KEYS[kind] ?? kind])),
    ...(links.length > 0 && { link: 'builds on' }),
    ...(landed.length > 0 && { landed: 'landed' }),
  };
  const body = chart('When each item was worked on', legend, (wide) => {
    const name = (lane: string): string => plain(oneLine(lane, wide ? 24 : 12));
    return {
      height: 44 + (detailed ? 26 * lanes.length : Math.min(480, 6 * lanes.length)),
      marginLeft: detailed ? 16 + 7.5 * Math.max(...lanes.map((lane) => name(lane).length)) : 16,
      marginTop: 8,
      x: { domain: [0, end / unit.seconds] },
      y: { domain: lanes, padding: detailed ? 0.4 : 0.1, round: false, axis: null },
      marks: [
        gridX({ ticks: wide ? 10 : 4 }),
        axisX({
          ticks: wide ? 10 : 4,
          tickSize: 0,
          label: null,
          tickFormat: (value: number) => `${value}${unit.name}`,
        }),
        detailed ? axisY({ tickSize: 0, label: null, tickFormat: name }) : null,
        barX(bars, { ...x, y: 'lane', fill: ({ kind }: Bar) => colour(kind), title: wide ? 'title' : undefined }),
        link(links, { ...x, y1: 'from', y2: 'to', curve: 'step-before', stroke: colour('link'), strokeWidth: 1 }),
        dot(links, { x: x.x1, y: 'from', r: 2, fill: colour('link') }),
        dot(links, { x: x.x2, y: 'to', r: 2, fill: colour('link') }),
        dot(landed, { x: x.x2, y: 'lane', symbol: 'diamond2', r: 4, fill: colour('landed') }),
      ],
      color: { type: 'identity' },
    };
  });
  const aside =
    !detailed && `One bar for each of ${bars.length < items.length ? 'the first ' : ''}${bars.length} items`;
  return { ...section, aside, body };
}

const OUTCOME_KEYS: Record<string, string> = {
  pass: 'approved',
  fail: 'not approved',
  question: 'cut off',
  unknown: 'skipped',
};

function stepBars(state: RunState, now: number): Bar[] {
  const underWay = [...state.active.values()].map((step): StepSpan => ({ ...step, endedAt: now }));
  let origin = state.startedAt;
  let latest = origin;
  return [...state.spans, ...underWay]
    .sort((one, other) => one.startedAt - other.startedAt)
    .map((span) => {
      if (span.startedAt - latest > LONGEST_PAUSE_MS) origin += span.startedAt - latest;
      latest = Math.max(latest, span.endedAt);
      const [start, end] = [(span.startedAt - origin) / 1000, (span.endedAt - origin) / 1000];
      const title = [span.item, span.turn && `turn ${span.turn}`, doing(span), duration(end - start)];
      return {
        lane: span.item ?? state.id,
        start,
        end,
        kind: span.role ?? HARNESS,
        title: plain(title.filter(Boolean).join(' · ')),
      };
    });
}

function itemBars(state: RunState, steps: Bar[]): Bar[] {
  const bars = new Map<string, Bar>();
  for (const { lane, start, end } of steps) {
    const item = state.items.get(lane);
    if (!item) continue;
    const kind = toneOf(outcomeOf(state, item));
    const bar = bars.get(lane) ?? { lane, start, end, kind, title: plain(oneLine(`${lane}: ${item.item.title}`, 80)) };
    bars.set(lane, { ...bar, end: Math.max(bar.end, end) });
  }
  return [...bars.values()];
}

/** An item may start before what it builds on has ended, and its link is then straight down. */
function dependencyLinks(state: RunState, items: Bar[]): { from: string; to: string; start: number; end: number }[] {
  return items.flatMap(({ lane, start }) => {
    const { dependencies = [] } = state.items.get(lane)?.item ?? {};
    return items
      .filter((other) => dependencies.includes(other.lane))
      .map((other) => ({ from: other.lane, to: lane, start: Math.min(other.end, start), end: start }));
  });
}
