import { expect, test } from 'vitest';
import { KEY } from '../agents/programs.ts';
import { startModelServer } from '../support/model-server.ts';
import { missing, missingSandbox } from '../support/programs.ts';
import { newFolder, pageWith, QUICK_START, SERVER, specOf, stored } from './support.ts';

const scores = ['DQ', 'OG', 'FC', 'CR', 'UX'].map((name) => ({ name, value: 8 }));

test.skipIf(missing('chromium') || missingSandbox())(
  'in the sandbox, Claude as the coach sees a screenshot and uses the app in a real browser',
  async () => {
    const model = await startModelServer(
      ({ text }) => ({ read: /768 px wide: (\S+?\.jpg)/.exec(text)[1] }),
      ({ text }) => ({ tool: /browser_navigate$/, input: { url: /running at (\S+)/.exec(text)[1] } }),
      { tool: /browser_snapshot$/, input: {} },
      { result: { decision: 'approve', criteria: [{ id: 'AC-1', met: true }], scores } },
    );
    const project = newFolder({
      files: { 'spec.md': specOf('FRONTEND', 'CONTINUOUS-LITE', { S1: ['There is a page (P1)'] }) },
      data: { ...SERVER, ...stored('notes'), ...pageWith('') },
      script: (_request, { data, done }) => done(data),
    });
    const agents = { default: { command: project.command }, coach: { provider: 'claude', base_url: model.url } };
    project.configure({ ...QUICK_START, agents });
    const env = { ANTHROPIC_API_KEY: KEY, ...model.offline };
    const { code, text } = await project.start(['build', '--spec', 'spec.md'], { env }).ended;
    expect(code, text).toBe(0);
    expect(model.requests[1].text).toContain('"media_type":"image/jpeg"');
    expect(model.requests[3].text).toContain('button \\"Add\\"');
  },
);
