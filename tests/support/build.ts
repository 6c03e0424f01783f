import { execFileSync } from 'node:child_process';

/** End-to-end tests run the bundle that users run. */
export function setup() {
  execFileSync(process.execPath, ['scripts/build.mjs'], { stdio: 'inherit' });
}
