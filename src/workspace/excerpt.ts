const START_LENGTH = 64 * 1024;
const END_LENGTH = 192 * 1024;

/** The start and the end of a text of any length, in bounded memory. */
export class Excerpt {
  private start = '';
  private end: string[] = [];
  private endLength = 0;
  private omitted = 0;

  add(chunk: string): void {
    const room = START_LENGTH - this.start.length;
    this.start += chunk.slice(0, room);
    if (chunk.length <= room) return;
    this.end.push(chunk.slice(room));
    this.endLength += chunk.length - room;
    if (this.endLength > 2 * END_LENGTH) this.trim();
  }

  toString(): string {
    this.trim();
    const gap = this.omitted ? `\n[… ${this.omitted} characters left out …]\n` : '';
    return this.start + gap + this.end.join('');
  }

  private trim(): void {
    const kept = this.end.join('').slice(-END_LENGTH);
    this.omitted += this.endLength - kept.length;
    this.end = [kept];
    this.endLength = kept.length;
  }
}
