// A view's address is in the fragment, so that the page works under any prefix and a search reaches no proxy's log.

import { useEffect, useState } from './dom.js';

const MODES = ['STATUS', 'READ', 'WRITE'];

export const mayRead = session => session.mode !== 'STATUS';
export const mayWrite = session => session.mode === 'WRITE';
export const offers = (session, view) => MODES.indexOf(session.mode) >= MODES.indexOf(view.needs ?? 'STATUS');

export const address = (...segments) => `#/${segments.map(encodeURIComponent).join('/')}`;

/** Parameters that are empty are left out. */
export function withQuery(base, query) {
  const text = new URLSearchParams(Object.entries(query).filter(([, value]) => value !== '' && value != null)).toString();
  return text ? `${base}?${text}` : base;
}

export function go(target) {
  location.hash = target;
}

/** Changes the address of the present view. Typing should not fill the browser's history, so it replaces. */
export function setQuery(query, { replace = false } = {}) {
  history[replace ? 'replaceState' : 'pushState'](null, '', withQuery(location.hash.split('?')[0] || '#/', query));
  dispatchEvent(new Event('hashchange'));
}

function parse() {
  const [path, ...query] = location.hash.replace(/^#\/?/, '').split('?');
  const decode = segment => {
    try {
      return decodeURIComponent(segment);
    } catch {
      return segment;
    }
  };
  return { segments: path.split('/').map(decode), query: Object.fromEntries(new URLSearchParams(query.join('?'))) };
}

export function useAddress() {
  const [, redraw] = useState();
  useEffect(() => {
    const follow = () => redraw({});
    addEventListener('hashchange', follow);
    follow();
    return () => removeEventListener('hashchange', follow);
  }, []);
  return parse();
}

function paramsOf(pattern, segments) {
  const fits = pattern.length === segments.length && pattern.every((part, index) => part.startsWith(':') || part === segments[index]);
  return fits && Object.fromEntries(pattern.flatMap((part, index) => (part.startsWith(':') ? [[part.slice(1), segments[index]]] : [])));
}

/** The view of an address, with its parameters and its frame's tabs. An address without a tab stands for the first. */
export function findView(views, segments, session) {
  const pattern = view => view.path.split('/');
  const candidates = [
    ...views.map(view => [view, pattern(view)]),
    ...views.filter(view => view.tab && offers(session, view)).map(view => [view, pattern(view).slice(0, -1)]),
  ];
  const [view, parts] = candidates.find(([, each]) => paramsOf(each, segments)) ?? [];
  if (!view) return null;
  const params = paramsOf(parts, segments);
  const tabs = views.filter(each => each.tab && each.Frame === view.Frame && offers(session, each)).map(each => ({
    title: each.title,
    href: address(...pattern(each).map(part => (part.startsWith(':') ? params[part.slice(1)] : part))),
    isCurrent: `${view.path}/`.startsWith(`${each.path}/`),
  }));
  return { view, params, tabs };
}
