import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { Script } from 'node:vm';
import type * as Commands from './commands.ts';

const SOURCE = fileURLToPath(new URL('commands.cjs', import.meta.url));
const COMPILED = `${SOURCE}.compiled`;

/**
 * The commands are one script with V8's compiled code beside it, because Node 20 cannot keep that for ES modules and
 * compiling was a third of a task's own time. Another version of Node ignores the compiled code.
 */
export function loadCommands(): typeof Commands & { saveCompiled(): void } {
  const cachedData = existsSync(COMPILED) ? readFileSync(COMPILED) : undefined;
  const script = new Script(readFileSync(SOURCE, 'utf8'), { filename: SOURCE, cachedData });
  const module = { exports: {} as typeof Commands };
  script.runInThisContext()(module, createRequire(import.meta.url), import.meta);
  return { ...module.exports, saveCompiled: () => writeFileSync(COMPILED, script.createCachedData()) };
}
