// What the timeline shows, and how it answers the user.

const COLUMN_WIDTHS = [9, 18, 36, 88, 132];
const OPEN_CORES = 4;

class Timeline {
  constructor() {
    this.scroller = byId('scroller');
    this.zoom = COLUMN_WIDTHS.length - 2;
    this.scroller.addEventListener('scroll', () => this.drawIfMoved());
    new ResizeObserver(() => this.drawIfMoved()).observe(this.scroller);
    byId('zoom-in').addEventListener('click', () => this.zoomBy(1));
    byId('zoom-out').addEventListener('click', () => this.zoomBy(-1));
    byId('fold').addEventListener('click', () => {
      this.open = new Set(this.open.size < this.cores.length ? this.cores : []);
      this.arrange();
    });
  }

  get columnWidth() {
    return COLUMN_WIDTHS[this.zoom];
  }

  // Lights up the instructions of `finding`, if there is one, and goes to them or to `site`.
  show(launch, finding, site) {
    unpack(launch);
    this.launch = launch;
    this.finding = finding;
    this.lit = new Map((finding?.sites ?? [])
      .map((each) => [launch.stepAt(each.at), each])
      .filter(([step]) => step));
    const steps = [...this.lit.keys()];
    const focus = launch.stepAt(site?.at) ?? steps[0];
    // One instruction stands for all that share its number.
    const leading = groupBy(steps, (step) => this.lit.get(step).number)
      .map((group) => (group.includes(focus) ? focus : group[0]));
    this.chooseCores(steps, leading);

    const room = Math.floor((this.scroller.clientWidth - GUTTER) / this.columnWidth);
    this.folds = focus ? foldsBetween(launch, leading, room) : [];
    this.arrange();
    this.describe(focus);
    if (focus) this.reveal(leading, focus);
    else this.scroller.scrollTo(0, 0);
    this.draw();
  }

  // The finding's cores come first and are open. Among many, the others are closed.
  chooseCores(steps, leading) {
    const {cores} = this.launch;
    const coresOf = (some) => some.map((step) => step.lane.core);
    this.involved = new Set(coresOf(steps));
    const foremost = new Set(coresOf(leading));
    const rank = (core) => foremost.has(core) + this.involved.has(core);
    this.cores = [...cores].sort((a, b) => rank(b) - rank(a));
    const firstOfEachKind = groupBy(cores, (core) => core.name.replace(/\d+/, ''))
      .map(([first]) => first);
    if (cores.length <= OPEN_CORES) this.open = new Set(cores);
    else this.open = foremost.size ? foremost : new Set(firstOfEachKind);
  }

  // Scrolls to all of `steps` as far as they fit, and in any case to `focus`.
  reveal(steps, focus) {
    const offset = (positionOfStep, room, size) => {
      const positions = steps.map(positionOfStep);
      const [low, high] = [Math.min(...positions), Math.max(...positions) + size];
      if (high + size <= room) return 0;
      return (high - low <= room ? low + high - room : 2 * positionOfStep(focus) + size - room) / 2;
    };
    const {clientWidth, clientHeight} = this.scroller;
    const unit = this.columnWidth;
    this.scroller.scrollTo(
      offset((step) => this.columns.indexOf(step.time) * unit, clientWidth - GUTTER, unit),
      offset((step) => step.lane.top, clientHeight - AXIS, ROW.open));
  }

  toggle(core) {
    if (!this.open.delete(core)) this.open.add(core);
    this.arrange();
  }

  unfold(fold) {
    this.folds = this.folds.filter((other) => other !== fold);
    this.arrange();
  }

  zoomBy(change) {
    const half = (this.scroller.clientWidth - GUTTER) / 2;
    const centre = (this.scroller.scrollLeft + half) / this.columnWidth;
    this.zoom += change;
    this.arrange();
    this.scroller.scrollLeft = centre * this.columnWidth - half;
  }

  describe(step) {
    const hint = this.cores.length ? 'Point at an instruction to see its source.' : '';
    byId('detail').replaceChildren(...(step ? [
      html('b', {}, step.name, step.repeats > 1 && ` ×${number(step.repeats)}`),
      html('span', {}, `${step.lane.core.name} ${step.lane.pipe}`),
      html('span', {}, step.operands),
      html('code', {class: 'quiet'}, briefPositionOf(step.site)),
      html('code', {}, step.site.text),
    ] : [html('span', {class: 'quiet'}, hint)]));
  }

  arrange() {
    this.columns = new Columns(this.launch, this.folds);
    const {style} = byId('sheet');
    style.width = `${GUTTER + this.columns.list.length * this.columnWidth + 120}px`;
    style.height = `${AXIS + stackCores(this.cores, this.open)}px`;
    byId('fold').hidden = this.cores.length < 2;
    byId('fold').textContent = this.open.size < this.cores.length ? 'Open all' : 'Close all';
    byId('zoom-out').disabled = this.zoom === 0;
    byId('zoom-in').disabled = this.zoom === COLUMN_WIDTHS.length - 1;
    this.draw();
  }

  get viewport() {
    const {scrollLeft, scrollTop, clientWidth, clientHeight} = this.scroller;
    return [scrollLeft, scrollTop, clientWidth, clientHeight].join();
  }

  drawIfMoved() {
    if (this.launch && this.drawn !== this.viewport) this.draw();
  }

  draw() {
    this.drawn = this.viewport;
    const painter = new Painter(this, this.scroller);
    fill(byId('lanes'), {width: painter.width, height: painter.height}, [])
      .replaceChildren(painter.paint());
  }
}
