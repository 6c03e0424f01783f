import { distance } from 'fastest-levenshtein';

/** Up to three names that the person may have meant, likeliest first. */
function nearMisses(wanted: string, names: Iterable<string>): string[] {
  const typed = wanted.toLowerCase();
  return byLikeness(wanted, names)
    .filter(
      ({ name, edits }) => edits <= 2 || name.toLowerCase().includes(typed) || typed.startsWith(name.toLowerCase()),
    )
    .slice(0, 3)
    .map(({ name }) => name);
}

/** A sentence to end a "not found" message with, or nothing. */
export function didYouMean(wanted: string, names: Iterable<string>): string {
  const misses = nearMisses(wanted, names);
  return misses.length > 0 ? ` Did you mean ${misses.join(' or ')}?` : '';
}

export function nearest(wanted: string, names: string[]): string | undefined {
  return nearMisses(wanted, names)[0] ?? byLikeness(wanted, names)[0]?.name;
}

function byLikeness(wanted: string, names: Iterable<string>): { name: string; edits: number }[] {
  return [...new Set(names)]
    .map((name) => ({ name, edits: distance(wanted.toLowerCase(), name.toLowerCase()) }))
    .sort((a, b) => a.edits - b.edits);
}
