import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { replaceFile } from '../project/text-file.ts';
import { isRecord, parseJson } from './streams.ts';
import type { Supervisor } from './supervise.ts';

const SYNC_MS = 500;
const RENEWABLE = /token|expir|refresh|access/i;

type Json = Record<string, unknown>;

/** Undefined for a file that is absent, half written, or not a plain file. */
export function readJsonFile(path: string): Json | undefined {
  try {
    const value = statSync(path).isFile() && parseJson(new TextDecoder().decode(readFileSync(path)));
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Gives an agent program a copy of its login for one call. A refresh token works only once, so a renewal on either
 * side is carried to the other: otherwise this call would sign the user, or a sibling call, out.
 */
export function lendLogin(supervisor: Supervisor, original: string, copy: string, part = (login: Json) => login): void {
  let lent: string | undefined;
  const sync = (): void => {
    const login = readJsonFile(original);
    if (!login) return;
    const current = JSON.stringify(part(login));
    if (current !== lent) {
      writeAfresh(copy, current);
      lent = current;
      return;
    }
    const renewed = withRenewals(login, readJsonFile(copy));
    if (JSON.stringify(renewed) === JSON.stringify(login)) return;
    replaceFile(original, JSON.stringify(renewed));
    lent = JSON.stringify(part(renewed));
  };
  const trySync = (): void => {
    try {
      sync();
    } catch (error) {
      supervisor.record(`[could not keep ${original} in step: ${error}]`);
    }
  };
  sync();
  const timer = setInterval(trySync, SYNC_MS);
  supervisor.afterwards(() => {
    clearInterval(timer);
    trySync();
    rmSync(copy, { force: true, recursive: true });
  });
}

/** Writes into a folder that an agent has had, where the name may have become a link to one of the user's files. */
export function writeAfresh(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  rmSync(path, { force: true, recursive: true });
  writeFileSync(path, text, { flag: 'wx', mode: 0o600 });
}

/** The agent's shell can write to the copy, so only new values for tokens that the login already has are taken. */
function withRenewals(login: Json, copy: unknown): Json {
  if (!isRecord(copy)) return login;
  const renew = ([name, value]: [string, unknown]): [string, unknown] => {
    if (isRecord(value)) return [name, withRenewals(value, copy[name])];
    const renewed =
      RENEWABLE.test(name) && copy[name] && typeof value !== 'object' && typeof copy[name] === typeof value;
    return [name, renewed ? copy[name] : value];
  };
  return Object.fromEntries(Object.entries(login).map(renew));
}
