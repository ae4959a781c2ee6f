// Where a launch's steps go: a column for each logical time, and a row for each pipe.

const ROW = {heading: 20, open: 50, thin: 4, padding: 3};

// Turns the compact arrays of the file into objects, once.
function unpack(launch) {
  if (launch.steps) return;
  launch.steps = new Map();
  const keyOf = (core, pipe, time) => `${core} ${pipe} ${time}`;
  launch.stepAt = (place) => place && launch.steps.get(keyOf(...place));
  for (const core of launch.cores) {
    for (const lane of core.lanes) {
      lane.core = core;
      lane.steps = lane.steps.map(([time, since, label, site, repeats, operands, sources]) => {
        const step = {
          lane, time, since, repeats, operands, sources,
          ...launch.labels[label],
          site: launch.sites[site],
        };
        launch.steps.set(keyOf(core.number, lane.pipe, time), step);
        return step;
      });
    }
  }
  launch.arrows = [...launch.steps.values()].flatMap((to) =>
    to.sources.map(launch.stepAt).filter(Boolean).map((from) => ({from, to})));
  launch.times = distinctTimes(launch.steps.values());
}

function distinctTimes(steps) {
  return [...new Set(Array.from(steps, (step) => step.time))].sort((a, b) => a - b);
}

// The index of the first item for which `isPast` holds; it must hold for all after that one.
function firstWhere(items, isPast) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isPast(items[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

// A column is one time, or a gap: the times that the file lacks or that `folds` hide.
class Columns {
  constructor(launch, folds) {
    this.list = [];
    let next = 0;
    const skipTo = (time) => {
      if (time <= next) return;
      const fold = folds.find(({from, to}) => from < time && to > next);
      this.list.push({from: next, to: time, gap: true, fold});
    };
    for (const time of launch.times) {
      if (folds.some(({from, to}) => from <= time && time < to)) continue;
      skipTo(time);
      next = time + 1;
      this.list.push({from: time, to: next});
    }
    skipTo(launch.length);
  }

  indexOf(time) {
    return firstWhere(this.list, (column) => column.to > time);
  }
}

// The stretches to hide between `steps`, so that all of them fit into `room` columns.
function foldsBetween(launch, steps, room) {
  const times = distinctTimes(steps);
  const columns = new Columns(launch, []);
  if (columns.indexOf(times.at(-1)) - columns.indexOf(times[0]) < room - 1) return [];
  const margin = Math.max(1, Math.floor((room / times.length - 2) / 2));
  return times.slice(1)
    .map((time, index) => ({from: times[index] + margin + 1, to: time - margin}))
    .filter(({from, to}) => to - from > 1);
}

// Gives each core and lane a `top` and a `height`. A closed core has thin lanes without labels.
function stackCores(cores, open) {
  let y = 0;
  for (const core of cores) {
    core.open = open.has(core);
    core.top = y;
    y += core.open ? ROW.heading : ROW.padding;
    for (const lane of core.lanes) {
      lane.top = y;
      lane.height = core.open ? ROW.open : ROW.thin;
      y += lane.height;
    }
    y = Math.max(y + ROW.padding, core.top + ROW.heading);
    core.height = y - core.top;
  }
  return y;
}
