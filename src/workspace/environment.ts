import { delimiter, join } from 'node:path';
import { foldersUpFrom, isInside } from './folders.ts';
import { withoutGitContext } from './repository.ts';

const API_KEY =
  /API_?KEY|(^|_)TOKEN(_|$)|^AWS_(ACCESS_KEY_ID|SECRET_ACCESS_KEY)$|^ANTHROPIC_CUSTOM_HEADERS$|^AZURE_CLIENT_SECRET$|^TEMPORAL_(TLS_CLIENT_|GRPC_META_|CODEC_AUTH)/i;
/** Private registries need these in order to install anything. */
const REGISTRY_KEY = /^(NPM_(AUTH_)?TOKEN|NODE_AUTH_TOKEN|YARN_NPM_AUTH_TOKEN|CARGO_REGISTRIES_\w+|npm_config_.*)$/i;
/** Left by whatever started us, such as `npm run`, `node --test` or an active virtualenv, and true only there. */
const CALLER_CONTEXT =
  /^(npm_(package_|lifecycle_|command$|execpath$|config_(local_prefix|workspaces?|call|package)$)|(INIT_CWD|OLDPWD|NODE_TEST_CONTEXT|VIRTUAL_ENV|UV_PROJECT_ENVIRONMENT|CARGO_TARGET_DIR)$)/;

/** Nothing here changes what is installed; each saves a request. */
const QUIET = {
  npm_config_audit: 'false',
  npm_config_fund: 'false',
  npm_config_update_notifier: 'false',
  PIP_DISABLE_PIP_VERSION_CHECK: '1',
  COREPACK_ENABLE_DOWNLOAD_PROMPT: '0',
};

/** Without a sandbox, these tools would set up their hooks in the user's repository during an install. */
const NO_HOOK_INSTALLERS = { HUSKY: '0', SKIP_INSTALL_SIMPLE_GIT_HOOKS: '1' };

/** Our environment, without API keys and without what ties it to the place where we were started. */
export function projectEnvironment(): NodeJS.ProcessEnv {
  const isPassedOn = (name: string): boolean =>
    (!API_KEY.test(name) || REGISTRY_KEY.test(name)) && !CALLER_CONTEXT.test(name);
  return {
    ...QUIET,
    ...NO_HOOK_INSTALLERS,
    ...Object.fromEntries(Object.entries(withoutGitContext(process.env)).filter(([name]) => isPassedOn(name))),
  };
}

/** The checkout's own virtualenv comes first, and the packages installed in the user's checkout are left out. */
export function searchPath(userRoot: string, root: string, folder: string): string {
  const virtualenvs = foldersUpFrom(folder).map((above) => join(root, above, '.venv', 'bin'));
  const inherited = (process.env.PATH ?? '').split(delimiter);
  const isUsersInstall = (entry: string): boolean => isInside(entry, userRoot) && entry.endsWith('/node_modules/.bin');
  return [...virtualenvs, ...inherited.filter((entry) => entry && !isUsersInstall(entry))].join(delimiter);
}
