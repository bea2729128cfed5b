// The pieces that the page is built from. Strings become text nodes, never markup.

export const PLOT_POINTS = 60;
const SVG = 'http://www.w3.org/2000/svg';
const UNKNOWN = '–';

export function element(name, className, ...children) {
  const node = document.createElement(name);
  node.className = className;
  node.append(...children);
  return node;
}

export const tag = (tone, text) => element('span', `tag ${tone}`, text);

export const count = value => (value == null ? UNKNOWN : Math.round(value).toLocaleString('en'));

export const plural = (value, noun) => `${count(value)} ${noun}${value === 1 ? '' : 's'}`;

export const sum = values => values.reduce((total, value) => total + value, 0);

export function byteRate(value) {
  if (value == null) return UNKNOWN;
  const power = Math.min(3, Math.floor(Math.log10(Math.max(1, value)) / 3));
  return `${(value / 1000 ** power).toFixed(power ? 1 : 0)} ${['B', 'kB', 'MB', 'GB'][power]}/s`;
}

/** The key lets a button keep the focus when the page is drawn again. */
export function button(key, text, onClick) {
  const node = element('button', '', text);
  node.dataset.key = key;
  node.addEventListener('click', onClick);
  return node;
}

/** A heading that starts with # is that of a column of numbers. A row is its cells, or one node that spans them. */
export function table(headings, rows) {
  const kind = column => (headings[column].startsWith('#') ? 'number' : '');
  const cells = row => {
    if (Array.isArray(row)) return row.map((cell, column) => element('td', kind(column), cell));
    return [Object.assign(element('td', 'detail', row), { colSpan: headings.length })];
  };
  const head = headings.map((heading, column) => element('th', kind(column), heading.replace('#', '')));
  return element('table', '',
    element('thead', '', element('tr', '', ...head)),
    element('tbody', '', ...rows.map(row => element('tr', '', ...cells(row)))));
}

/** From zero to a little above the largest value, oldest on the left. */
export function plot(values = []) {
  const svg = document.createElementNS(SVG, 'svg');
  svg.setAttribute('viewBox', '0 0 100 100');
  svg.setAttribute('preserveAspectRatio', 'none');
  svg.setAttribute('aria-hidden', 'true');
  if (values.length < 2) return svg;
  const top = Math.max(1, ...values);
  const line = values.map((value, index) => `${(100 * index) / (values.length - 1)},${96 - (84 * value) / top}`).join(' ');
  for (const [name, points] of [['polygon', `0,100 ${line} 100,100`], ['polyline', line]]) {
    svg.appendChild(document.createElementNS(SVG, name)).setAttribute('points', points);
  }
  return svg;
}
