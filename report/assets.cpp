/* C++, for its raw strings. */
#include "report/assets.h"

const char sn_page_css[] = R"css(
body { margin: 0 auto; padding: 24px; max-width: 1900px; background: #f4f5f7; color: #222;
  font: 14px/1.45 system-ui, Helvetica, Arial, sans-serif; }
h1 { margin: 0; font-size: 24px; font-weight: 600; }
h2 { margin: 0 0 6px; font-size: 15px; font-weight: 600; overflow-wrap: anywhere; }
.origin { margin: 2px 0; color: #5b6270; font-size: 13px; overflow-wrap: anywhere; }
.note, .warning { margin: 10px 0; padding: 8px 12px; border-left: 4px solid #0072b2; background: #fff; }
.warning { border-color: #d55e00; background: #fff3ea; }
.cards, main { display: grid; gap: 16px; margin: 16px 0; }
.cards { grid-template-columns: repeat(auto-fit, minmax(min(340px, 100%), 1fr)); }
main, .cards.wide { grid-template-columns: repeat(auto-fill, minmax(min(540px, 100%), 1fr)); }
.card, figure { margin: 0; padding: 14px 16px; background: #fff; border: 1px solid #e1e4e8; border-radius: 8px; }
.card { max-height: 290px; overflow: auto; }
table { width: 100%; border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; }
th, td { padding: 2px 12px 2px 0; border-top: 1px solid #f0f1f3; text-align: left; vertical-align: top; }
th { width: 1%; color: #5b6270; font-weight: 400; white-space: nowrap; }
td { overflow-wrap: anywhere; }
.runs th { width: auto; color: #222; font-weight: 600; white-space: normal; }
figure header { display: flex; justify-content: space-between; gap: 12px; }
figure a { color: #0072b2; font-size: 12px; text-decoration: none; }
figure svg { display: block; width: 100%; max-width: 760px; height: auto; margin: auto; }
figcaption { color: #5b6270; font-size: 12.5px; }
image { image-rendering: pixelated; }
.key { cursor: pointer; user-select: none; }
.key.off { opacity: 0.3; }
#tip { position: fixed; padding: 6px 10px; border-radius: 5px; background: #222e; color: #fff; font-size: 12.5px;
  white-space: pre; pointer-events: none; }
@media print { body { background: #fff; } figure, .card { break-inside: avoid; max-height: none; } }
)css";

const char sn_page_js[] = R"js(
'use strict';
const tip = document.getElementById('tip');

function toPx(axis, value) {
  const at = axis.log ? Math.log10(value) : value;
  return axis.px[0] + (at - axis.range[0]) / (axis.range[1] - axis.range[0]) * (axis.px[1] - axis.px[0]);
}

function inside(axis, px) {
  return px >= Math.min(...axis.px) - 1 && px <= Math.max(...axis.px) + 1;
}

function digits(value) {
  const size = Math.abs(value);
  if (size > 0 && (size < 1e-4 || size >= 1e15)) return Number(value.toPrecision(6)).toExponential();
  return String(Number.isInteger(value) ? value : Number(value.toPrecision(6)));
}

function line(axis, value) {
  return (axis.label ? axis.label + ': ' : '') + (axis.names?.[Math.round(value)] ?? digits(value));
}

function describe(plot, series, i) {
  const lines = series.label ? [series.label] : [];
  if (series.x[i] !== null) lines.push(line(plot.x, series.x[i]));
  if (series.y[i] !== null) lines.push(line(plot.y, series.y[i]));
  if (series.low?.[i] != null && series.high[i] !== null) {
    lines.push(`from ${digits(series.low[i])} to ${digits(series.high[i])}`);
  }
  if (series.z?.[i] != null) lines.push(line(plot.z, series.z[i]));
  return lines;
}

// A reference line lacks one coordinate, and counts as a little farther than a point on it.
function nearestPoint(plot, hidden, pointer) {
  let best = {distance: plot.heat ? 8 : 60};
  for (const series of plot.series.filter(each => !hidden.has(each.group))) {
    series.x.forEach((value, i) => {
      const heights = series.y[i] === null && series.low ? [series.low[i], series.high[i]] : [series.y[i]];
      for (const height of heights) {
        const isReference = value === null || height === null;
        if (isReference && series.x.length > 2) continue;
        const x = value === null ? pointer.x : toPx(plot.x, value + series.shift);
        const y = height === null ? pointer.y : toPx(plot.y, height);
        const distance = Math.hypot(x - pointer.x, y - pointer.y) + (isReference ? 12 : 0);
        if (distance <= best.distance && inside(plot.x, x) && inside(plot.y, y)) best = {distance, x, y, series, i};
      }
    });
  }
  return best.series && {...best, colour: best.series.colour, lines: describe(plot, best.series, best.i)};
}

function cellUnder(plot, pointer) {
  const locate = (axis, edges, count, px) => {
    const [from, to] = edges.map(edge => toPx(axis, edge));
    const index = Math.floor((px - from) / (to - from) * count);
    const share = (index + 0.5) / count;
    return {index, within: index >= 0 && index < count, px: from + share * (to - from),
            value: Number((edges[0] + share * (edges[1] - edges[0])).toFixed(9))};
  };
  const column = locate(plot.x, plot.heat.x, plot.heat.columns, pointer.x);
  const row = locate(plot.y, plot.heat.y, plot.heat.rows, pointer.y);
  const value = column.within && row.within ? plot.heat.z[row.index * plot.heat.columns + column.index] : null;
  return value !== null && {x: column.px, y: row.px, colour: '#fff',
                            lines: [line(plot.x, column.value), line(plot.y, row.value), line(plot.z, value)]};
}

function enableHover(svg, plot, hidden) {
  const ring = svg.appendChild(document.createElementNS(svg.namespaceURI, 'circle'));
  ring.style.cssText = 'fill: none; stroke-width: 2; pointer-events: none';
  const show = (found, event) => {
    tip.hidden = !found;
    ring.setAttribute('r', found ? 5 : 0);
    if (!found) return;
    ring.setAttribute('cx', found.x);
    ring.setAttribute('cy', found.y);
    ring.style.stroke = found.colour;
    tip.textContent = found.lines.join('\n');
    tip.style.left = Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20)) + 'px';
    tip.style.top = Math.max(0, event.clientY - tip.offsetHeight - 10) + 'px';
  };
  svg.addEventListener('pointerleave', () => show(null));
  svg.addEventListener('pointermove', event => {
    const pointer = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
    const within = inside(plot.x, pointer.x) && inside(plot.y, pointer.y);
    show(within && (nearestPoint(plot, hidden, pointer) || (plot.heat && cellUnder(plot, pointer))), event);
  });
}

function enableHiding(svg, hidden) {
  const keys = [...svg.querySelectorAll('.key')];
  const set = (key, off) => {
    hidden[off ? 'add' : 'delete'](Number(key.dataset.key));
    key.classList.toggle('off', off);
    for (const marks of svg.querySelectorAll(`[data-group="${key.dataset.key}"]`)) {
      marks.style.display = off ? 'none' : '';
    }
  };
  for (const key of keys) {
    key.addEventListener('click', () => set(key, !key.classList.contains('off')));
    key.addEventListener('dblclick', () => {
      const alone = keys.every(other => other === key || other.classList.contains('off'));
      keys.forEach(other => set(other, other !== key && !alone));
    });
  }
}

for (const figure of document.querySelectorAll('figure')) {
  const plot = JSON.parse(figure.querySelector('script').textContent);
  const hidden = new Set();
  if (plot) {
    enableHover(figure.querySelector('svg'), plot, hidden);
    enableHiding(figure.querySelector('svg'), hidden);
  }
}
)js";
