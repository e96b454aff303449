// Links reach places that are folded or filtered away. In a notebook they stay in their own cell.
function visit(hash) {
  const place = hash.length > 1 && root.querySelector(`[id="${CSS.escape(hash.slice(1))}"]`);
  if (!place) return;
  place.dispatchEvent(new Event('reveal', {bubbles: true}));
  for (let e = place; (e = e.parentElement?.closest('details'));) e.open = true;
  root.querySelector('.found')?.classList.remove('found');
  if (place.matches('section')) return place.scrollIntoView();
  place.classList.add('found');
  place.scrollIntoView({block: 'center'});
}
root.addEventListener('click', event => {
  const link = event.target.closest('a');
  if (!link) return;
  event.preventDefault();
  if (onPage) history.pushState(null, '', link.hash);
  visit(link.hash);
});
if (onPage) addEventListener('load', () => visit(location.hash));
