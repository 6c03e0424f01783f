import type { TextFilter } from './process.ts';

const MASK = '[redacted]';
const SECRET_NAME =
  /secret|token|passw|passphrase|(^|_)(pass|pwd|key|auth|salt|dsn)$|api_?key|access_?key|private_?key|credential/i;
const PLAIN_NAME =
  /(name|host|env|dir|path|file|folder|region|zone|model|mode|level|locale|lang|version|title|user|type)$/i;
const COMMON_VALUE =
  /^([\d.]{1,9}|true|false|null|undefined|(dis|en)abled|default|development|production|staging|testing|localhost|postgres(ql)?|password|secret|changeme|example|required|optional)$/i;
/** A path, a host, an address or a sentence. */
const READABLE_VALUE = /^[.~]*\/[\w./-]*$|^[a-z\d@.-]+\.[a-z]+(:\d+)?$|\s/;

/** Knows the secrets of a workspace, and takes them out of text. */
export class Secrets {
  private readonly values = new Set<string>();
  private pattern: RegExp | undefined;

  /** Takes what is secret in a setting: all of its value, the password in a URL, or nothing. */
  learn(name: string, value: string): void {
    for (const secret of secretsIn(name, value.trim())) {
      for (const form of [secret, JSON.stringify(secret).slice(1, -1)]) this.values.add(form);
    }
    this.pattern = undefined;
  }

  /** Most of an environment is long and harmless, so there only names and passwords in URLs count. */
  learnEnvironment(env: NodeJS.ProcessEnv): void {
    for (const [name, value = ''] of Object.entries(env)) {
      const isNamed =
        SECRET_NAME.test(name) && !/^(OLD)?PWD$|^GIT_CONFIG_KEY/.test(name) && !READABLE_VALUE.test(value);
      if (isNamed || passwordIn(value)) this.learn(name, value);
    }
  }

  redact(text: string): string {
    return this.values.size === 0 ? text : text.replace(this.matcher(), MASK);
  }

  /** Redacts a stream. It holds back only an ending that could be the start of a secret. */
  filter(): TextFilter {
    let held = '';
    return {
      write: (chunk) => {
        if (this.values.size === 0) return chunk;
        const text = held + chunk;
        let cut = this.undecidedFrom(text);
        for (const { index, 0: found } of text.matchAll(this.matcher())) {
          if (index < cut) cut = Math.max(cut, index + found.length);
        }
        held = text.slice(cut);
        return this.redact(text.slice(0, cut));
      },
      end: () => this.redact(held),
    };
  }

  private undecidedFrom(text: string): number {
    let earliest = text.length;
    for (const secret of this.values) {
      let start = text.indexOf(secret.charAt(0), Math.max(0, text.length - secret.length + 1));
      while (start !== -1 && !secret.startsWith(text.slice(start))) start = text.indexOf(secret.charAt(0), start + 1);
      if (start !== -1) earliest = Math.min(earliest, start);
    }
    return earliest;
  }

  private matcher(): RegExp {
    if (!this.pattern) {
      const longestFirst = [...this.values].sort((a, b) => b.length - a.length);
      this.pattern = new RegExp(
        longestFirst.map((value) => value.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|'),
        'g',
      );
    }
    return this.pattern;
  }
}

function secretsIn(name: string, value: string): string[] {
  if (value.includes('\n')) return value.split('\n').flatMap((line) => secretsIn(name, line.trim()));
  if (COMMON_VALUE.test(value) || value.startsWith('-----')) return [];
  if (/^[a-z][\w+.:-]*:\/\//i.test(value)) {
    const password = passwordIn(value);
    const tokens = value.match(/(?<=[/=])(?=[\w-]*\d)[\w-]{20,}/g) ?? [];
    return [...tokens, ...(password ? secretsIn('password', password) : [])];
  }
  if (SECRET_NAME.test(name)) return value.length >= 6 ? [value] : [];
  const embedded = /\b(?:password|pwd)=([^;\s]+)/i.exec(value)?.[1];
  if (embedded) return secretsIn('password', embedded);
  return value.length >= 12 && !PLAIN_NAME.test(name) && !READABLE_VALUE.test(value) ? [value] : [];
}

function passwordIn(url: string): string | undefined {
  return /:\/\/[^/:@\s]*:([^/\s]+)@/.exec(url)?.[1];
}
