import fc from 'fast-check';
import { expect, test } from 'vitest';
import { strictSchema, withoutAddedNulls } from '../../src/agents/codex/strict-schema.ts';
import { asCoach } from './calls.ts';

const objectsIn = (schema) =>
  typeof schema === 'object'
    ? [...(schema.properties ? [schema] : []), ...Object.values(schema).flatMap(objectsIn)]
    : [];

test('every object in the strict verdict schema is closed and requires all of its properties', () => {
  const strict = strictSchema(asCoach.schema);
  expect(objectsIn(strict)).toHaveLength(objectsIn(asCoach.schema).length);
  for (const object of objectsIn(strict))
    expect(object).toMatchObject({ additionalProperties: false, required: Object.keys(object.properties) });
  expect(JSON.stringify(strict)).not.toContain('"default"');
});

test('a null in place of what may be left out is dropped, and nothing else is', () => {
  const criterion = fc.record(
    { id: fc.string(), met: fc.option(fc.boolean()), reason: fc.string() },
    { requiredKeys: ['id', 'met'] },
  );
  const verdict = fc.record({ summary: fc.string(), criteria: fc.array(criterion) }, { requiredKeys: [] });
  const property = fc.property(verdict, (given) => {
    const criteria = given.criteria?.map((entry) => ({ reason: null, evidence: null, ...entry })) ?? null;
    expect(withoutAddedNulls({ summary: null, issues: null, ...given, criteria }, asCoach.schema)).toEqual(given);
  });
  fc.assert(property, { seed: 1 });
});
