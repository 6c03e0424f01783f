import { existsSync, mkdirSync, realpathSync, statSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import type { WorkspaceContext } from '../context.ts';
import { findExecutable } from '../executable.ts';
import { cacheRoot, configuredPath, isInside, packageFile, scratchRoot } from '../folders.ts';
import { listCheckouts } from '../linked-worktrees.ts';
import type { Policy } from './rules.ts';

/** Below the home folder. */
const CREDENTIALS = `
  .ssh .gnupg .aws .azure .kube .netrc .git-credentials .pypirc .pgpass .vault-token .password-store .1password
  .terraform.d/credentials.tfrc.json .cargo/credentials .cargo/credentials.toml .gem/credentials .docker/config.json
  .config/gh .config/glab-cli .config/hub .config/gcloud .config/git/credentials .config/op .config/rclone .config/doctl
  .claude .claude.json .codex .gemini .qwen .copilot .config/github-copilot .local/share/opencode/auth.json
  .cache/huggingface/token .local/share/keyrings .mozilla .config/google-chrome .config/chromium Library/Keychains
  .bash_history .zsh_history .local/share/fish/fish_history .bashrc .zshrc .zshenv .bash_profile .zprofile .profile
  .config/temporalio .config/fish`
  .trim()
  .split(/\s+/);

/** Variables that name a login or a socket through which one can act as the user. */
const CREDENTIAL_VARIABLES =
  /^(SSH_AUTH_SOCK|GNUPGHOME|KUBECONFIG|CLAUDE_CONFIG_DIR|CODEX_HOME|\w*CREDENTIALS(_FILE)?|\w*_TOKEN_FILE)$/;
const PLACE_VARIABLES = /^(PWD|OLDPWD|INIT_CWD|TMPDIR|TMP|TEMP|XDG_RUNTIME_DIR|_)$/;

/** `/run` is hidden for its sockets. These parts of it serve name lookups, NixOS and local databases. */
const NEEDED_FROM_RUN = ['systemd/resolve', 'nscd', 'current-system', 'opengl-driver', 'postgresql', 'mysqld', 'redis'];
const DOCKER_IN_HOME = ['.docker/run', '.docker/desktop', '.colima', '.orbstack/run', '.rd/docker.sock', '.lima'];

/** The policy that holds in every checkout of a workspace, for one command line. */
export function basePolicy(context: WorkspaceContext, argv: string[]): Policy {
  const { repository, settings } = context;
  const inHome = (paths: string[]): string[] => paths.map((path) => join(homedir(), path));
  const docker = ['/var/run/docker.sock', ...inHome(DOCKER_IN_HOME), ...dockerHostSocket()];
  return {
    empty: ['/tmp', '/var/tmp', tmpdir()],
    hidden: ['/run', repository.root, ...listCheckouts(repository).map(({ path }) => path)],
    secret: [
      ...inHome(CREDENTIALS),
      ...pathsInEnvironment((name) => CREDENTIAL_VARIABLES.test(name)),
      ...(settings.sandbox.docker ? [] : docker),
      ...(settings.hiddenTests ? [configuredPath(repository.root, settings.hiddenTests)] : []),
      ...['runs', 'worktrees'].map((name) => join(repository.root, '.guardkit', name)),
      repository.gitDir,
      cacheRoot(),
      scratchRoot(),
    ],
    needed: [
      homedir(),
      '/etc/resolv.conf',
      ...NEEDED_FROM_RUN.map((path) => join('/run', path)),
      ...['dist', 'assets', 'package.json', 'node_modules'].map((name) => packageFile(name)),
      ...toolchainPaths(repository.root, argv[0] ?? ''),
      ...pathsInEnvironment((name) => !PLACE_VARIABLES.test(name)).filter((path) => !isSocket(path)),
      ...argv.flatMap(pathsInCommand).flatMap(withNeighbours),
    ],
    readable: [],
    writable: [
      ...(settings.sandbox.docker ? docker : []),
      ...settings.sandbox.writable.map((path) => made(configuredPath(repository.root, path))),
    ],
    replaced: [],
  };
}

/** A program in `bin` needs the `lib` beside it, and one in `node_modules` the packages around it. */
function toolchainPaths(userRoot: string, program: string): string[] {
  const found = isAbsolute(program) ? program : findExecutable(program);
  const programs = [process.execPath, ...(found && existsSync(found) ? [realpathSync(found)] : [])];
  const folders = [...(process.env.PATH ?? '').split(delimiter), ...programs.map(dirname)].filter(isAbsolute);
  return folders.flatMap((folder) => {
    const modules = /^.*?\/node_modules(?=\/)/.exec(folder)?.[0];
    if (modules) return isInside(modules, userRoot) ? [] : [folder, modules];
    return ['bin', 'shims'].includes(basename(folder)) ? [folder, dirname(folder)] : [folder];
  });
}

function pathsInEnvironment(isWanted: (name: string) => boolean): string[] {
  return Object.entries(process.env)
    .flatMap(([name, value = '']) => (name !== 'PATH' && isWanted(name) ? value.split(delimiter) : []))
    .filter((path) => isAbsolute(path));
}

/** An argument that is an absolute path, and any that stands in a shell command, quoted or not. */
function pathsInCommand(argument: string): string[] {
  const found = argument.matchAll(/'(\/[^']+)'|"(\/[^"]+)"|(?<=^|[\s=:(<])(\/[^\s'"`;:&|<>()]+)/g);
  const paths = [argument, ...[...found].map(([, single, double, bare]) => single ?? double ?? bare ?? '')];
  return paths.filter((path) => isAbsolute(path) && existsSync(path) && !isSocket(path));
}

/** A script may load the files beside it. */
function withNeighbours(path: string): string[] {
  return statSync(path).isFile() ? [path, dirname(path)] : [path];
}

function dockerHostSocket(): string[] {
  const socket = /^unix:\/\/(.+)/.exec(process.env.DOCKER_HOST ?? '')?.[1];
  return socket ? [socket] : [];
}

function isSocket(path: string): boolean {
  return existsSync(path) && statSync(path).isSocket();
}

/** Only what exists can be mounted. */
function made(path: string): string {
  if (!existsSync(path)) mkdirSync(path, { recursive: true });
  return path;
}
