import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { readPlainFile } from './files.ts';
import { cacheRoot } from './folders.ts';

/** What an agent can write to must never feed a check, so each has caches of its own. */
export type CacheScope = 'agents' | 'checks';

/** Each variable, and the folder in our caches that it names. */
const CACHES = {
  XDG_CACHE_HOME: 'xdg',
  npm_config_cache: 'npm',
  PNPM_HOME: 'pnpm',
  pnpm_config_store_dir: 'pnpm/store',
  COREPACK_HOME: 'corepack',
  YARN_GLOBAL_FOLDER: 'yarn',
  BUN_INSTALL_CACHE_DIR: 'bun',
  PIP_CACHE_DIR: 'pip',
  UV_CACHE_DIR: 'uv',
  GOCACHE: 'go/build',
  GOMODCACHE: 'go/modules',
  GOPATH: 'go/path',
  MAVEN_USER_HOME: 'maven',
  GRADLE_USER_HOME: 'gradle',
  NUGET_PACKAGES: 'nuget/packages',
  NUGET_HTTP_CACHE_PATH: 'nuget/http',
};

/** Downloads that tools look for in the user's cache folder, and never fetch by themselves when they run. */
const BROWSERS = { PLAYWRIGHT_BROWSERS_PATH: 'ms-playwright', CYPRESS_CACHE_FOLDER: 'Cypress' };

export function packageCacheFolder(cacheFolder: string, scope: CacheScope): string {
  const folder = join(cacheFolder, `packages-for-${scope}`);
  mkdirSync(folder, { recursive: true });
  return folder;
}

/**
 * Points package managers at caches in `folder`, since the user's own are read-only in the sandbox. Their settings are
 * still read from the home folder. What only one checkout should see goes in `temp`.
 */
export function usePackageCaches(env: NodeJS.ProcessEnv, folder: string, temp: string): void {
  for (const [name, path] of Object.entries(BROWSERS)) {
    const downloaded = join(cacheRoot(), '..', path);
    if (existsSync(downloaded)) env[name] ??= downloaded;
  }
  // With no Python of the user's to find there, uv needs somewhere to download one.
  if (!existsSync(join(homedir(), '.local/share/uv/python'))) env.UV_PYTHON_INSTALL_DIR ??= join(folder, 'python');
  env.GOPROXY = goProxy(env);
  env.MAVEN_OPTS = mavenOptions(env, folder);
  env.CARGO_HOME = cargoHome(env, folder, temp);
  env.DOTNET_CLI_HOME = dotnetHome(temp);
  delete env.NPM_CONFIG_CACHE;
  delete env.YARN_CACHE_FOLDER;
  for (const [name, path] of Object.entries(CACHES)) env[name] = join(folder, path);
}

/** The modules that the user has already downloaded serve as the first proxy. */
function goProxy(env: NodeJS.ProcessEnv): string | undefined {
  const downloaded = join(env.GOMODCACHE ?? join(env.GOPATH ?? join(homedir(), 'go'), 'pkg/mod'), 'cache/download');
  const saved = /^GOPROXY=(.+)$/m.exec(readPlainFile(env.GOENV ?? join(homedir(), '.config/go/env')))?.[1];
  const configured = env.GOPROXY || saved;
  return configured && existsSync(downloaded) ? `file://${encodeURI(downloaded)},${configured}` : env.GOPROXY;
}

function mavenOptions(env: NodeJS.ProcessEnv, folder: string): string {
  const repositories = {
    'maven.repo.local': join(folder, 'maven/repository'),
    'maven.repo.local.tail': join(homedir(), '.m2/repository'),
  };
  // Maven splits this variable at spaces, and no quoting prevents it.
  const options = Object.entries(repositories).flatMap(([name, path]) =>
    /\s/.test(path) ? [] : [`-D${name}=${path}`],
  );
  return [env.MAVEN_OPTS ?? '', ...options].join(' ').trim();
}

/** Cargo's home holds its configuration, which can replace the test runner, so only the downloads in it are shared. */
function cargoHome(env: NodeJS.ProcessEnv, folder: string, temp: string): string | undefined {
  const home = join(temp, '.cargo-home');
  const users = env.CARGO_HOME ?? join(homedir(), '.cargo');
  mkdirSync(home);
  for (const name of ['registry', 'git']) mkdirSync(join(folder, 'cargo', name), { recursive: true });
  for (const name of ['registry', 'git', '.package-cache']) symlinkSync(join(folder, 'cargo', name), join(home, name));
  for (const name of ['config.toml', 'config', 'bin'].filter((candidate) => existsSync(join(users, candidate)))) {
    symlinkSync(join(users, name), join(home, name));
  }
  return home;
}

function dotnetHome(temp: string): string {
  const settings = join(homedir(), '.nuget/NuGet');
  if (existsSync(settings)) {
    mkdirSync(join(temp, '.nuget'));
    symlinkSync(settings, join(temp, '.nuget/NuGet'));
  }
  return temp;
}
