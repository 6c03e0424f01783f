import type { Finding } from '../../model/evidence.ts';
import type { FileChange } from '../change.ts';
import type { Check } from '../check.ts';
import { type GateResult, outcomes } from '../result.ts';

const { pass, fail, question } = outcomes('credentials');

/** Rules that find a password in a URL, which is as often a local default as a secret. */
const URL_RULE = /basicauth|connection-string/;
const LOCAL_OR_SAMPLE = /@(localhost|127\.|0\.0\.0\.0|\[::1|[\w-]+([:/'"\s]|$)|[\w.-]*(example|invalid|test)\b)/;
const PLACEHOLDER = /EXAMPLE|your[-_]|x{8}/i;

interface Secret {
  rule: string;
  file: FileChange;
  line: number;
}

export async function loadScanner(): Promise<
  (content: string) => Promise<{ rule: string; range: readonly [number, number]; row: number }[]>
> {
  const [{ lintSource }, preset] = await Promise.all([
    import('@secretlint/core'),
    import('@secretlint/secretlint-rule-preset-recommend'),
  ]);
  // A comment in the change must not be able to turn the scanner off.
  const rules = preset.rules
    .filter(({ meta }) => !meta.id.endsWith('filter-comments'))
    .map((rule) => ({ id: rule.meta.id, rule, options: { enableIDScanRule: true } }));
  return async (content) => {
    const source = { content, filePath: 'change.txt', contentType: 'text' } as const;
    const { messages } = await lintSource({ source, options: { config: { rules }, noPhysicFilePath: true } });
    // An account's number is no secret.
    return messages
      .filter(({ messageId }) => messageId !== 'AWSAccountID')
      .map(({ ruleId, range, loc }) => ({
        rule: ruleId.replace('@secretlint/secretlint-rule-', ''),
        range,
        row: loc.start.line - 1,
      }));
  };
}

/** Keys and passwords that the change adds. A finding says where one is, never what it is. */
export async function credentialsGate({ context, change }: Check): Promise<GateResult> {
  const rows = change.files.flatMap((file) => file.added.map(({ line, text }) => ({ file, line, text })));
  const content = rows.map(({ text }) => text).join('\n');
  const matches = await (await loadScanner())(content);
  const removed =
    matches.length > 0 ? change.files.flatMap((file) => file.removed.map(({ text }) => text)).join('\n') : '';
  const secrets = matches.flatMap(({ rule, range, row }): Secret[] => {
    const [place, value] = [rows[row], content.slice(...range)];
    if (!place || removed.includes(value) || (rule !== 'privatekey' && PLACEHOLDER.test(value))) return [];
    const harmless =
      URL_RULE.test(rule) && (LOCAL_OR_SAMPLE.test(place.text) || ['test', 'docs'].includes(place.file.kind));
    return harmless ? [] : [{ rule, file: place.file, line: place.line }];
  });

  const certain = secrets.filter(({ rule, file }) => !URL_RULE.test(rule) && file.kind !== 'test');
  if (certain.length > 0) {
    return fail('The change adds credentials. Remove them, and read them from the environment.', {
      findings: certain.map(describe),
    });
  }
  // What the machine keeps secret has no shape that a scanner knows, and may be as harmless as a bucket's name.
  const { redact } = context.workspace;
  const known = redact(content) === content ? [] : rows.filter(({ text }) => redact(text) !== text);
  secrets.push(
    ...known.map(({ file, line }) => ({ rule: 'a value from a copied file or the environment', file, line })),
  );
  if (secrets.length > 0)
    return question('The change adds what looks like a credential. Is it a made-up one?', {
      findings: secrets.map(describe),
    });
  return pass('No credential was found in the added lines.');
}

function describe({ rule, file, line }: Secret): Finding {
  return { id: `${file.path}: ${rule}`, text: `${file.path}:${line} (${rule})` };
}
