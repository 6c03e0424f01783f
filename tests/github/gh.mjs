// Stands in for `gh`, and keeps its issues and pull requests in the file that GH_STATE names.
// It takes only flags and fields that gh's manual lists, and refuses what gh or GitHub would.
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';

const FLAGS = {
  'issue view': ['json'],
  'repo view': ['json'],
  'pr list': ['head', 'state', 'json'],
  'pr create': ['head', 'base', 'title', 'body-file', 'draft'],
  'pr edit': ['body-file'],
};
const MAX_BODY = 65_536;

const state = JSON.parse(readFileSync(process.env.GH_STATE, 'utf8'));
const name = process.argv.slice(2, 4).join(' ');
const options = Object.fromEntries(
  FLAGS[name].map((flag) => [flag, { type: flag === 'draft' ? 'boolean' : 'string' }]),
);
// Not strict, because gh takes whatever follows a flag as its value.
const { values, positionals } = parseArgs({ args: process.argv.slice(4), options, strict: false });
for (const flag of Object.keys(values)) if (!(flag in options)) refuse(`unknown flag: --${flag}`);
if (state.loggedOut) refuse('To get started with GitHub CLI, please run:  gh auth login', 4);
if (state.failing === name) refuse('HTTP 502: Bad Gateway');

const commands = {
  'issue view': () =>
    fieldsOf(state.issues[positionals[0]] ?? refuse('GraphQL: Could not resolve to an Issue with the number of 1.')),
  'repo view': () => fieldsOf({ owner: { login: state.owner } }),
  'pr list': () =>
    state.pulls
      .filter(
        (pull) =>
          pull.headRefName === values.head && ['all', pull.state.toLowerCase()].includes(values.state ?? 'open'),
      )
      .map(fieldsOf),
  'pr create': create,
  'pr edit': () =>
    Object.assign(
      state.pulls.find(({ url }) => url === positionals[0]),
      { body: readBody() },
    ).url,
};
const answer = commands[name]();
writeFileSync(process.env.GH_STATE, JSON.stringify(state));
console.log(values.json ? JSON.stringify(answer) : answer);

function create() {
  const [branch, login = state.owner] = values.head.split(':').reverse();
  const tip = spawnSync('git', ['--git-dir', state.remotes[login], 'rev-parse', '--verify', branch], {
    encoding: 'utf8',
  });
  if (tip.status !== 0) refuse('pull request create failed: Head ref must be a branch');
  if (
    state.pulls.some(
      (pull) => pull.state === 'OPEN' && pull.headRefName === branch && pull.headRepositoryOwner.login === login,
    )
  )
    refuse(`a pull request for branch "${branch}" already exists`);
  const url = `https://github.example/${state.owner}/shop/pull/${state.pulls.length + 1}`;
  state.pulls.push({
    ...{ url, state: 'OPEN', title: values.title, body: readBody(), isDraft: values.draft === true },
    ...{ baseRefName: values.base, headRefName: branch, headRefOid: tip.stdout.trim() },
    ...{ headRepositoryOwner: { login }, isCrossRepository: login !== state.owner },
  });
  return url;
}

function readBody() {
  const body = readFileSync(values['body-file'] === '-' ? 0 : values['body-file'], 'utf8');
  return body.length > MAX_BODY ? refuse(`Body is too long (maximum is ${MAX_BODY} characters)`) : body;
}

function fieldsOf(record) {
  const fields = values.json.split(',');
  return Object.fromEntries(
    fields.map((field) => [field, field in record ? record[field] : refuse(`Unknown JSON field: "${field}"`)]),
  );
}

function refuse(message, exitCode = 1) {
  console.error(message);
  process.exit(exitCode);
}
