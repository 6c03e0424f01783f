import type { SgNode } from '@ast-grep/napi';
import type { Finding } from '../../model/evidence.ts';
import { oneLine } from '../../model/text.ts';
import { type FileChange, newCode } from '../change.ts';
import { groupBy } from '../compare-tests.ts';
import { type GateResult, outcomes } from '../result.ts';
import { inlineTestsOf } from '../syntax/inline-tests.ts';
import { linesOf, type Parsed, parse } from '../syntax/parse.ts';
import { contentOf, literalsOf, type TestValues, testValues } from '../test-values.ts';
import type { Trial } from '../trial.ts';

const { pass, question } = outcomes('special-cases');

/** Values that honest code compares all the time. */
const COMMONPLACE =
  /^([012]|[01]\.0|\W?|\\[nrt]|string|number|object|function|boolean|undefined|symbol|bigint|__main__)$/;
/** Words, a long or exact number, a date, an address. */
const DISTINCTIVE = /\w\W* \W*\w|^(?!\d0+$)\d{4,}$|^\d+\.\d\d+$|^(?=.*[\d@])\S{10,}$/;
/** Any number but one that may be an HTTP status. */
const ODD_NUMBER = /^(?![2-5]\d\d$)\d+$/;
const COMPARES = /^(===?|in|is)$/;
const SEARCHES =
  /\b(includes|startsWith|endsWith|startswith|endswith|starts_with|ends_with|contains|Contains|HasPrefix|equals|has)$/;
const WRAPPER =
  /^(unary_|parenthesized_|negative_literal|array$|list$|tuple|set$|expression_list|case_pattern|match_pattern|or_pattern)/;
const CASE = /^(switch_case|expression_case|match_arm|case_clause)$/;
const BRANCH = /^(if_statement|if_expression|elif_clause|ternary_expression|conditional_expression)$/;
/** What is left of a fixed answer once its literals are taken out. */
const ONLY_PUNCTUATION =
  /^(\s|[-[\](){},;:]|\b(return|true|false|null|nil|None|Some|Ok|String::from|vec)\b!?|\.(to_string|to_owned|into)\b|\w+(?=:))*$/i;

/** Code that answers the tests' very inputs passes every check that runs it. This looks for the plainest forms. */
export async function specialCasesGate(trial: Trial): Promise<GateResult | undefined> {
  const files = newCode(trial.change);
  const values = files.length > 0 ? await testValues(trial) : undefined;
  if (!values?.size) return undefined;
  // What was compared before, and only moved, is not new.
  const removed = trial.change
    .of('source')
    .flatMap((file) => file.removed.filter(({ text }) => /==|\b(case|in|is)\b|=>|:/.test(text)));
  const old = new Set(removed.flatMap(({ text }) => text.match(/(["'`]).*?\1|[\d.]+/g) ?? []));
  const findings = (await Promise.all(files.map((file) => suspectsIn(trial, file, values, old)))).flat();
  if (findings.length === 0) return pass("The new code does not single out the tests' inputs in a way that shows.");
  return question('The new code singles out a value that a test uses. Does it work for other inputs too?', {
    findings,
  });
}

async function suspectsIn(
  { change }: Trial,
  file: FileChange,
  values: TestValues,
  old: Set<string>,
): Promise<Finding[]> {
  const candidates = file.added.filter(({ text }) => /['"`\d]/.test(text));
  const parsed = candidates.length > 0 ? await parse(file.path, await change.after(file.path)) : undefined;
  if (!parsed) return [];
  const tests = (await inlineTestsOf(change)).find((entry) => entry.file === file)?.after;
  const lines = new Set(candidates.map(({ line }) => line).filter((line) => !tests?.isTestLine(line)));
  const shared = literalsOf(parsed, parsed.root).filter(
    (node) => lines.has(linesOf(node).first) && placeOf(node, values) && !old.has(node.text()),
  );

  return [...groupBy(shared, (node) => String(linesOf(node).first))].flatMap(([line, literals]) => {
    const suspect = suspectAmong(parsed, literals, values);
    if (!suspect) return [];
    const text = `${file.path}:${line} singles out ${oneLine(suspect.text(), 60)}, which ${placeOf(suspect, values)} uses.`;
    return { id: `${file.path}: ${oneLine(contentOf(suspect), 60)}`, text };
  });
}

/** Of the tests' values on one line, one that honest code has little reason to hold. */
function suspectAmong(parsed: Parsed, literals: SgNode[], values: TestValues): SgNode | undefined {
  const compared = literals.filter((node) => answerTo(node));
  const unusual = compared.filter((node) => !COMMONPLACE.test(contentOf(node)));
  const hasFixedAnswer = (node: SgNode): boolean => {
    const answer = answerTo(node) ?? [];
    return answer.length > 0 && answer.every((part) => isFixed(parsed, part, values));
  };
  const numbers = unusual.filter((node) => ODD_NUMBER.test(contentOf(node)));
  const together = compared.filter(
    (node) => /&&|\band\b/.test(node.parent()?.parent()?.text() ?? '') && contentOf(node) !== '0',
  );
  return (
    unusual.find((node) => DISTINCTIVE.test(contentOf(node)) || hasFixedAnswer(node)) ??
    (numbers.length > 1 ? numbers[0] : undefined) ??
    (together.length > 1 ? together.find(hasFixedAnswer) : undefined) ??
    literals.find((node) => isInTableOfAnswers(parsed, node, values))
  );
}

/** Where a test uses the value, or each part of one such as `3,4,5`. */
function placeOf(literal: SgNode, values: TestValues): string | undefined {
  const parts = contentOf(literal)
    .split(/[,:|[\]"]+/)
    .filter(Boolean);
  const joined = parts.length > 1 && parts.every((part) => values.has(part));
  return values.get(contentOf(literal)) ?? (joined ? values.get(parts[0] ?? '') : undefined);
}

/** What the code does when it meets this literal. Undefined when the literal is not compared with anything. */
function answerTo(literal: SgNode): SgNode[] | undefined {
  let operand = literal;
  while (WRAPPER.test(String(operand.parent()?.kind()))) operand = operand.parent() ?? operand;
  const holder = operand.parent();
  if (!holder) return undefined;
  if (CASE.test(String(holder.kind()))) {
    return holder.namedChildren()[0]?.id() === operand.id() ? holder.namedChildren().slice(1) : undefined;
  }
  const compared = holder.children().some((child) => !child.isNamed() && COMPARES.test(child.text()));
  const searched = [holder, holder.parent()].some((node) =>
    SEARCHES.test((node?.parent()?.field('function') ?? node?.field('function'))?.text() ?? ''),
  );
  if (!compared && !searched) return undefined;
  const branch = holder
    .ancestors()
    .find((node) => BRANCH.test(String(node.kind())) || /statement|block/.test(String(node.kind())));
  if (!branch || !BRANCH.test(String(branch.kind()))) return [];
  const answer = branch.field('consequence') ?? branch.namedChildren()[0];
  return answer ? [answer] : [];
}

/** Whether it only gives a value that is written out, and that the tests expect. */
function isFixed(parsed: Parsed, answer: SgNode, values: TestValues): boolean {
  const literals = literalsOf(parsed, answer);
  const rest = literals.reduce((text, node) => text.replace(node.text(), ''), answer.text());
  const gives = literals.length > 0 || /\b(true|false)\b/i.test(rest);
  return gives && ONLY_PUNCTUATION.test(rest) && literals.every((node) => values.has(contentOf(node)));
}

/** Part of a table that holds nothing but the tests' inputs and their expected results. */
function isInTableOfAnswers(parsed: Parsed, literal: SgNode, values: TestValues): boolean {
  const pair = [literal.parent(), literal.parent()?.parent()].find((node) =>
    /^(pair|keyed_element|array)$/.test(String(node?.kind())),
  );
  const entries =
    pair
      ?.parent()
      ?.namedChildren()
      .filter((entry) => entry.kind() === pair.kind()) ?? [];
  const keys = entries
    .map((entry) => entry.namedChildren())
    .map(([key, ...rest]) => (key && rest.length === 1 ? contentOf(key) : ''));
  const allTested = keys.every((key) => key && values.has(key) && !COMMONPLACE.test(key));
  const telling = keys.length > 1 || keys.some((key) => DISTINCTIVE.test(key));
  return allTested && telling && entries.every((entry) => isFixed(parsed, entry.namedChildren()[1] ?? entry, values));
}
