// Runs inside a mount namespace in which `disk` is small, and prints the result of one trial.
import { trial } from './kill-trial.mjs';
import { smallProject } from './small-project.mjs';

const { kind, folder, disk, faults } = JSON.parse(process.argv[2]);
const project = smallProject(kind, folder, { disk });
const result = await trial(project, faults);
const calls = project.calls().map(({ item, purpose, turn }) => `${item} ${purpose} ${turn}`);
console.log(JSON.stringify({ ...result, calls, untracked: project.git('status', '--porcelain', '-uall') }));
