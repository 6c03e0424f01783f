import { type PlotOptions, plot } from '@observablehq/plot';
import { parseHTML } from 'linkedom/worker';
import { type Content, type Html, html, rendered } from './markup.ts';

const WIDTHS = { wide: 1000, narrow: 340 };

/**
 * A chart as plain SVG, so that the page needs no script. It is drawn for a wide page and for a phone, because one
 * drawing that shrinks has text too small to read. Each key of `legend` is a class that has a colour.
 */
export function chart(label: string, legend: Record<string, string>, draw: (wide: boolean) => PlotOptions): Html {
  const { document } = parseHTML('<html></html>');
  const drawings = Object.entries(WIDTHS).map(([name, width]): Content => {
    const svg = plot({ document, width, className: name, ...draw(name === 'wide') });
    // The page allows only its own style sheet, and the chart is one image to a screen reader.
    svg.querySelector('style')?.remove();
    for (const group of svg.querySelectorAll('[aria-label]')) group.removeAttribute('aria-label');
    return rendered(svg.outerHTML.replace(/(?<=\d\.\d\d)\d{6,}/g, ''));
  });
  const keys = Object.entries(legend).map(([key, text]) => html`<li class="${key}">${text}</li>`);
  return html`<figure class="card chart"><div role="img" aria-label="${label}">${drawings}</div><figcaption><ul class="legend">${keys}</ul></figcaption></figure>`;
}

/** The colour of a class of the legend. */
export function colour(key: string): string {
  return `var(--${key})`;
}
