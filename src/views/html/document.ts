import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { packageFile } from '../../workspace/folders.ts';
import { type Content, type Html, html, rendered } from './markup.ts';

const STYLES = ['base', 'run', 'diff', 'charts']
  .map((name) => readFileSync(packageFile('assets', 'web', `${name}.css`), 'utf8'))
  .join('\n')
  // A browser hashes the text after it has made the line ends uniform.
  .replaceAll('\r\n', '\n');
const ICON = `data:image/svg+xml;base64,${readFileSync(packageFile('assets', 'web', 'icon.svg'), 'base64')}`;
const POLICY = [
  "default-src 'none'",
  `style-src 'sha256-${createHash('sha256').update(STYLES).digest('base64')}'`,
  'img-src data:',
  "base-uri 'none'",
  "form-action 'none'",
];

/** Makes the address of one of the dashboard's pages. A report has none: it runs no script and makes no request. */
export type Link = (path: string, query?: Record<string, string>) => string;

export interface Page {
  title: string;
  navigation?: Content;
  main: Html;
}

export function runPath(id: string): string {
  return `/runs/${encodeURIComponent(id)}`;
}

export function documentOf({ title, navigation, main }: Page, link?: Link): string {
  const policy = [...POLICY, ...(link ? ["script-src 'self'", "connect-src 'self'"] : [])];
  const name = html`<img src="${ICON}" alt="" width="20" height="20">autobuild`;
  const brand = link
    ? html`<a class="brand" href="${link('/')}">${name}</a>`
    : html`<span class="brand">${name}</span>`;
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title} · autobuild</title>
<link rel="icon" href="${ICON}">
<style>${rendered(STYLES)}</style>
${link && html`<script src="${link('/live.js')}" defer></script>`}
</head>
<body>
<header class="bar" id="bar"><div><a class="skip" href="#main">Skip to the content</a>${brand}${navigation}</div>
${link && html`<p id="connection" role="status" data-keep></p>`}</header>
<main id="main">${main}</main>
</body>
</html>
`.toString();
}
