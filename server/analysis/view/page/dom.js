// All of the page is built by html() and svg(), which take strings as text and never as markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child) element.append(child);
  }
  return element;
}

function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

const byId = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString('en-US');
const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = JSON.stringify(keyOf(item));
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return [...groups.values()];
}

// A triangle with its tip at `to`, pointing away from `from`.
function arrowHead(from, to, size) {
  const degrees = (Math.atan2(to.y - from.y, to.x - from.x) * 180) / Math.PI;
  return svg('path', {
    class: 'head',
    d: `M1 0L${-size} ${size / 2}V${-size / 2}Z`,
    transform: `translate(${to.x} ${to.y}) rotate(${degrees})`,
  });
}
