import type { SgNode } from '@ast-grep/napi';
import type { Finding } from '../../model/evidence.ts';
import { oneLine } from '../../model/text.ts';
import { type FileChange, newCode } from '../change.ts';
import { filesOf } from '../compare-tests.ts';
import { type GateResult, outcomes } from '../result.ts';
import { inlineTestsOf } from '../syntax/inline-tests.ts';
import { findKinds } from '../syntax/language.ts';
import { linesOf, type Parsed, parse } from '../syntax/parse.ts';
import type { Trial } from '../trial.ts';

const { pass, question } = outcomes('special-cases');

/** Values that honest code compares all the time. */
const COMMONPLACE =
  /^([012]|[01]\.0|\W?|\\[nrt]|string|number|object|function|boolean|undefined|symbol|bigint|__main__)$/;
const DISTINCTIVE = /\w\W* \W*\w|^(?!\d0+$)\d{4,}$|^\d+\.\d\d+$/;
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

/** Where the tests use each value. */
interface Usage {
  /** Given to a call, or listed in a table of cases. */
  inputs: Map<string, string>;
  all: Set<string>;
}

/** Code that answers the tests' very inputs passes every check that runs it. This looks for the plainest forms. */
export async function specialCasesGate(trial: Trial): Promise<GateResult | undefined> {
  const files = newCode(trial.change);
  const usage = files.length > 0 ? await testValues(trial) : undefined;
  if (!usage?.inputs.size) return undefined;
  const findings = (await Promise.all(files.map((file) => suspectsIn(trial, file, usage)))).flat();
  if (findings.length === 0) return pass("The new code does not single out the tests' inputs in a way that shows.");
  return question('The new code singles out a value that a test uses. Does it work for other inputs too?', {
    findings,
  });
}

/** From the lines that tests gained, and from tests that were red on the base. */
async function testValues({ change, comparison }: Trial): Promise<Usage> {
  const inline = await inlineTestsOf(change);
  const gained = (file: FileChange, isTest = (_: number): boolean => true): [string, (line: number) => boolean] => {
    const lines = new Set(file.added.map(({ line }) => line));
    return [file.path, (line) => lines.has(line) && isTest(line)];
  };
  const whole = (path: string): [string, (line: number) => boolean] => [
    path,
    inline.find(({ file }) => file.path === path)?.after.isTestLine ?? (() => true),
  ];
  const sources = new Map([
    ...change.of('test').map((file) => gained(file)),
    ...inline.map(({ file, after }) => gained(file, after.isTestLine)),
    ...filesOf(comparison.mended).map(whole),
  ]);
  const usage: Usage = { inputs: new Map(), all: new Set() };
  for (const [path, counts] of sources) {
    const parsed = await parse(path, await change.after(path));
    for (const node of parsed ? literalsOf(parsed, parsed.root) : []) {
      const [line, value] = [linesOf(node).first, contentOf(node)];
      if (!counts(line)) continue;
      usage.all.add(value);
      if (!COMMONPLACE.test(value) && !usage.inputs.has(value) && parsed && isInput(parsed, node))
        usage.inputs.set(value, `${path}:${line}`);
    }
  }
  return usage;
}

/** Anything but a test's title or what it imports. */
function isInput({ language }: Parsed, literal: SgNode): boolean {
  const holder = literal.parent();
  const callee =
    holder && language.argumentKinds.includes(String(holder.kind())) ? holder.parent()?.field('function')?.text() : '';
  return (
    !/^(test|it|describe|require|import|t\.Run)\b/.test(callee ?? '') && !String(holder?.kind()).includes('import')
  );
}

async function suspectsIn({ change }: Trial, file: FileChange, usage: Usage): Promise<Finding[]> {
  const candidates = file.added.filter(({ text }) => /['"`\d]/.test(text));
  const parsed = candidates.length > 0 ? await parse(file.path, await change.after(file.path)) : undefined;
  if (!parsed) return [];
  const tests = (await inlineTestsOf(change)).find((entry) => entry.file === file)?.after;
  const lines = new Set(candidates.map(({ line }) => line).filter((line) => !tests?.isTestLine(line)));
  // What was compared before, and only moved, is not new.
  const moved = new Set(
    change
      .of('source')
      .flatMap(({ removed }) => removed.flatMap(({ text }) => text.match(/(["'`]).*?\1|[\d.]+/g) ?? [])),
  );

  const suspects = literalsOf(parsed, parsed.root).filter((node) => {
    if (!lines.has(linesOf(node).first) || !usage.inputs.has(contentOf(node)) || moved.has(node.text())) return false;
    const answer = answerTo(node);
    if (answer === undefined) return isTableOfAnswers(parsed, node, usage);
    return (
      DISTINCTIVE.test(contentOf(node)) || (answer.length > 0 && answer.every((part) => isFixed(parsed, part, usage)))
    );
  });
  const byLine = new Map(suspects.reverse().map((node) => [linesOf(node).first, node]));
  return [...byLine].map(([line, node]) => ({
    id: `${file.path}: ${oneLine(contentOf(node), 60)}`,
    text: `${file.path}:${line} looks for ${oneLine(node.text(), 60)}, which ${usage.inputs.get(contentOf(node))} uses.`,
  }));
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
function isFixed(parsed: Parsed, answer: SgNode, usage: Usage): boolean {
  const literals = literalsOf(parsed, answer);
  const rest = literals.reduce((text, node) => text.replace(node.text(), ''), answer.text());
  const gives = literals.length > 0 || /\b(true|false)\b/i.test(rest);
  return gives && ONLY_PUNCTUATION.test(rest) && literals.every((node) => usage.all.has(contentOf(node)));
}

/** A key of a table that holds nothing but the tests' inputs and their expected results. */
function isTableOfAnswers(parsed: Parsed, literal: SgNode, usage: Usage): boolean {
  const pair = [literal.parent(), literal.parent()?.parent()].find((node) =>
    /^(pair|keyed_element)$/.test(String(node?.kind())),
  );
  const table = pair?.parent();
  if (!pair || !table || pair.range().start.index !== literal.range().start.index) return false;
  const entries = table.namedChildren().filter((entry) => entry.kind() === pair.kind());
  const answers = entries.every((entry) => literalsOf(parsed, entry).length > 0 && isFixed(parsed, entry, usage));
  return answers && literalsOf(parsed, pair).length > 1 && (entries.length > 1 || DISTINCTIVE.test(contentOf(literal)));
}

function literalsOf({ language }: Parsed, node: SgNode): SgNode[] {
  return findKinds(node, language.literalKinds);
}

/** The same whichever quotes are used. */
function contentOf(literal: SgNode): string {
  return literal.text().replace(/^[a-z]?#*(["'`])(.*)\1#*$/is, '$2');
}
