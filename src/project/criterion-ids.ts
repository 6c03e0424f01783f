import type { Criterion } from '../model/item.ts';

const CHECKBOX = /^\[[ xX~?✓✔✅❌-]?\uFE0F?\](?!\()\s*/u;
const ID_FORMS = [
  // AC-007, AC1, AC-2.1, AC-WORD-01
  /AC(?:(?:-[A-Z]+)*[-_][A-Z]*)?\d[A-Za-z\d]*(?:[.-](?:\d[A-Za-z\d]*|[A-Z]+\d*\b))*/,
  // AC 2, AC #2 and AC-WORD could begin a sentence, so they need a mark after them.
  /AC(?: #?\d+|(?:-[A-Z]+)+)(?=[:.)*\]]| [-–—])/,
].map((form) => form.source);
/** An id, perhaps after a tick and inside emphasis or brackets. */
const OWN_ID = new RegExp(`^[^\\p{L}\\p{N}]{0,8}?([*_\`[(]{0,4})(${ID_FORMS.join('|')})(.*)$`, 'su');

export function withoutCheckbox(text: string): string {
  return text.replace(CHECKBOX, '');
}

export function startsWithId(text: string): boolean {
  return OWN_ID.test(withoutCheckbox(text));
}

/** A criterion keeps its own id, or is `AC-<position>`. An id that is taken gets a suffix. */
export function numberCriteria(texts: string[]): Criterion[] {
  const drafts = texts.map(splitOwnId).filter(({ text }) => text);
  const taken = new Set(drafts.map(({ id }) => id));
  const unclaimed = new Set(taken);
  const suffixes = new Map<string, number>();
  return drafts.map(({ id: own, text }, index) => {
    if (own && unclaimed.delete(own)) return { id: own, text };
    const wanted = own ?? `AC-${index + 1}`;
    let id = wanted;
    while (taken.has(id)) {
      suffixes.set(wanted, (suffixes.get(wanted) ?? 1) + 1);
      id = `${wanted}-${suffixes.get(wanted)}`;
    }
    taken.add(id);
    return { id, text };
  });
}

function splitOwnId(source: string): { id?: string; text: string } {
  const text = withoutCheckbox(source.trim());
  const [, opening = '', id, after = ''] = OWN_ID.exec(text) ?? [];
  if (!id) return { text };
  const closing = opening ? (/^[:.]?[*_`\])]+/.exec(after)?.[0] ?? '') : '';
  const rest = after.slice(closing.length).replace(/^\s*(?:[:.)–—]|-(?=\s))?\s*/, '');
  // In `**AC-1: Rounds up**` the emphasis goes on past the id.
  const words = closing ? rest : rest.replace(opening, '');
  return { id: id.replace(/ #?/, '-'), text: words.trim() || id };
}
