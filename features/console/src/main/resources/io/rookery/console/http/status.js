// Fetches the report again and again, remembers enough of it for the plots, and draws the page.

import { PLOT_POINTS, element, sum } from './parts.js';
import { brokers, groups, lagOf, moves, plots, topics, trouble } from './views.js';

const REFRESH_MILLIS = 2000;
const PATIENCE_MILLIS = 15000;
const FIRST_ROWS = 25;

const filter = document.getElementById('filter');
const opened = new Set();
const limits = new Map();
let report;
let failure;

const view = {
  history: new Map(),
  matches: name => name.toLowerCase().includes(filter.value.trim().toLowerCase()),
  isOpen: key => opened.has(key),
  limit: key => limits.get(key) ?? FIRST_ROWS,
  toggle(key) {
    if (!opened.delete(key)) opened.add(key);
    draw();
  },
  showMore(key) {
    limits.set(key, view.limit(key) * 4);
    draw();
  },
};

function remember(next) {
  const history = new Map();
  const add = (key, value) => history.set(key, [...(view.history.get(key) ?? []), value].slice(-PLOT_POINTS));
  next.groups.forEach(group => add(`group:${group.id}`, lagOf(group)));
  add('lag', sum(next.groups.map(lagOf)));
  const seconds = report ? (next.source.millis - report.source.millis) / 1000 : 0;
  if (seconds > 0) {
    const rate = (before, after) => Math.max(0, after - before) / seconds;
    const ends = new Map(report.topics.map(topic => [topic.name, topic.end]));
    const comparable = next.topics.filter(topic => topic.end !== null && ends.get(topic.name) != null);
    comparable.forEach(topic => add(`topic:${topic.name}`, rate(ends.get(topic.name), topic.end)));
    add('records', sum(comparable.map(topic => rate(ends.get(topic.name), topic.end))));
    add('in', rate(report.source.bytesIn, next.source.bytesIn));
    add('out', rate(report.source.bytesOut, next.source.bytesOut));
  }
  view.history = history;
  report = next;
}

function draw() {
  const focused = document.activeElement.dataset.key;
  if (report) {
    document.getElementById('source').textContent = `Cluster ${report.source.cluster}, seen from broker ${report.source.broker}`;
    for (const [id, part] of Object.entries({ trouble, plots, brokers, groups, moves, topics })) {
      document.getElementById(id).replaceChildren(...part(report, view));
    }
  }
  document.querySelector('main').classList.toggle('stale', Boolean(failure));
  if (failure) {
    document.getElementById('trouble').replaceChildren(element('li', 'bad', element('strong', '', failure), ' Trying again.'));
  }
  if (focused) [...document.querySelectorAll('button')].find(each => each.dataset.key === focused)?.focus({ preventScroll: true });
}

async function load() {
  try {
    const response = await fetch('page/status.json', { signal: AbortSignal.timeout(PATIENCE_MILLIS) });
    failure = response.ok ? undefined : (await response.text()).trim();
    if (response.ok) remember(await response.json());
  } catch {
    failure = 'This broker does not answer.';
  }
}

// A browser runs no animation frames in a hidden tab, so a page that nobody sees asks nothing.
async function refresh() {
  await load();
  setTimeout(() => requestAnimationFrame(refresh), REFRESH_MILLIS);
  draw();
}

filter.addEventListener('input', draw);
refresh();
