// Preact, and a function for each tag. Strings become text nodes, never markup.

export const { h, render, Fragment } = preact;
export const { useEffect, useLayoutEffect, useMemo, useRef, useState } = preactHooks;

/** As in div({ class: 'card' }, 'text'). The attributes may be left out. */
export const tags = new Proxy({}, {
  get: (_, name) => (first, ...rest) => (first?.constructor === Object ? h(name, first, ...rest) : h(name, null, first, ...rest)),
});

let pointer = '';
for (const type of ['pointermove', 'pointerdown']) addEventListener(type, event => { pointer = event.pointerType; }, true);

/** Whether moving the element's contents would take them from under a mouse, a keyboard's focus or a selection. */
export function isInUse(element) {
  if (!element) return false;
  const selection = getSelection();
  return element.matches(pointer === 'touch' ? ':active' : ':hover')
    || Boolean(element.querySelector(':focus-visible'))
    || (!selection.isCollapsed && element.contains(selection.anchorNode));
}
