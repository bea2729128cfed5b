// The form of an action, and the line that says that it was done.

import { h, tags, useEffect, useLayoutEffect, useRef, useState } from '../core/dom.js';
import { icon } from './icons.js';
import { notice } from './layout.js';

const { button, dialog, div, footer, form, h2, input, label, option, select, small, span, textarea } = tags;

const TOAST_MILLIS = 6000;

export const announce = text => dispatchEvent(new CustomEvent('announce', { detail: text }));

export function Toast() {
  const [message, setMessage] = useState(null);
  useEffect(() => addEventListener('announce', event => setMessage({ text: event.detail })), []);
  useEffect(() => {
    const timer = setTimeout(() => setMessage(null), TOAST_MILLIS);
    return () => clearTimeout(timer);
  }, [message]);
  return div({ id: 'toast', role: 'status' }, message && div(icon('good'), span(message.text)));
}

/** A button that opens a form, which gets the other properties and onClose. */
export function Action({ Form, text, kind = 'primary', name, ...props }) {
  const [isOpen, setOpen] = useState(false);
  return [
    button({ class: kind, 'aria-label': name, onClick: () => setOpen(true) }, text),
    isOpen && h(Form, { ...props, onClose: () => setOpen(false) }),
  ];
}

/** With onBack it is the second step, which shows what will be done and asks. The dialog shows what onSubmit throws. */
export function Dialog({ title, submit, isDangerous, onSubmit, onBack, onClose, children }) {
  const element = useRef();
  const [state, setState] = useState({});
  const isAsking = Boolean(onBack);
  useLayoutEffect(() => {
    const opened = element.current;
    opened.showModal();
    // Closing it gives the focus back to the button that opened it.
    return () => opened.close();
  }, []);
  useLayoutEffect(() => {
    setState({});
    // A second Enter must not answer a question that has not been read.
    element.current.querySelector(isAsking ? 'footer button' : 'input, textarea, select')?.focus();
  }, [isAsking]);

  async function send(event) {
    event.preventDefault();
    if (state.isBusy) return;
    setState({ isBusy: true });
    try {
      await onSubmit();
      setState({});
    } catch (failure) {
      setState({ failure });
    }
  }

  // The event comes a frame late. For a dialog that is gone by then, it would close the one that has taken its place.
  return dialog({ ref: element, 'aria-label': title, onClose: () => element.current && onClose() },
    form({ onSubmit: send },
      h2({ class: 'name' }, title),
      div({ class: 'fields' }, children),
      state.failure && notice('bad', state.failure.message, state.failure.status === 0 && 'The change may have been made all the same.'),
      footer(
        button({ type: 'button', onClick: onBack ?? onClose }, isAsking ? 'Back' : 'Cancel'),
        button({
          class: isDangerous ? 'danger' : 'primary',
          'aria-disabled': Boolean(state.isBusy),
          onClick: event => event.detail > 1 && event.preventDefault(),
        }, submit))));
}

/** A form's values, and a function that gives the attributes which bind a control to one of them. */
export function useFields(initial) {
  const [values, setValues] = useState(initial);
  const bind = name => ({ name, value: values[name], onInput: event => setValues(earlier => ({ ...earlier, [name]: event.target.value })) });
  return [values, bind, setValues];
}

export const field = (title, control, hint) => label({ class: 'field' }, span(title), control, hint && small(hint));

export const textBox = attributes => input({ autocomplete: 'off', autocapitalize: 'off', spellcheck: false, ...attributes });

export const numberBox = attributes => input({ type: 'number', min: 0, step: 1, ...attributes });

export const textArea = attributes => textarea({ rows: 3, autocapitalize: 'off', spellcheck: false, ...attributes });

/** Each choice is a value and its text. */
export const choice = (attributes, choices) => select(attributes, choices.map(([value, text]) => option({ value }, text)));

/** Reads lines of NAME=VALUE. */
export function pairsIn(text) {
  return text.split('\n').filter(line => line.trim()).map(line => {
    const at = line.indexOf('=');
    if (at < 1) throw new Error(`Write "${line}" as NAME=VALUE.`);
    return [line.slice(0, at).trim(), line.slice(at + 1)];
  });
}
