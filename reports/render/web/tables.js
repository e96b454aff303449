// Sorting and filtering. A row is a tbody, which holds its details too.
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const words = new Intl.Collator('en', {numeric: true});

// As in the shell: numbers, then badges by tone, then text; empty cells always last.
function sortKey(cell, numeric) {
  const text = cell.textContent, badge = cell.querySelector('.v');
  const number = Number(cell.dataset.v ?? (numeric && text ? text.replaceAll(',', '') : NaN));
  if (!isNaN(number)) return {kind: 0, number, text: ''};
  return {kind: !text ? 3 : badge ? 1 : 2, number: badge ? Number(badge.classList[1].slice(1)) : 0, text};
}

for (const table of root.querySelectorAll('.table > .scroll > table')) {
  const frame = table.closest('.table'), original = [...table.tBodies];
  if (original.length < 2) continue;
  let rows = original, limit = original.filter(row => !row.classList.contains('later')).length;
  for (const row of original.slice(limit)) row.hidden = true, row.classList.remove('later');
  const filter = make('input', {type: 'search', placeholder: 'Filter rows', ariaLabel: 'Filter rows'});
  const count = make('span', {role: 'status'}), more = make('button');
  // Packed details join their row when it is first shown.
  const waiting = new Map(), searchText = new Map();
  function searchable(row) {
    if (!searchText.has(row)) {
      const markup = row.innerHTML + (waiting.get(row) ?? '');
      searchText.set(row, markup.replace(/<\/?(t[dhr]|div)[^>]*>/g, ' ').replace(/<[^>]*>/g, '').toLowerCase());
    }
    return searchText.get(row);
  }
  function show() {
    // The filter is compared with markup, so it is escaped the same way.
    const terms = make('i', {textContent: filter.value.toLowerCase()}).innerHTML.split(' ').filter(Boolean);
    let matches = 0;
    for (const row of rows) {
      const hidden = !terms.every(term => searchable(row).includes(term)) || ++matches > limit;
      if (row.hidden !== hidden) row.hidden = hidden;
      if (!hidden) complete(row);
    }
    const shown = Math.min(matches, limit);
    count.textContent = shown < rows.length ? `${shown.toLocaleString('en')} of ${rows.length.toLocaleString('en')} rows` : '';
    more.textContent = `Show all ${matches.toLocaleString('en')}`;
    more.hidden = matches <= limit;
  }
  function complete(row) {
    if (!waiting.get(row)) return;
    row.insertAdjacentHTML('beforeend', `<tr class=d><td colspan=${row.rows[0].cells.length}>${waiting.get(row)}`);
    waiting.delete(row);
  }

  const headings = [...table.tHead.rows[0].cells];
  headings.forEach((heading, column) => {
    const numeric = table.classList.contains('n' + (column + 1));
    const orders = numeric ? ['descending', 'ascending', null] : ['ascending', 'descending', null];
    heading.replaceChildren(make('button', {textContent: heading.textContent, onclick() {
      const order = orders[(orders.indexOf(heading.ariaSort) + 1) % 3], sign = order === 'ascending' ? 1 : -1;
      for (const other of headings) other.ariaSort = other === heading ? order : null;
      rows = !order ? original : original.map(row => ({row, ...sortKey(row.rows[0].cells[column], numeric)}))
        .sort((a, b) => a.kind - b.kind || sign * (a.number - b.number || words.compare(a.text, b.text))).map(key => key.row);
      const sorted = document.createDocumentFragment();
      table.replaceChildren(table.tHead);
      for (const row of rows) sorted.append(row);
      table.append(sorted);
      show();
    }}));
  });
  filter.oninput = show;
  more.onclick = () => { limit = Infinity; show(); };
  table.addEventListener('reveal', ({target}) => {
    const row = target.closest('tbody[hidden]');
    if (row) { row.hidden = false; complete(row); }
  });
  if (original.length > 8) {
    const tools = make('div', {className: 'tools small'});
    tools.append(filter, count, more);
    table.parentElement.before(tools);
  }
  show();

  const packed = frame.querySelector(':scope > script');
  if (!packed) continue;
  frame.ariaBusy = 'true';
  unpack(packed).then(text => {
    const details = JSON.parse(text);
    original.slice(-details.length).forEach((row, i) => waiting.set(row, details[i]));
    frame.querySelector('.packed').remove();
    searchText.clear();
    show();
  }).finally(() => frame.ariaBusy = null);
}
