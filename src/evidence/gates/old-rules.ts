import { baseScripts } from '../harness.ts';
import { runCommand, succeeded } from '../measurement.ts';
import { fromBase, withOverlay } from '../overlay.ts';
import { type GateResult, outcomes } from '../result.ts';
import type { Trial } from '../trial.ts';

const { pass, question } = outcomes('old-rules');

const SETTINGS = {
  lint: /(^|\/)(eslint\.config\.\w+|\.eslint(rc(\.\w+)?|ignore)|biome\.jsonc?|\.oxlintrc\.json|\.?ruff\.toml|\.flake8|\.golangci\.\w+)$/,
  typecheck: /(^|\/)(tsconfig[^/]*\.json|\.?mypy\.ini|pyrightconfig\.json)$/,
};

/** Lint and types can be made to pass by loosening their script or settings, so the base's are tried on the new code. */
export async function oldRulesGate(trial: Trial): Promise<GateResult | undefined> {
  const { site, change, greenOnBase } = trial;
  const compared: string[] = [];
  for (const name of ['typecheck', 'lint'] as const) {
    const command = site.commands[name];
    if (!command || !greenOnBase.includes(name)) continue;
    const settings = change.files.filter(({ basePath }) => SETTINGS[name].test(basePath));
    const overlay = new Map([...(await fromBase(trial, settings)), ...(await baseScripts(trial, command))]);
    if (overlay.size === 0) continue;

    const result = await withOverlay(site.checkout.root, overlay, () => runCommand({ ...site, prefix: 'old-' }, name));
    if (result && !succeeded(result)) {
      const message = `What \`${command}\` checks changed (${[...overlay.keys()].join(', ')}), and by the base's rules it fails.`;
      return question(message, { output: result.output });
    }
    compared.push(`\`${command}\``);
  }
  return compared.length > 0
    ? pass(`The rules of ${compared.join(' and ')} changed, and the base's rules pass too.`)
    : undefined;
}
