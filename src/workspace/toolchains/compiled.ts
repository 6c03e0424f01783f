import { posix } from 'node:path';
import { shellQuote } from '../shell.ts';
import { inFolder, pathFrom, type Toolchain } from './toolchain.ts';

export const go: Toolchain = {
  manifest: /^go\.(mod|work)$/,
  async detect(folder) {
    const [module = '', work = ''] = await folder.read(['go.mod', 'go.work']);
    const members = [...work.matchAll(/^\s*(?:use\s+)?(\.\S*)\s*(?:\/\/.*)?$/gm)].map(([, path]) => `${path}/...`);
    const packages = members.length > 0 ? members.map(shellQuote).join(' ') : './...';
    const downloads = (work !== '' || /^require\b/m.test(module)) && !folder.has('vendor/modules.txt');
    return {
      setup: downloads ? 'go mod download' : undefined,
      build: `go build ${packages}`,
      test: `go test ${packages}`,
      lint: `go vet ${packages}`,
    };
  },
};

export const cargo: Toolchain = {
  manifest: /^Cargo\.toml$/,
  async detect(folder) {
    const [manifest = ''] = await folder.read(['Cargo.toml']);
    const scope = /^\[workspace\]/m.test(manifest) ? ' --workspace' : '';
    const downloads = scope !== '' || /dependencies(\]\s*(#.*\s*)*[\w"]|\.)/.test(manifest);
    const usesClippy = folder.has('clippy.toml') || folder.has('.clippy.toml') || manifest.includes('lints.clippy');
    return {
      setup: downloads ? 'cargo fetch' : undefined,
      build: `cargo build${scope}`,
      test: `cargo test${scope}`,
      lint: usesClippy ? `cargo clippy${scope}` : undefined,
    };
  },
};

export const maven: Toolchain = {
  manifest: /^pom\.xml$/,
  async detect(folder) {
    const poms = await folder.read(folder.upwards.map((up) => `${up}/pom.xml`));
    const reactor = folder.upwards.findLast((_, level) => poms[level]?.includes('<module>'));
    const top = reactor ?? '.';
    const program = folder.has(`${top}/mvnw`) ? './mvnw' : 'mvn';
    // A module is built from the top, together with the sibling modules that it needs.
    const modules = top === '.' ? '' : ` -pl ${shellQuote(pathFrom(top, folder))} -am`;
    const run = (goal: string): string => inFolder(top, `${program} -B${modules} ${goal}`);
    // Among modules, nothing resolves until the siblings are compiled, so the build does the downloading.
    const downloads = reactor === undefined && poms[0]?.includes('<dependency>');
    return { setup: downloads ? run('-q dependency:resolve') : undefined, build: run('-q compile'), test: run('test') };
  },
};

export const dotnet: Toolchain = {
  manifest: /\.(slnx?|[cf]sproj|vbproj)$/,
  async detect(folder) {
    const candidates = folder.files.filter((path) => posix.dirname(path) === '.' && dotnet.manifest.test(path));
    const target = shellQuote(candidates.find((path) => /\.slnx?$/.test(path)) ?? candidates[0] ?? '.');
    return {
      setup: `dotnet restore ${target}`,
      build: `dotnet build ${target} --no-restore`,
      test: `dotnet test ${target} --no-restore`,
    };
  },
};
