// The entry of dist/workflows.js, which runs in Temporal's sandbox: no Node modules, and no state outside a workflow.
export { item } from './item.ts';
export { run } from './run.ts';
