import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { settingsIn } from '../../src/workspace/copied-files.ts';
import { Secrets } from '../../src/workspace/secrets.ts';
import { temporaryFolder, writeFiles } from '../support/repository.ts';

test('secrets are learnt from dotenv, JSON, YAML and key files, and ordinary values are left alone', () => {
  const folder = temporaryFolder();
  const files = {
    '.env.local':
      'DEBUG=true\nPORT=3000\nNODE_ENV=development\nAPP_NAME=my-shop-front\nAPI=http://localhost:3000/api\nexport PAY="pay-9f8e7d6c5b4a"\nDB=postgres://postgres:postgres@db/app',
    'account.json': '{ "client_secret": "json-value", "type": "service_account" }',
    'app.yaml': 'db:\n  password: yaml-value\n',
    'site.pem': '-----BEGIN THING-----\nQUJDREVGR0g\n-----END THING-----\n',
  };
  writeFiles(folder, files);
  const secrets = new Secrets();
  for (const [name, value] of Object.keys(files).flatMap((file) => settingsIn(join(folder, file))))
    secrets.learn(name, value);

  const ordinary = 'true 3000 development my-shop-front http://localhost:3000/api postgres service_account';
  expect(secrets.redact(ordinary)).toBe(ordinary);
  expect(secrets.redact('pay-9f8e7d6c5b4a json-value yaml-value QUJDREVGR0g')).toBe(
    '[redacted] [redacted] [redacted] [redacted]',
  );
});

test('however a stream is cut into chunks, it is redacted as the whole text is', () => {
  const values = ['abcabd', 'abcabd.long', 'bd.abc'];
  const secrets = new Secrets();
  for (const value of values) secrets.learn('TOKEN', value);
  const texts = fc.array(fc.constantFrom(...values, 'a', 'abc', ' ', '.lo')).map((parts) => parts.join(''));
  const property = fc.property(texts, fc.integer({ min: 1, max: 9 }), (text, size) => {
    const filter = secrets.filter();
    const chunks = text.match(new RegExp(`.{1,${size}}`, 'g')) ?? [];
    expect(chunks.map(filter.write).join('') + filter.end()).toBe(secrets.redact(text));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
