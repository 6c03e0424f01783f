import type { ContractReview, Evaluation, Sprint } from '../model/build.ts';
import type { SprintState } from '../model/build-state.ts';
import { headed } from '../model/build-text.ts';
import type { ItemState } from '../model/item-state.ts';
import { bullets, fenced, oneLine } from '../model/text.ts';
import { scoreLine } from './build-view.ts';
import { plain } from './style.ts';
import { markdownText } from './words.ts';

type Round = SprintState['evaluations'][number];

export function text(words: string): string {
  return markdownText(plain(words));
}

export function list(lines: string[]): string {
  return bullets(lines.map(text));
}

export function page(title: string, parts: Record<string, string | undefined>): string {
  return `# ${text(title)}\n\n${headed(2, parts)}\n`;
}

export function contractFile({ id, title, goal, scope, criteria, outOfScope, dependencies }: Sprint): string {
  const numbered = criteria.map(
    (criterion, index) => `${index + 1}. [ ] ${text(`${criterion.id}: ${criterion.text}`)}`,
  );
  return page(`Sprint Contract — ${id}: ${title}`, {
    Goal: text(goal || title),
    Scope: text(scope) || 'What the criteria ask for.',
    'Acceptance Criteria': numbered.join('\n'),
    'Out of Scope': text(outOfScope) || 'What other sprints build.',
    Dependencies: text(dependencies.join(', ')) || 'None.',
  });
}

export function contractReviewFile({ approved, points }: ContractReview): string {
  return `${approved ? 'APPROVED' : 'REVISE'}\n\n${list(points)}\n`;
}

export function screenshotName(id: string, turn: number, width: number): string {
  return `screenshots/sprint-${id}-turn-${turn}-${width}.jpg`;
}

export function evaluationFile(id: string, round: Round): string {
  const { turn, scores, weighted, criteria, flows, trial, issues } = round;
  const shots = (trial.look?.screenshots ?? []).map(
    ({ width }) => `![${width} px](${screenshotName(id, turn, width)})`,
  );
  const ran = [...flows, ...trial.flows].map(({ sprint, flow, status, message = '' }) =>
    `${sprint} ${flow.criterion}${flow.persistent ? ', with reload and restart' : ''}: ${status}. ${message}`.trim(),
  );
  const marks = scores.map(({ name, value, pass }) => `${name}: ${value} of 10, and ${pass} passes`);
  const body = page(`Evaluation — ${id}, turn ${turn}`, {
    Summary: text(`${round.summary} (commit ${round.commit.slice(0, 10)})`),
    Blockers: list(round.blockers),
    Scores: list(weighted === undefined ? [] : [...marks, `W: ${weighted}`]),
    Criteria: criteria
      .map((each) => `- [${each.met ? 'x' : ' '}] ${text(`${each.id}: ${each.text} ${each.reason ?? ''}`.trim())}`)
      .join('\n'),
    Flows: list(ran),
    Issues: list(issues.map(({ severity, message }) => `${severity}: ${message}`)),
    Screenshots: shots.join('\n\n'),
    'Console Errors': list(trial.look?.consoleErrors ?? []),
    Accessibility: list(trial.look?.accessibility ?? []),
  });
  return `${summaryBlock(round)}\n\n${body}`;
}

function summaryBlock(evaluation: Evaluation): string {
  const { passed, criteria, blockers } = evaluation;
  // No text may close the comment.
  const quoted = JSON.stringify(blockers.map((blocker) => oneLine(plain(blocker)))).replaceAll('>', '\\u003e');
  return [
    '<!-- ORCHESTRATOR-SUMMARY',
    `verdict: ${passed ? 'PASS' : 'FAIL'}`,
    `scores: ${scoreLine(evaluation)}`.trim(),
    `criteria_passed: ${criteria.filter(({ met }) => met).length}/${criteria.length}`,
    `blockers: ${quoted}`,
    '-->',
  ].join('\n');
}

export function turnLines({ turns }: ItemState, evaluations: Round[]): string[] {
  return turns.map(({ number, plays, evidence, decision }) => {
    const round = evaluations.findLast(({ turn, weighted }) => turn === number && weighted !== undefined);
    return [
      `Turn ${number}.`,
      ...plays.map(({ status, summary }) => `The player said ${status}: "${oneLine(summary, 600)}"`),
      evidence && `Gates: ${evidence.gates.map(({ name, status }) => `${name} ${status}`).join(', ')}.`,
      round && `Scores: ${scoreLine(round)}, W=${round.weighted}.`,
      decision && `Decision: ${decision.kind}. ${oneLine(decision.summary, 400)}`,
    ]
      .filter(Boolean)
      .join(' ');
  });
}

export function escalationFile(item: ItemState, sprint: SprintState, blockers: string[], resume: string): string {
  const { id, title, criteria, worktree } = item.item;
  const inSpec = [
    `### ${id}: ${oneLine(title)}`,
    '**Acceptance Criteria**:',
    ...criteria.map((each) => `- [ ] ${oneLine(each.text, 2000)}`),
  ];
  return page(`Escalation — ${id}: ${title}`, {
    'What Was Attempted': list(turnLines(item, sprint.evaluations)),
    'What Keeps Failing': list(blockers),
    Recommendation: [
      `Mend the work in ${text(`.guardkit/worktrees/${worktree?.name}`)}.`,
      ...(sprint.contracts.at(-1)?.contract.corrective
        ? []
        : [
            'Or change the sprint in the spec, adding it if it is not there:',
            fenced(plain(inSpec.join('\n')), 'markdown'),
          ]),
      'Then go on:',
      fenced(plain(resume), 'sh'),
    ].join('\n\n'),
  });
}
