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
  const name = axis.names && axis.names[Math.round(value)];
  return (axis.label ? axis.label + ': ' : '') + (name === undefined ? digits(value) : name);
}

function describe(plot, series, i) {
  const lines = series.label ? [series.label] : [];
  if (series.x[i] !== null) lines.push(line(plot.x, series.x[i]));
  if (series.y[i] !== null) lines.push(line(plot.y, series.y[i]));
  if (series.low && series.low[i] !== null && series.high[i] !== null) {
    lines.push(`from ${digits(series.low[i])} to ${digits(series.high[i])}`);
  }
  if (series.z && series.z[i] !== null) lines.push(line(plot.z, series.z[i]));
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
