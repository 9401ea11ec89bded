// A figure is the SVG that sirnet drew, and the numbers behind it. This script draws no marks: to zoom, it moves the
// places in that SVG, and renews the ticks.
'use strict';
const tip = document.getElementById('tip');
const SVG = 'http://www.w3.org/2000/svg';
const MOST_ZOOM = 2000; // the SVG holds places to a thousandth of a unit
const MOST_LISTED = 24;

// An axis's range holds positions: values, or their exponents of ten on a log axis.
const position = (axis, value) => axis.log ? Math.log10(value) : value;
const along = (from, to, at) => to[0] + (at - from[0]) / (from[1] - from[0]) * (to[1] - to[0]);
const toPx = (axis, value) => along(axis.range, axis.px, position(axis, value));
const inside = (axis, px) => px >= Math.min(...axis.px) - 1 && px <= Math.max(...axis.px) + 1;
const visible = plot => plot.series.filter(series => !plot.hidden.has(series.group));

function digits(value) {
  const size = Math.abs(value);
  if (size > 0 && (size < 1e-4 || size >= 1e15)) return Number(value.toPrecision(6)).toExponential();
  return String(Number.isInteger(value) ? value : Number(value.toPrecision(6)));
}

const named = (axis, value) => axis.names && axis.names[value];
const line = (axis, value) => (axis.label ? axis.label + ': ' : '') + (named(axis, value) || digits(value));

// Zooming

function roundStep(least) {
  const decade = 10 ** Math.floor(Math.log10(least));
  return decade * [1, 2, 5, 10].find(lead => least / decade <= lead * 1.1);
}

function multiples([low, high], step) {
  const first = Math.ceil(low / step - 1e-9);
  const count = Math.max(0, Math.min(Math.floor(high / step + 1e-9) - first + 1, 64));
  return Array.from({length: count}, (_, i) => Number(((first + i) * step).toPrecision(13)));
}

function ticksOf(axis, gap) {
  const length = Math.abs(axis.px[1] - axis.px[0]);
  const span = axis.range[1] - axis.range[0];
  const wanted = Math.max(length / gap, 5);
  if (axis.names) return multiples(axis.range, Math.ceil(span * 16 / length)).filter(at => named(axis, at));
  if (axis.log && span >= 2) return multiples(axis.range, roundStep(Math.max(span / wanted, 1))).map(at => 10 ** at);
  const [low, high] = axis.range.map(at => axis.log ? 10 ** at : at);
  if (axis.log && span >= 0.9) {
    return multiples([axis.range[0] - 1, axis.range[1]], 1).flatMap(at => [1, 2, 5].map(lead => lead * 10 ** at))
      .filter(value => value >= low && value <= high);
  }
  return multiples([low, high], Math.max(roundStep((high - low) / wanted), axis.whole));
}

function tickText(axis, value) {
  const tidy = Number(value.toPrecision(12));
  const plain = tidy === 0 || (Math.abs(tidy) >= 1e-3 && Math.abs(tidy) < 5e6);
  return named(axis, value) || (plain ? String(tidy) : tidy.toExponential()).replace(/-/g, '\u2212');
}

function renewTicks(svg, plot) {
  const [left, right] = [...plot.x.px].sort((a, b) => a - b);
  const [top, bottom] = [...plot.y.px].sort((a, b) => a - b);
  let marks = `M${left} ${top}H${right}V${bottom}H${left}Z`;
  let grid = '';
  for (const [side, gap] of [['x', 80], ['y', 48]]) {
    const axis = plot[side];
    const old = [...svg.querySelectorAll(`text.${side}`)];
    for (const value of old.length ? ticksOf(axis, gap) : []) {
      const at = toPx(axis, value);
      const label = svg.appendChild(old[0].cloneNode());
      label.textContent = tickText(axis, value);
      label.setAttribute(side, (side === 'x' ? at : at + 4.5).toFixed(1));
      if (label.hasAttribute('transform')) label.setAttribute('transform', `rotate(-40 ${at} ${bottom})`);
      marks += side === 'x' ? `M${at} ${bottom}v4` : `M${left} ${at}h-4`;
      grid += side === 'x' ? `M${at} ${bottom}V${top}` : `M${left} ${at}H${right}`;
      const room = left - 30;
      if (side === 'y' && label.getComputedTextLength() > room) {
        label.setAttribute('font-size', (13 * room / label.getComputedTextLength()).toFixed(1));
      }
    }
    old.forEach(label => label.remove());
  }
  svg.querySelector('.ticks').setAttribute('d', marks);
  svg.querySelectorAll('.grid').forEach(path => path.setAttribute('d', grid));
}

// A path's capital steps are places in the data. Its small ones are sizes, as of a symbol, and stay.
function moveMarks(svg, plot) {
  const mover = (axis, stays) => px => stays ? px :
    Number(along(axis.range, axis.px, along(axis.px, axis.home, Number(px))).toFixed(2));
  for (const mark of svg.querySelectorAll('.area :not(g)')) {
    const spans = mark.parentNode.dataset.spans;
    const [x, y] = [mover(plot.x, spans === 'x'), mover(plot.y, spans === 'y')];
    const get = name => mark.getAttribute(name);
    if (mark.hasAttribute('d')) {
      mark.setAttribute('d', get('d').replace(/([ML])(-?[\d.]+) (-?[\d.]+)/g, (_, step, a, b) => `${step}${x(a)} ${y(b)}`));
    }
    for (const [place, size, move] of [['x', 'width', x], ['y', 'height', y], ['cx', '', x], ['cy', '', y]]) {
      if (mark.hasAttribute(size)) mark.setAttribute(size, move(Number(get(place)) + Number(get(size))) - move(get(place)));
      if (mark.hasAttribute(place)) mark.setAttribute(place, move(get(place)));
    }
  }
}

// The range of the visible series along one side, within `window` along x.
function fitted(plot, side, window) {
  const axis = plot[side];
  const shown = visible(plot).filter(series => series.fits);
  const near = shown.filter(series => !series.far);
  const isData = series => series.x[0] !== null && series.x.length > 1;
  const limits = side === 'y' && near.some(isData) && near.length < shown.length ? axis.home : [-Infinity, Infinity];
  let [low, high] = axis.zero && !axis.log ? [0, 0] : [Infinity, -Infinity];
  for (const series of shown) {
    const columns = side === 'x' ? [series.x] : [series.y, series.low || [], series.high || []];
    series.x.forEach((x, i) => {
      if (window && x !== null && !(position(plot.x, x) >= window[0] && position(plot.x, x) <= window[1])) return;
      for (const column of columns) {
        const value = axis.reach ? Math.max(-axis.reach, Math.min(column[i], axis.reach)) : column[i];
        const at = typeof column[i] === 'number' ? position(axis, value) : NaN;
        if (Number.isFinite(at)) [low, high] = [Math.min(low, at), Math.max(high, at)];
      }
    });
  }
  [low, high] = [Math.max(low, limits[0]), Math.min(high, limits[1])];
  if (!(low <= high)) return axis.home;
  const spare = 0.04 * (high - low) || 0.05 * (axis.home[1] - axis.home[0]);
  const range = [low - spare, high + spare];
  return side === 'x' ? [Math.max(range[0], axis.home[0]), Math.min(range[1], axis.home[1])] : range;
}

function withinZoomLimit(axis, [low, high]) {
  const lack = Math.max((axis.home[1] - axis.home[0]) / MOST_ZOOM - (high - low), 0) / 2;
  return [low - lack, high + lack];
}

function chooseRanges(plot) {
  const follows = side => !plot.map && !plot.cells && !plot[side].names;
  const {x, y} = plot.zoom;
  plot.x.range = withinZoomLimit(plot.x, x || (plot.hidden.size && follows('x') ? fitted(plot, 'x') : plot.x.home));
  plot.y.range = withinZoomLimit(plot.y, y || ((plot.hidden.size || x) && follows('y') ? fitted(plot, 'y', x) : plot.y.home));
  if (plot.map) { // a metre stays as long across as up
    const share = axis => (axis.range[1] - axis.range[0]) / (axis.home[1] - axis.home[0]);
    const most = Math.max(share(plot.x), share(plot.y));
    for (const axis of [plot.x, plot.y]) {
      const half = most * (axis.home[1] - axis.home[0]) / 2;
      axis.range = [-half, half].map(offset => (axis.range[0] + axis.range[1]) / 2 + offset);
    }
  }
}

// Each view starts again from the SVG as it came, so that rounding never adds up.
function redraw(plot) {
  const {svg} = plot;
  chooseRanges(plot);
  const keys = [...svg.querySelectorAll('.key')];
  const isKey = node => node.classList.contains('key');
  [...svg.children].filter(node => !isKey(node)).forEach(node => node.remove());
  const [ground, ...rest] = [...plot.original.cloneNode(true).children].filter(node => !isKey(node));
  svg.prepend(ground);
  svg.append(...rest);
  for (const key of keys) key.setAttribute('aria-pressed', !plot.hidden.has(Number(key.dataset.key)));
  plot.hidden.forEach(group => svg.querySelectorAll(`[data-group="${group}"]`).forEach(marks => marks.remove()));
  if ([plot.x, plot.y].some(axis => String(axis.range) !== String(axis.home))) {
    moveMarks(svg, plot);
    renewTicks(svg, plot);
  }
  plot.reset.hidden = !plot.zoom.x && !plot.zoom.y && !plot.hidden.size;
}

const pointerAt = (svg, event) => new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
const isOver = (plot, at) => inside(plot.x, at.x) && inside(plot.y, at.y);

// Puts up a shape that is no part of the figure, in place of the last. With no tag, only takes that one down.
function overlay(svg, tag, attributes) {
  svg.querySelectorAll('.overlay').forEach(shape => shape.remove());
  if (!tag) return;
  const shape = svg.appendChild(document.createElementNS(SVG, tag));
  Object.entries({...attributes, class: 'overlay'}).forEach(pair => shape.setAttribute(...pair));
}

// A drag that is nearly level zooms along x alone, and one that is nearly upright along y alone.
function dragged(plot, from, to) {
  const sides = {};
  for (const side of ['x', 'y']) {
    const [least, most] = [Math.min(...plot[side].px), Math.max(...plot[side].px)];
    const ends = [from[side], Math.max(least, Math.min(to[side], most))].sort((a, b) => a - b);
    sides[side] = ends[1] - ends[0] >= 12 ? {ends, zooms: true} : {ends: [least, most]};
  }
  return (sides.x.zooms || sides.y.zooms) && sides;
}

function enableZoom(plot) {
  const {svg} = plot;
  svg.addEventListener('pointerdown', event => {
    const from = pointerAt(svg, event);
    if (event.button !== 0 || !isOver(plot, from)) return;
    const drag = new AbortController();
    const listen = (type, action) => addEventListener(type, action, {signal: drag.signal});
    const end = () => {
      drag.abort();
      plot.dragging = false;
      overlay(svg);
    };
    plot.dragging = tip.hidden = true;
    listen('pointercancel', end);
    listen('pointermove', moved => {
      const {x, y} = dragged(plot, from, pointerAt(svg, moved));
      overlay(svg, x && 'path', x && {d: `M${x.ends[0]} ${y.ends[0]}H${x.ends[1]}V${y.ends[1]}H${x.ends[0]}Z`, fill: '#0072b233'});
    });
    listen('pointerup', released => {
      end();
      const sides = dragged(plot, from, pointerAt(svg, released));
      for (const [side, {ends}] of Object.entries(sides).filter(([, each]) => each.zooms)) {
        plot.zoom[side] = ends.map(px => along(plot[side].px, plot[side].range, px)).sort((a, b) => a - b);
      }
      if (sides) redraw(plot);
    });
  });
  svg.addEventListener('dblclick', event => {
    if (!isOver(plot, pointerAt(svg, event))) return;
    plot.zoom = {};
    redraw(plot);
  });
  plot.reset.addEventListener('click', () => {
    plot.zoom = {};
    plot.hidden.clear();
    redraw(plot);
  });
}

function enableLegend(plot) {
  const keys = [...plot.svg.querySelectorAll('.key')];
  const groups = keys.map(key => Number(key.dataset.key));
  keys.forEach((key, i) => {
    const toggle = () => {
      if (!plot.hidden.delete(groups[i])) plot.hidden.add(groups[i]);
      redraw(plot);
    };
    const isolate = () => {
      const others = groups.filter(group => group !== groups[i]);
      plot.hidden = new Set(others.every(group => plot.hidden.has(group)) ? [] : others);
      redraw(plot);
    };
    Object.entries({tabindex: 0, role: 'button', 'aria-pressed': true}).forEach(pair => key.setAttribute(...pair));
    key.addEventListener('click', toggle);
    key.addEventListener('dblclick', isolate);
    key.addEventListener('keydown', event => {
      if (event.key !== 'Enter' && event.key !== ' ') return;
      event.preventDefault();
      (event.shiftKey ? isolate : toggle)();
    });
  });
}

// Tooltips

const hasRange = (series, i) => series.low && series.low[i] !== null && series.high[i] !== null;

// A point with a name of its own stands alone. The others go under one heading, which has their x.
function describe(plot, {series, i}) {
  const name = series.names && series.names[i];
  const parts = series.z && series.z[i] !== null ? [line(plot.z, series.z[i])] : [];
  if (name) return `${name} \u2013 ${[...parts, line(plot.x, series.x[i]), line(plot.y, series.y[i])].join(', ')}`;
  if (hasRange(series, i)) parts.unshift(`from ${digits(series.low[i])} to ${digits(series.high[i])}`);
  if (series.y[i] !== null) parts.unshift(named(plot.y, series.y[i]) || digits(series.y[i]));
  return [series.label, parts.join(', ')].filter(Boolean).join(': ');
}

// Every visible point with its distance. A reference line lacks one coordinate, and counts as a little farther.
function pointsAround(plot, pointer) {
  const found = [];
  for (const series of visible(plot).filter(each => !plot.map || each.label || each.names || each.z)) {
    series.x.forEach((value, i) => {
      const isBand = series.y[i] === null && hasRange(series, i);
      const isReference = !isBand && (value === null || series.y[i] === null);
      if (isReference && series.x.length > 2) return;
      const x = value === null ? pointer.x : toPx(plot.x, value + series.shift);
      const y = isBand ? Math.max(toPx(plot.y, series.high[i]), Math.min(pointer.y, toPx(plot.y, series.low[i]))) :
        series.y[i] === null ? pointer.y : toPx(plot.y, series.y[i]);
      const distance = Math.hypot(x - pointer.x, y - pointer.y) + (isReference ? 12 : isBand ? 3 : 0);
      if (inside(plot.x, x)) found.push({series, i, x, y, distance: inside(plot.y, y) ? distance : Infinity});
    });
  }
  return found;
}

// The nearest point first; then every line's value at that x, and every other point in the same place.
function pointUnder(plot, pointer) {
  const points = pointsAround(plot, pointer);
  const best = points.reduce((a, b) => b.distance < a.distance ? b : a, {distance: plot.cells ? 8 : 60});
  if (!best.series) return null;
  const x = best.series.x[best.i];
  const others = points.filter(at => at !== best && at.series.x[at.i] !== null && (
    at.series.x[at.i] === x && !plot.map && !best.series.names ||
    !at.series.line && at.series.y[at.i] !== null && Math.hypot(at.x - best.x, at.y - best.y) < 2));
  const texts = [...new Set([best, ...others].map(at => describe(plot, at)))];
  const lines = texts.slice(0, MOST_LISTED);
  if (!best.series.names) lines.unshift([x !== null && line(plot.x, x), plot.y.label].filter(Boolean).join('; '));
  if (texts.length > MOST_LISTED) lines.push(`and ${texts.length - MOST_LISTED} more`);
  return {...best, colour: best.series.colour, lines};
}

const cellCentre = (edges, count, index) => Number((edges[0] + (index + 0.5) / count * (edges[1] - edges[0])).toFixed(9));

function cellUnder(plot, pointer) {
  const {heat} = plot;
  const locate = (side, count) => Math.floor(along(heat[side].map(edge => toPx(plot[side], edge)), [0, count], pointer[side]));
  const [column, row] = [locate('x', heat.columns), locate('y', heat.rows)];
  const value = column >= 0 && column < heat.columns ? heat.z[row * heat.columns + column] : null;
  const [x, y] = [cellCentre(heat.x, heat.columns, column), cellCentre(heat.y, heat.rows, row)];
  return typeof value === 'number' && {x: toPx(plot.x, x), y: toPx(plot.y, y), colour: '#fff',
                                       lines: [line(plot.x, x), line(plot.y, y), line(plot.z, value)]};
}

function enableTips(plot) {
  const show = (found, event) => {
    tip.hidden = !found;
    overlay(plot.svg, found && 'circle', found && {cx: found.x, cy: found.y, r: 5, fill: 'none', stroke: found.colour});
    if (!found) return;
    tip.textContent = found.lines.join('\n');
    tip.style.left = Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20)) + 'px';
    tip.style.top = Math.max(0, event.clientY - tip.offsetHeight - 10) + 'px';
  };
  plot.svg.addEventListener('pointerleave', () => show(null));
  plot.svg.addEventListener('pointermove', event => {
    const pointer = pointerAt(plot.svg, event);
    if (plot.dragging) return;
    show(isOver(plot, pointer) && (pointUnder(plot, pointer) || (plot.heat && cellUnder(plot, pointer))), event);
  });
}

// Downloads

// A spreadsheet would run text that starts like a formula.
function field(value) {
  if (typeof value !== 'string') return typeof value === 'number' ? String(value) : '';
  const text = /^[=+\-@\t\r]/.test(value) && !Number.isFinite(Number(value)) ? `'${value}` : value;
  return /[",\r\n]/.test(text) ? `"${text.replace(/"/g, '""')}"` : text;
}

function csvOf(plot) {
  const cell = (axis, value) => named(axis, value) || value;
  const rows = [['series', 'point', plot.x.label || 'x', plot.y.label || 'y', 'low', 'high', plot.z.label || 'z']];
  const {heat} = plot;
  (heat ? heat.z : []).forEach((value, i) => rows.push([
    '', '', cell(plot.x, cellCentre(heat.x, heat.columns, i % heat.columns)),
    cell(plot.y, cellCentre(heat.y, heat.rows, Math.floor(i / heat.columns))), null, null, cell(plot.z, value)]));
  for (const series of plot.series) {
    const at = (name, i) => series[name] ? series[name][i] : null;
    series.x.forEach((x, i) => {
      if (x === null && series.y[i] === null) return;
      rows.push([series.label, at('names', i), cell(plot.x, x), cell(plot.y, series.y[i]), at('low', i), at('high', i), at('z', i)]);
    });
  }
  const used = rows[0].map((_, column) => rows.some((row, i) => i > 0 && field(row[column]) !== ''));
  return rows.map(row => row.filter((_, column) => used[column]).map(field).join(',') + '\n').join('');
}

function svgOf(svg) {
  const copy = svg.cloneNode(true);
  copy.querySelectorAll('.overlay, [aria-pressed="false"]').forEach(node => node.remove());
  return new XMLSerializer().serializeToString(copy);
}

function addButton(figure, text, title) {
  return Object.assign(figure.querySelector('header').appendChild(document.createElement('button')), {textContent: text, title});
}

function offer(figure, kind, type, title, write) {
  addButton(figure, kind.toUpperCase(), title).addEventListener('click', () => {
    const href = URL.createObjectURL(new Blob([write()], {type}));
    Object.assign(document.createElement('a'), {href, download: `${figure.id}.${kind}`}).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  });
}

for (const figure of document.querySelectorAll('figure')) {
  const svg = figure.querySelector('svg');
  const plot = JSON.parse(figure.querySelector('script').textContent);
  if (plot) {
    const reset = Object.assign(addButton(figure, 'Reset', 'Zoom out and show every series'), {hidden: true});
    Object.assign(plot, {svg, reset, original: svg.cloneNode(true), hidden: new Set(), zoom: {}});
    for (const axis of [plot.x, plot.y]) axis.home = axis.range;
    enableZoom(plot);
    enableLegend(plot);
    enableTips(plot);
    offer(figure, 'csv', 'text/csv', 'Save the numbers', () => csvOf(plot));
  }
  offer(figure, 'svg', 'image/svg+xml', 'Save this view', () => svgOf(svg));
}
