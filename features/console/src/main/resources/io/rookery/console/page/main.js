// The frame around every view: navigation, who is looking, and how old the figures are.

import { usePoll } from './core/api.js';
import { troubleIn } from './core/trouble.js';
import { useCluster } from './core/cluster.js';
import { h, render, tags, useEffect, useRef, useState } from './core/dom.js';
import { duration, plural } from './core/format.js';
import { address, findView, offers, useAddress } from './core/router.js';
import { Toast } from './parts/dialog.js';
import { icon } from './parts/icons.js';
import { blank, loading, notice } from './parts/layout.js';
import { VIEWS } from './views/index.js';

const { a, aside, button, code, div, img, main, nav, span } = tags;

const SECTIONS = [['', 'Overview'], ['topics', 'Topics'], ['groups', 'Groups'], ['cluster', 'Cluster']];
// A report can take this long when it has to wait for a silent broker.
const STALE_MILLIS = 5000;
const WAITED_MILLIS = 3000;

function App() {
  const session = usePoll('session', {}, { once: true });
  if (session.data) return h(Console, { session: session.data });
  return main(session.failure ? notice('bad', session.failure.message, 'Trying again.') : loading());
}

function Console({ session }) {
  const cluster = useCluster(session);
  const { segments, query } = useAddress();
  const found = findView(VIEWS, segments, session);
  const [, redraw] = useState();
  const content = useRef();
  const isStale = useStaleness(cluster);
  useArrival(found, segments, content);
  const props = { session, cluster, query, isStale, ...found?.params };

  return [
    button({ class: 'skip', onClick: () => content.current.focus() }, 'Skip to the content'),
    aside(
      a({ class: 'brand', href: address() }, img({ src: 'page/icon.svg', alt: '', width: 26, height: 26 }), 'Rookery'),
      nav({ 'aria-label': 'Sections' }, SECTIONS.map(([first, title]) =>
        a({ href: address(first), 'aria-current': first === segments[0] ? 'page' : null }, icon(title.toLowerCase()), title))),
      div({ class: 'about' },
        h(Health, { cluster, isStale }),
        h(Age, { cluster }),
        div({ class: 'who' },
          session.user !== null && span({ class: 'name', id: 'user' }, icon('user'), span(session.user)),
          session.mayLogIn && a({ href: 'login' }, 'Log in'),
          span({ class: 'mode' }, { STATUS: 'Status only', READ: 'Read only', WRITE: '' }[session.mode]),
          button({ class: 'plain', 'aria-label': 'Switch between light and dark', onClick: () => redraw(switchScheme()) }, icon('scheme'))))),
    main({ ref: content, tabIndex: -1 },
      isStale && h(Silence, { cluster }),
      div({ class: isStale ? 'view stale' : 'view' }, cluster.report ? body(found, props) : !isStale && loading())),
    h(Toast),
  ];
}

function body(found, props) {
  if (!found) return blank('There is no such page', a({ href: address() }, 'Go to the overview'));
  const { view, params } = found;
  const show = more => (offers(props.session, view)
    ? h(view.View, { ...props, ...more, key: view.path + JSON.stringify(params) })
    : blank('This broker shows only the status',
      ...(props.session.mayLogIn ? [a({ href: 'login' }, 'Log in'), ' to see more.'] : ['This view needs ', code('rookery.http.console=read'), '.'])));
  return view.Frame ? h(view.Frame, { ...props, tabs: found.tabs, show, key: props.topic }) : show();
}

function useStaleness(cluster) {
  const isStale = () => Boolean(cluster.failure)
    || (Date.now() - cluster.receivedAt >= STALE_MILLIS && Date.now() - cluster.askedAt() >= WAITED_MILLIS);
  const [, redraw] = useState();
  useEffect(() => {
    const timer = setInterval(() => redraw(isStale()), 250);
    redraw(isStale());
    return () => clearInterval(timer);
  }, [cluster]);
  return isStale();
}

// A keyboard's focus stays on a tab, and otherwise starts again at the top of the new view.
function useArrival(found, segments, content) {
  const isFirst = useRef(true);
  useEffect(() => {
    document.title = [found?.params.topic ?? found?.params.group, found?.view.title, 'Rookery'].filter(Boolean).join(' · ');
    if (!isFirst.current && !document.activeElement.closest('.tabs')) {
      content.current.focus({ preventScroll: true });
      scrollTo(0, 0);
    }
    isFirst.current = false;
  }, [JSON.stringify(segments)]);
}

function useAge(cluster) {
  const [, redraw] = useState();
  useEffect(() => {
    const timer = setInterval(() => redraw({}), 1000);
    return () => clearInterval(timer);
  }, []);
  return Date.now() - cluster.receivedAt;
}

function Age({ cluster }) {
  const age = useAge(cluster);
  return cluster.report && div({ class: 'age', id: 'age' },
    `Broker ${cluster.report.source.broker} · ${age < 3000 ? 'just now' : `${duration(age)} ago`}`);
}

function Health({ cluster, isStale }) {
  if (!cluster.report) return null;
  const trouble = troubleIn(cluster);
  const tone = trouble.some(each => each.tone === 'bad') ? 'bad' : trouble.length || isStale ? 'warning' : 'good';
  return a({ class: `health ${tone}`, href: address() }, span({ class: 'dot' }),
    isStale ? 'No news' : trouble.length ? plural(trouble.length, 'problem') : 'Healthy');
}

function Silence({ cluster }) {
  const age = useAge(cluster);
  const { report, failure } = cluster;
  const others = (report?.brokers ?? []).filter(broker => broker.page).map(broker =>
    a({ class: 'button', href: broker.page.split('#')[0] + location.hash }, `Open broker ${broker.id}`));
  return div({ id: 'silence' }, notice('warning', failure?.message ?? 'This broker is slow to answer.',
    report ? `What you see is ${duration(age)} old.` : 'Trying again.',
    others.length > 0 && div({ class: 'buttons' }, others)));
}

function switchScheme() {
  const { dataset } = document.documentElement;
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  const next = (dataset.scheme || system) === 'dark' ? 'light' : 'dark';
  dataset.scheme = next === system ? '' : next;
  remember(() => localStorage.setItem('scheme', dataset.scheme));
  return {};
}

// A browser may be set to refuse storage.
function remember(use) {
  try {
    return use();
  } catch {
    return null;
  }
}

addEventListener('keydown', event => {
  const search = document.querySelector('main input[type=search]');
  if (event.key === '/' && search && !event.ctrlKey && !event.metaKey && !event.target.closest('input, textarea, select, dialog')) {
    event.preventDefault();
    search.select();
    search.focus();
  }
});

document.documentElement.dataset.scheme = remember(() => localStorage.getItem('scheme')) ?? '';
render(h(App), document.getElementById('app'));
