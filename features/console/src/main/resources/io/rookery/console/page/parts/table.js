// A table that sorts, draws only its first rows, and keeps them still while they are in use. On a phone, a row is a block.

import { Fragment, h, isInUse, tags, useRef, useState } from '../core/dom.js';
import { count } from '../core/format.js';

const { button, div, p, table, tbody, td, th, thead, tr } = tags;

const FIRST_ROWS = 50;
const collator = new Intl.Collator('en', { numeric: true });

const compare = (one, other) => (typeof one === 'string' ? collator.compare(one, other) : (one ?? -1) - (other ?? -1));

/**
 * A column has a title, a cell function, maybe a sort function, and maybe a kind: number, lead (the row's name),
 * long (a line of its own on a phone) or extra (left out there).
 * An excerpt shows only its first rows. Rows that are ordered are always drawn as they are given.
 */
export function Table({ columns, rows, rowKey, empty = 'None.', filter = '', first = FIRST_ROWS, isExcerpt, isOrdered, detail, onRowClick }) {
  const [sorting, setSorting] = useState(null);
  const [limit, setLimit] = useState(first);
  const element = useRef();
  const last = useRef({});
  const shown = columns.filter(Boolean);
  const sortedBy = shown.find(column => column.title === sorting?.title);
  let ordered = sortedBy ? rows.toSorted((one, other) => sorting.sign * compare(sortedBy.sort(one), sortedBy.sort(other))) : rows;
  const choice = JSON.stringify([sorting, filter]);
  if (!isOrdered && last.current.choice === choice && isInUse(element.current)) {
    const place = row => last.current.places.get(rowKey(row)) ?? last.current.places.size;
    ordered = ordered.toSorted((one, other) => place(one) - place(other));
  }
  const drawn = ordered.slice(0, limit);
  last.current = { choice, places: new Map(drawn.map((row, index) => [rowKey(row), index])) };
  if (!rows.length) return p({ class: 'none' }, filter ? 'Nothing matches the filter.' : empty);

  const sortBy = column => setSorting({ title: column.title, sign: column === sortedBy ? -sorting.sign : column.kind?.includes('number') ? -1 : 1 });
  const head = column => th(
    { class: column.kind, scope: 'col', 'aria-sort': column === sortedBy ? (sorting.sign > 0 ? 'ascending' : 'descending') : null },
    column.sort && !isExcerpt ? button({ onClick: () => sortBy(column) }, column.title) : column.title);
  const line = row => {
    const opened = detail?.(row);
    return h(Fragment, { key: rowKey(row) },
      tr({ class: opened ? 'opened' : null, onClick: onRowClick && (event => onRowClick(row, event)) },
        shown.map(column => td({ class: column.kind, 'data-title': column.title }, column.cell(row)))),
      opened && tr({ class: 'detail' }, td({ colSpan: shown.length }, opened)));
  };
  return div({ class: onRowClick ? 'table clickable' : 'table' },
    table(thead(tr(shown.map(head))), tbody({ ref: element }, drawn.map(line))),
    !isExcerpt && rows.length > limit && div({ class: 'foot' },
      `${count(limit)} of ${count(rows.length)}`,
      button({ onClick: () => setLimit(limit + 4 * FIRST_ROWS) }, 'Show more')));
}
