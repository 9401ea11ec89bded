// Appended to a copy of a report: uses it as a reader would, and leaves what it saw as JSON.
// It finds points by where the SVG draws them, not by the page's own data.
/* exported useRun, useMap, tell */
const tipText = () => document.getElementById('tip').hidden ? '' : document.getElementById('tip').textContent;

function send(svg, type, [x, y]) {
  const at = new DOMPoint(x, y).matrixTransform(svg.getScreenCTM());
  svg.dispatchEvent(new PointerEvent(type, {clientX: at.x, clientY: at.y, bubbles: true}));
  return tipText();
}

function drag(svg, from, to) {
  send(svg, 'pointerdown', from);
  send(svg, 'pointermove', to);
  send(svg, 'pointerup', to);
}

const press = (svg, text) => [...svg.parentNode.querySelectorAll('button')].find(each => each.textContent === text).click();

function download(svg, kind) {
  const file = {};
  const RealBlob = Blob;
  window.Blob = function (parts, options) {
    file.text = parts.join('');
    return new RealBlob(parts, options);
  };
  HTMLAnchorElement.prototype.click = function () { file.name = this.href.startsWith('blob:') && this.download; };
  press(svg, kind);
  window.Blob = RealBlob;
  const ends = side => {
    const ticks = [...svg.querySelectorAll(`text.${side}`)].map(text => Number(text.textContent.replace('\u2212', '-')));
    return [Math.min(...ticks), Math.max(...ticks)];
  };
  return {...file, ticks: {x: ends('x'), y: ends('y')}};
}

function useRun() {
  const seen = {};
  const sir = document.querySelector('#sir svg');
  const lineOf = group => sir.querySelector(`[data-group="${group}"] .line`);
  const corner = slot => lineOf(1).getAttribute('d').slice(1).split('L')[slot].split(' ').map(Number);
  const key = sir.querySelector('[data-key="1"]');
  const shown = () => [0, 1].map(group => lineOf(group) !== null);
  const first = sir.querySelector('.area').outerHTML;
  const third = corner(3);

  seen.csv = download(sir, 'CSV');
  seen.hover = send(sir, 'pointermove', third);
  key.dispatchEvent(new MouseEvent('click'));
  seen.afterClick = shown();
  seen.hoverWhileHidden = send(sir, 'pointermove', third);
  key.dispatchEvent(new MouseEvent('click'));
  seen.afterSecondClick = shown();
  key.dispatchEvent(new MouseEvent('dblclick'));
  seen.afterDoubleClick = shown();
  seen.alone = download(sir, 'SVG');
  drag(sir, [corner(5)[0] - 1, 150], [corner(21)[0] + 1, 152]);
  seen.hoverZoomed = send(sir, 'pointermove', corner(9));
  seen.zoomed = download(sir, 'SVG');
  press(sir, 'Reset');
  seen.resetRestores = sir.querySelector('.area').outerHTML === first;
  key.focus();
  document.activeElement.dispatchEvent(new KeyboardEvent('keydown', {key: 'Enter'}));
  seen.afterEnter = shown();
  seen.keepsFocus = document.activeElement === key;
  seen.afterLeaving = send(sir, 'pointerleave', third);

  document.querySelectorAll('details').forEach(folded => { folded.open = true; });
  const timeline = document.querySelector('#timeline svg');
  const cell = timeline.querySelectorAll('g[text-anchor] rect')[5].getBBox();
  seen.cell = send(timeline, 'pointermove', [cell.x + cell.width / 2, cell.y + cell.height / 2]);

  for (const svg of document.querySelectorAll('figure svg')) {
    drag(svg, [200, 100], [300, 150]);
    send(svg, 'pointermove', [300, 150]);
  }
  seen.legend = [...sir.querySelectorAll('.key text')].map(text => text.textContent);
  seen.strangeElements = document.querySelectorAll('b, img, i').length;
  seen.fetched = performance.getEntriesByType('resource').length;
  return seen;
}

function useMap() {
  const map = document.querySelector('#map svg');
  const mobile = index => ['cx', 'cy'].map(name => Number(map.querySelectorAll('.area circle')[index].getAttribute(name)));
  const apart = () => [0, 1].map(side => mobile(20)[side] - mobile(5)[side]);
  const site = [...map.querySelectorAll('.area .symbols > path[fill="#222222"]')][1].getAttribute('d');
  const seen = {mobile: send(map, 'pointermove', mobile(5)), site: send(map, 'pointermove', site.split(/[Mm ]/).slice(1, 3))};
  const before = apart();
  drag(map, mobile(5).map(at => at - 15), [mobile(5)[0] + 40, mobile(5)[1] + 15]);
  return {...seen, mobileZoomed: send(map, 'pointermove', mobile(5)), magnification: apart().map((gap, side) => gap / before[side])};
}

function tell(seen) {
  document.body.textContent = 'SEEN' + btoa(unescape(encodeURIComponent(JSON.stringify(seen)))) + '.';
}
