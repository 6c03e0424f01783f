import { createRequire } from 'node:module';

// Through Node's own cache, since vitest would make a second copy that knows nothing of the run.
export default createRequire(import.meta.url)('./vitest.cjs').Reporter;
