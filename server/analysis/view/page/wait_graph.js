// A hang as a graph: an arrow leads from each stuck pipe to those that it waits for.

const NODE = {width: 264, height: 72, gapX: 90, gapY: 40, margin: 6};
const MAX_NODES = 8;
const STATE_TEXTS = new Map(Object.entries({
  'working': 'is still at work',
  'not-issued': 'has not issued it yet',
  'not-arrived': 'has not arrived',
  'finished': 'has finished',
  'stuck': 'is stuck',
  'lost': 'was lost',
  'no-client': 'has no client',
}));

// A party is a stuck instruction, or a core or pipe that is waited for and does not wait itself.
function partiesOf(finding) {
  const parties = new Map(finding.sites.map((site) => [seatOf(site), {site, targets: []}]));
  for (const site of finding.sites) {
    for (const {name, state} of site.waitsFor) {
      // To wait for a core is to wait for its issuer, which is held on S.
      const key = parties.has(`${name} S`) ? `${name} S` : name;
      if (!parties.has(key)) parties.set(key, {name, targets: []});
      const target = parties.get(key);
      target.state ||= state;
      parties.get(seatOf(site)).targets.push(target);
    }
  }
  return [...parties.values()];
}

// A node for each party or, if they are many, for all that are at one line. Nodes follow the
// arrows, so that a cycle goes round.
function nodesOf(parties) {
  const likeness = ({site, state}) => (site ? [site.file, site.line, site.pipe] : state);
  const groups = parties.length <= MAX_NODES
    ? parties.map((party) => [party])
    : groupBy(parties, likeness);
  for (const members of groups) {
    const node = {members};
    for (const party of members) party.node = node;
  }
  const nodes = new Set();
  const visit = (node) => {
    if (nodes.has(node)) return;
    nodes.add(node);
    node.targets = new Set(node.members.flatMap((party) => party.targets.map((to) => to.node)));
    // That they also wait for one another says little of why they are stuck.
    if (node.members.length > 1 && node.targets.size > 1) node.targets.delete(node);
    node.targets.forEach(visit);
  };
  const awaited = new Set(parties.flatMap((party) => party.targets));
  for (const party of [...parties.filter((each) => !awaited.has(each)), ...parties]) {
    visit(party.node);
  }
  return [...nodes];
}

// Left to right, and back again in a second row. Returns the size of the whole.
function placeNodes(nodes) {
  const columns = nodes.length <= 2 ? nodes.length : Math.ceil(nodes.length / 2);
  const loops = nodes.some((node) => node.targets.has(node));
  const top = NODE.margin + (loops || columns > 2 ? 36 : 0);
  nodes.forEach((node, index) => {
    node.row = index < columns ? 0 : 1;
    node.column = node.row ? 2 * columns - 1 - index : index;
    node.x = NODE.margin + NODE.width / 2 + node.column * (NODE.width + NODE.gapX);
    node.y = top + NODE.height / 2 + node.row * (NODE.height + NODE.gapY);
  });
  const last = nodes.at(-1);
  return {
    width: nodes[columns - 1].x + NODE.width / 2 + NODE.margin,
    height: last.y + NODE.height / 2 + (last.row ? top : NODE.margin),
  };
}

// Where the line from a node's centre to `point` leaves the node.
function borderOf(node, point) {
  const [dx, dy] = [point.x - node.x, point.y - node.y];
  const share = Math.min((NODE.width / 2 + 3) / Math.abs(dx), (NODE.height / 2 + 3) / Math.abs(dy));
  return {x: node.x + dx * share, y: node.y + dy * share};
}

// The start, the control point and the end of an arrow.
function curveOf(from, to) {
  const middle = {x: (from.x + to.x) / 2, y: (from.y + to.y) / 2};
  if (from.row === to.row && Math.abs(from.column - to.column) !== 1) {
    const outward = from.row ? 1 : -1;
    const y = from.y + outward * (NODE.height / 2 + 2);
    return [{x: from.x - 30, y}, {x: middle.x, y: y + outward * 44}, {x: to.x + 30, y}];
  }
  if (to.targets.has(from)) {
    const bend = (from.row === to.row ? 24 : 14) / Math.hypot(to.x - from.x, to.y - from.y);
    middle.x += (to.y - from.y) * bend;
    middle.y -= (to.x - from.x) * bend;
  }
  return [borderOf(from, middle), middle, borderOf(to, middle)];
}

function edgeShape(from, to) {
  const [start, control, end] = curveOf(from, to);
  const loop = from.members.length > 1 ? 'wait for one another' : 'waits for itself';
  const x = (start.x + 2 * control.x + end.x) / 4;
  const y = (start.y + 2 * control.y + end.y) / 4;
  const below = control.y > Math.max(start.y, end.y);
  return svg('g', {class: 'edge'},
    svg('path', {d: `M${start.x} ${start.y}Q${control.x} ${control.y} ${end.x} ${end.y}`}),
    arrowHead(control, end, 10),
    from.row === to.row &&
      svg('text', {x, y: y + (below ? 15 : -7)}, from === to ? loop : 'waits for'));
}

function nodeShape({members, x, y}, select) {
  const [{site, name, state}] = members;
  const others = members.length > 1 ? ` and ${members.length - 1} more` : '';
  const body = site
    ? html('div', {class: 'party stuck', title: site.note, click: () => select(site)},
      html('b', {}, html('span', {class: 'badge'}, site.number), seatOf(site), others),
      html('code', {}, site.instruction || site.text),
      html('span', {class: 'quiet'}, briefPositionOf(site)))
    : html('div', {class: 'party'},
      html('b', {}, name, others), html('span', {}, STATE_TEXTS.get(state) ?? 'is not waiting'));
  const {width, height} = NODE;
  return svg('foreignObject', {x: x - width / 2, y: y - height / 2, width, height}, body);
}

function showWaitGraph(finding, select) {
  byId('waits').hidden = !finding?.sites.some((site) => site.waitsFor.length);
  if (byId('waits').hidden) return;
  const all = nodesOf(partiesOf(finding));
  const nodes = all.slice(0, MAX_NODES);
  const {width, height} = placeNodes(nodes);
  byId('waits-note').textContent =
    all.length > nodes.length ? `The first ${nodes.length} of ${all.length}` : '';
  byId('graph').replaceChildren(svg('svg', {width, height, viewBox: `0 0 ${width} ${height}`},
    nodes.map((node) => nodeShape(node, select)),
    nodes.map((from) => nodes.filter((to) => from.targets.has(to))
      .map((to) => edgeShape(from, to)))));
}
