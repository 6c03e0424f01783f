import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { scriptedProject } from '../support/cli.ts';
import { writeFiles } from '../support/repository.ts';

/** A scripted project in a folder without git, which holds only `autobuild.yaml` and these files. */
export function newFolder({ files = {}, ...options }) {
  const project = scriptedProject({ files: {}, ...options });
  rmSync(join(project.root, '.git'), { recursive: true });
  writeFiles(project.root, files);
  const trail = (id: string, name: string) => {
    const file = join(project.root, '.guardkit/runs', id, name);
    return existsSync(file) ? readFileSync(file, 'utf8') : undefined;
  };
  const asked = (purpose: string, item?: string) =>
    project.calls().filter((call) => call.purpose === purpose && (!item || call.item === item));
  return { ...project, trail, asked };
}

export function specOf(type: string, mode: string, sprints: Record<string, string[]>, graph = {}) {
  const plan = Object.entries(sprints).map(
    ([id, criteria]) =>
      `### ${id}: Sprint ${id}\n**Goal**: Build ${id}.\n**Acceptance Criteria**:\n${criteria.map((text) => `- [ ] ${text}\n`).join('')}`,
  );
  const edges = Object.entries(graph).map(([id, others]) => `- ${id}: deps [${others}]`);
  return `# Notes\n\n## Project Classification\nType: ${type}\nExecution Mode: ${mode}\n\n## Sprint Plan\n\n${plan.join('\n')}\n## Sprint Dependency Graph\n${edges.join('\n')}\n`;
}

/** Serves `index.html`, and each file of `routes/` under its own name. */
export const SERVER = {
  'package.json': '{ "type": "module", "scripts": { "start": "node server.js" } }\n',
  'server.js': `import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const routes = {};
for (const name of readdirSync('routes')) routes['/' + name.slice(0, -3)] = (await import('./routes/' + name)).default;
createServer(async (request, response) => {
  const route = routes[request.url];
  if (route) return response.end(JSON.stringify(route(request.method, await text(request))));
  if (request.url !== '/' || !existsSync('index.html')) return response.writeHead(404).end('Not found');
  response.writeHead(200, { 'content-type': 'text/html' }).end(readFileSync('index.html'));
}).listen(process.env.PORT, '127.0.0.1');
`,
};

/** Spares each start of the app the start of npm. */
export const QUICK_START = { commands: { start: 'node server.js' } };

export const stored = (name: string, folder = 'process.env.DATA_DIR') => ({
  [`routes/${name}.js`]: `import { existsSync, readFileSync, writeFileSync } from 'node:fs';

const file = ${folder} + '/${name}.json';
export default (method, body) => {
  const all = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : [];
  if (method === 'POST') writeFileSync(file, JSON.stringify([...all, JSON.parse(body).text]));
  return all;
};
`,
});

export const inMemory = (name: string) => ({
  [`routes/${name}.js`]: `const all = [];
export default (method, body) => {
  if (method === 'POST') all.push(JSON.parse(body).text);
  return all;
};
`,
});

export const apiFlow = (name: string, criterion = 'AC-1') => ({
  criterion,
  persistent: true,
  act: `await request.post('/${name}', { data: { text: 'milk' } }) // the coach's own`,
  check: `expect(await (await request.get('/${name}')).json()).toEqual(['milk'])`,
});

export const pageWith = (save: string) => ({
  'index.html': `<!doctype html>
<html lang="en"><title>Notes</title>
<main><h1>Notes</h1><img src="/logo.png"><label>Note <input></label><button>Add</button><ul></ul></main>
<script type="module">
  const show = (text) => document.querySelector('ul').append(Object.assign(document.createElement('li'), { textContent: text }));
  document.querySelector('button').onclick = () => {
    const text = document.querySelector('input').value;
    show(text);
    ${save}
  };
  (await (await fetch('/notes')).json()).forEach(show);
</script></html>
`,
});

export const SAVE = "fetch('/notes', { method: 'POST', body: JSON.stringify({ text }) });";

export const PAGE_FLOW = {
  criterion: 'AC-1',
  persistent: true,
  act: "await page.getByLabel('Note').fill('milk'); await page.getByRole('button', { name: 'Add' }).click()",
  check: "await expect(page.getByRole('listitem')).toHaveText(['milk'])",
};
