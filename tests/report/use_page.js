// Appended to a copy of a report: uses it as a reader would, and leaves what it saw as JSON.
// It finds points by where the SVG draws them, not by the page's own data.
{
  const seen = {};
  const tipText = () => document.getElementById('tip').hidden ? '' : document.getElementById('tip').textContent;
  const pointAt = (svg, x, y) => {
    const at = new DOMPoint(x, y).matrixTransform(svg.getScreenCTM());
    svg.dispatchEvent(new PointerEvent('pointermove', {clientX: at.x, clientY: at.y}));
    return tipText();
  };
  const sir = document.querySelector('#sir svg');
  const line = sir.querySelector('[data-group="1"] .line');
  const corner = line.getAttribute('d').slice(1).split('L')[3].split(' ').map(Number);
  const key = sir.querySelector('[data-key="1"]');
  const shown = () => [0, 1].map(group => sir.querySelector(`[data-group="${group}"] .line`).getBoundingClientRect().width > 0);

  seen.hover = pointAt(sir, ...corner);
  key.dispatchEvent(new MouseEvent('click'));
  seen.afterClick = shown();
  seen.hoverWhileHidden = pointAt(sir, ...corner);
  key.dispatchEvent(new MouseEvent('click'));
  seen.afterSecondClick = shown();
  key.dispatchEvent(new MouseEvent('dblclick'));
  seen.afterDoubleClick = shown();
  sir.dispatchEvent(new PointerEvent('pointerleave'));
  seen.afterLeaving = tipText();

  const timeline = document.querySelector('#timeline svg');
  const cell = timeline.querySelectorAll('g[text-anchor] rect')[5].getBBox();
  seen.cell = pointAt(timeline, cell.x + cell.width / 2, cell.y + cell.height / 2);

  for (const svg of document.querySelectorAll('figure svg')) pointAt(svg, 300, 150);
  seen.legend = [...sir.querySelectorAll('.key text')].map(text => text.textContent);
  seen.strangeElements = document.querySelectorAll('b, img, i').length;
  seen.fetched = performance.getEntriesByType('resource').length;
  document.body.textContent = 'SEEN' + btoa(unescape(encodeURIComponent(JSON.stringify(seen)))) + '.';
}
