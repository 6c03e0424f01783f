import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['tests/**/*.test.ts'],
    globalSetup: ['tests/support/build.ts'],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // Most tests wait on child processes, so a worker a core leaves the machine idle.
    maxWorkers: '150%',
  },
});
