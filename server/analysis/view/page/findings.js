// A finding as a card.

const SITES_SHOWN_SINGLY = 4;

const seatOf = (site) => `${site.core} ${site.pipe}`.trim();
const positionOf = (site) => (site.line ? `${site.file}:${site.line}` : '');
const briefPositionOf = (site) => positionOf(site).replace(/^.*\//, '');

function seatsOf(sites) {
  const seats = [...new Set(sites.map(seatOf))];
  return seats.length <= 2 ? seats.join(', ') : `${seats[0]} and ${seats.length - 1} more`;
}

// Gives each site the number that it bears all over the page. Many sites at one line share one.
function numberSites(finding) {
  finding.groups = finding.sites.length <= SITES_SHOWN_SINGLY
    ? finding.sites.map((site) => [site])
    : groupBy(finding.sites, (site) => [site.file, site.line, site.stack]);
  finding.groups.forEach((sites, index) => {
    for (const site of sites) site.number = String(index + 1);
  });
}

function siteEntry(sites, select) {
  const [first] = sites;
  const click = (event) => {
    event.stopPropagation();
    select(first);
  };
  return html('div', {class: 'site', click},
    html('span', {class: 'badge'}, first.number),
    html('code', {}, positionOf(first) || first.instruction),
    html('span', {class: 'quiet'}, seatsOf(sites)),
    first.text && html('pre', {}, first.text),
    first.stack.map((call) => html('p', {class: 'call quiet'}, call)),
    first.note && html('p', {}, first.note));
}

// `select` is called with the site that was clicked, or with nothing for the card as a whole.
function findingCard(finding, namesLaunch, select) {
  const [headline, ...remarks] = finding.message.split('\n');
  const facts = [
    finding.severity,
    finding.hazard,
    finding.kernel && `kernel ${finding.kernel}`,
    finding.count > 1 && counted(finding.count, 'time'),
    namesLaunch && finding.launch && `launch ${finding.launch}`,
  ];
  const attributes = {
    class: `finding ${finding.severity}`,
    tabindex: 0,
    click: () => select(),
    keydown: (event) => event.key === 'Enter' && select(),
  };
  return html('article', attributes,
    html('p', {},
      html('span', {class: 'kind'}, finding.kind),
      html('span', {class: 'quiet'}, facts.filter(Boolean).join(' · '))),
    html('h3', {}, headline),
    finding.groups.map((sites) => siteEntry(sites, select)),
    [...finding.buffers, ...remarks].map((remark) => html('p', {class: 'remark'}, remark)),
    finding.fix && html('p', {class: 'fix'}, html('b', {}, 'Fix: '), finding.fix));
}
