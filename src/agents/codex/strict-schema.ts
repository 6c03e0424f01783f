import { isRecord } from '../streams.ts';

type Schema = Record<string, unknown>;

const UNSUPPORTED = new Set(['$schema', 'default', 'minLength', 'maxLength', 'propertyNames']);

/**
 * OpenAI refuses an output schema unless every object is closed and requires all of its properties. So a property
 * that may be left out becomes one that may be null.
 */
export function strictSchema(schema: Schema): Schema {
  const strict: Schema = {};
  for (const [keyword, value] of Object.entries(schema)) {
    if (UNSUPPORTED.has(keyword)) continue;
    if (keyword === 'items' && isRecord(value)) strict.items = strictSchema(value);
    else if ((keyword === 'anyOf' || keyword === 'oneOf') && Array.isArray(value))
      strict.anyOf = value.map(strictSchema);
    else strict[keyword] = value;
  }
  if (!isRecord(schema.properties)) return strict;
  const properties = Object.entries(schema.properties as Record<string, Schema>).map(([name, property]) => [
    name,
    isRequired(schema, name) ? strictSchema(property) : { anyOf: [strictSchema(property), { type: 'null' }] },
  ]);
  return {
    ...strict,
    properties: Object.fromEntries(properties),
    required: Object.keys(schema.properties),
    additionalProperties: false,
  };
}

/** Turns an answer to the strict schema back into an answer to `schema`. */
export function withoutAddedNulls(value: unknown, schema: unknown): unknown {
  if (!isRecord(schema)) return value;
  const choices = schema.anyOf ?? schema.oneOf;
  if (Array.isArray(choices)) return choices.reduce(withoutAddedNulls, value);
  if (Array.isArray(value)) return value.map((entry) => withoutAddedNulls(entry, schema.items));
  const { properties } = schema;
  if (!isRecord(value) || !isRecord(properties)) return value;
  return Object.fromEntries(
    Object.entries(value)
      .filter(([name, entry]) => entry !== null || isRequired(schema, name) || !(name in properties))
      .map(([name, entry]) => [name, withoutAddedNulls(entry, properties[name])]),
  );
}

function isRequired(schema: Schema, name: string): boolean {
  return Array.isArray(schema.required) && schema.required.includes(name);
}
