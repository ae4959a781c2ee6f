// Draws the part of a timeline that is in sight, so that the length of a run costs nothing.

const GUTTER = 76;
const AXIS = 24;
const LABELLED_WIDTH = 60;

class Painter {
  constructor(timeline, {scrollLeft, scrollTop, clientWidth, clientHeight}) {
    this.timeline = timeline;
    this.columns = timeline.columns;
    this.unit = timeline.columnWidth;
    this.inset = Math.floor(this.unit / 9);
    this.width = clientWidth;
    this.height = clientHeight;
    this.left = GUTTER + 4 - scrollLeft;
    this.top = AXIS - scrollTop;
    this.first = Math.max(0, Math.floor(scrollLeft / this.unit) - 1);
    this.inSight = this.columns.list.slice(this.first, this.first + clientWidth / this.unit + 2);
    this.from = this.inSight[0]?.from ?? 0;
    this.to = this.inSight.at(-1)?.to ?? 0;
    this.cores = timeline.cores.filter(
      (core) => this.top + core.top + core.height > 0 && this.top + core.top < clientHeight);
  }

  paint() {
    return svg('g', {},
      this.cores.map((core) => this.backdrop(core)),
      this.cores.map((core) => core.lanes.map((lane) => this.lane(lane))),
      this.inSight.map((column) => column.gap && this.gap(column)),
      this.timeline.launch.arrows.map((arrow) => this.arrow(arrow)),
      this.conflict(),
      svg('rect', {class: 'paper', width: GUTTER, height: this.height}),
      this.cores.map((core) => this.names(core)),
      this.axis());
  }

  x(time) {
    return this.left + this.columns.indexOf(time) * this.unit;
  }

  middle(lane) {
    return this.top + lane.top + lane.height / 2;
  }

  boxOf(step) {
    const height = step.lane.core.open ? 32 : step.lane.height - 1;
    const [x, y] = [this.x(step.time) + this.inset, this.middle(step.lane) - height / 2];
    return {x, y, width: this.unit - 2 * this.inset, height};
  }

  backdrop(core) {
    const y = this.top + core.top;
    const bottom = y + core.height;
    const leftOut = core.leftOut.map(([from, to]) => {
      const x = Math.max(0, this.x(from));
      const width = Math.min(this.width, this.x(to - 1) + this.unit) - x;
      return width > 0 && svg('rect', {class: 'left-out', x, y, width, height: core.height},
        svg('title', {}, 'Left out of this page'));
    });
    return [
      core.open && svg('rect', {class: 'band', y, width: this.width, height: ROW.heading}),
      leftOut,
      svg('line', {class: 'rule', x2: this.width, y1: bottom, y2: bottom}),
    ];
  }

  lane(lane) {
    const first = firstWhere(lane.steps, (step) => step.time >= this.from);
    const end = firstWhere(lane.steps, (step) => step.since >= this.to);
    return svg('g', {class: lane.pipe}, lane.steps.slice(first, end).map((step) => {
      const hidden = step.time >= this.to || this.columns.list[this.columns.indexOf(step.time)].gap;
      return [lane.core.open && this.idle(step), !hidden && this.step(step)];
    }));
  }

  idle(step) {
    const [x1, x2] = [Math.max(0, this.x(step.since)), Math.min(this.width, this.x(step.time))];
    const y = this.middle(step.lane);
    return x1 < x2 && svg('line', {class: 'idle', x1, x2, y1: y, y2: y});
  }

  step(step) {
    const box = this.boxOf(step);
    const {open} = step.lane.core;
    const site = this.timeline.lit.get(step);
    const classes = ['step', step.role, !open && 'thin', site && 'lit'];
    const attributes = {
      class: classes.filter(Boolean).join(' '),
      mouseenter: () => this.timeline.describe(step),
      click: () => open || this.timeline.toggle(step.lane.core),
    };
    const right = box.x + box.width;
    return svg('g', attributes,
      svg('rect', {...box, rx: open ? 4 : 0}),
      open && this.unit >= LABELLED_WIDTH && this.label(step, box),
      open && site && [
        svg('circle', {cx: box.x, cy: box.y + 1, r: 8}),
        svg('text', {class: 'number', x: box.x, y: box.y + 5}, site.number),
      ],
      open && site?.waitsFor.length && step === step.lane.steps.at(-1) && svg('g', {},
        svg('text', {class: 'forever', x: right + 54, y: box.y + 20}, 'never completes')));
  }

  label(step, box) {
    const [name, ...rest] = step.name.split(' ');
    const brief = name.replace(/^CrossCore(.+)Flag$/, 'Cross$1').replace(/^DataCache.*/, 'Flush');
    const below = rest.join(' ').replace(/\(blockIdx (.+), eventID (.+)\)/, '$1, $2') ||
      (step.repeats > 1 ? `×${number(step.repeats)}` : step.site.line && `line ${step.site.line}`);
    const fit = (text) => {
      const room = Math.floor(box.width / 6);
      return text.length > room ? `${text.slice(0, room - 1)}…` : text;
    };
    const x = box.x + box.width / 2;
    return [
      svg('text', {x, y: box.y + (below ? 14 : 20)}, fit(brief)),
      below && svg('text', {x, y: box.y + 26}, fit(below)),
    ];
  }

  gap(column) {
    const x = this.x(column.from);
    const steps = counted(column.to - column.from, 'step');
    const attributes = column.fold
      ? {class: 'gap folded', click: () => this.timeline.unfold(column.fold)}
      : {class: 'gap'};
    const transform = `translate(${x + this.unit / 2 + 4} ${this.height - 12}) rotate(-90)`;
    return svg('g', attributes,
      svg('rect', {x, width: this.unit, height: this.height}),
      svg('text', {transform},
        column.fold ? `${steps} folded; click to see` : `${steps} left out`));
  }

  arrow({from, to}) {
    if (to.time < this.from || from.time >= this.to) return null;
    const [source, target] = [this.boxOf(from), this.boxOf(to)];
    const start = {x: source.x + source.width, y: this.middle(from.lane)};
    const end = {x: target.x, y: this.middle(to.lane)};
    if (Math.max(start.y, end.y) < 0 || Math.min(start.y, end.y) > this.height) return null;
    const open = from.lane.core.open && to.lane.core.open;
    const attributes = {class: open ? 'arrow' : 'arrow faint'};
    if (end.x < start.x) {
      // The cores of a SyncAll meet in one column.
      const d = `M${end.x} ${start.y}h-3V${end.y}h3`;
      return from.time === to.time && svg('g', attributes, svg('path', {d}));
    }
    const before = {x: end.x - this.inset * 2 - 1, y: end.y};
    const d = `M${start.x} ${start.y}C${start.x + this.inset * 2} ${start.y} ` +
      `${before.x} ${before.y} ${end.x} ${end.y}`;
    return svg('g', attributes, svg('path', {d}), to.lane.core.open && arrowHead(before, end, 6));
  }

  // Joins the two accesses of a race.
  conflict() {
    const steps = [...this.timeline.lit.keys()];
    if (!this.timeline.finding?.hazard || steps.length !== 2) return null;
    const [upper, lower] = steps.map((step) => this.boxOf(step)).sort((a, b) => a.y - b.y);
    const [x1, x2] = [upper, lower].map((box) => box.x + box.width / 2);
    const level = upper.y === lower.y;
    const [y1, y2] = [level ? upper.y : upper.y + upper.height, lower.y];
    // It runs between two lanes, where it covers nothing.
    const y = level ? y1 - 9 : y1 + 9;
    const x = Math.abs(x1 - x2) < this.unit ? x1 + 48 : (x1 + x2) / 2;
    return svg('g', {class: 'conflict'},
      svg('path', {d: `M${x1} ${y1}V${y}H${x2}V${y2}`}),
      svg('text', {x, y: y + 4}, 'not ordered'));
  }

  names(core) {
    // A core's name stays in sight for as long as any of the core does.
    const top = this.top + core.top;
    const y = Math.max(top, Math.min(AXIS, top + core.height - ROW.heading));
    const attributes = {
      class: this.timeline.involved.has(core) ? 'core involved' : 'core',
      click: () => this.timeline.toggle(core),
    };
    return [
      core.open && core.lanes.map((lane) => svg('text',
        {class: `pipe ${lane.pipe}`, x: GUTTER - 10, y: this.middle(lane) + 4}, lane.pipe)),
      svg('g', attributes,
        svg('rect', {class: 'band', y, width: GUTTER, height: ROW.heading - 1}),
        svg('text', {x: 8, y: y + 14}, `${core.open ? '▾' : '▸'} ${core.name}`)),
    ];
  }

  axis() {
    const every = Math.ceil(64 / this.unit);
    const ticks = this.inSight.map((column, index) => (this.first + index) % every === 0 &&
      svg('text', {class: 'tick', x: this.x(column.from) + this.unit / 2, y: 16},
        column.gap ? '⋯' : number(column.from)));
    return [
      svg('rect', {class: 'paper', width: this.width, height: AXIS}),
      ticks,
      svg('rect', {class: 'paper', width: GUTTER + 8, height: AXIS}),
      svg('text', {class: 'caption', x: 8, y: 16}, 'logical time'),
      svg('line', {class: 'rule', x2: this.width, y1: AXIS, y2: AXIS}),
    ];
  }
}
