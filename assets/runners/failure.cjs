const { inspect } = require('node:util');

const VALUE_LIMIT = 600;

/** The `message` and `stack` of a failed test, with the values compared when the message does not show them. */
function describeFailure(error) {
  if (typeof error?.message !== 'string') return { message: typeof error === 'string' ? error : show(error) };
  const isPlain = !error.name || /^(Assertion)?Error\b/.test(error.name);
  const lines = [isPlain ? error.message : `${error.name}: ${error.message}`];
  const showsValues = error.generatedMessage === true;
  if (!showsValues && error.expected !== error.actual && error.showDiff !== false) {
    lines.push(`Expected: ${show(error.expected)}`, `Actual: ${show(error.actual)}`);
  }
  if (error.cause?.message) lines.push(`Cause: ${error.cause.message}`);
  return { message: lines.join('\n').trim(), stack: framesOf(error) };
}

function framesOf(error) {
  return String(error.stack)
    .match(/^\s+at .*$/gm)
    ?.join('\n');
}

function show(value) {
  const text = inspect(value, { depth: 4, maxArrayLength: 30, maxStringLength: VALUE_LIMIT, breakLength: 100 });
  return text.length > VALUE_LIMIT ? `${text.slice(0, VALUE_LIMIT)}…` : text;
}

module.exports = { describeFailure, framesOf };
