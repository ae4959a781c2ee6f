const run = JSON.parse(byId('run').textContent);
const timeline = new Timeline();

function showVerdict() {
  const count = (severity) => run.findings.filter((each) => each.severity === severity).length;
  const [errors, warnings] = [count('error'), count('warning')];
  const verdict = [errors && counted(errors, 'error'), warnings && counted(warnings, 'warning')]
    .filter(Boolean).join(', ') || 'No findings';
  document.title = `vnpu: ${verdict}`;
  byId('verdict').textContent = verdict;
  byId('verdict').className = (errors && 'error') || (warnings && 'warning') || 'clean';
  byId('summary').textContent = [
    counted(run.launchCount, 'launch', 'launches'),
    counted(run.instructions, 'instruction'),
    run.stopped && 'stopped before its end',
    run.omittedFindings && `${number(run.omittedFindings)} more findings past the server's limit`,
  ].filter(Boolean).join(' · ');
}

function showLaunch(launch, finding, site) {
  byId('launch').value = launch.number;
  byId('extent').textContent = [
    launch.description,
    counted(launch.instructions, 'instruction'),
    launch.abridged && 'grey stretches are left out',
    launch.cores.length < launch.busyCores &&
      `${launch.cores.length} of ${counted(launch.busyCores, 'core')} drawn`,
  ].filter(Boolean).join(' · ');
  timeline.show(launch, finding, site);
}

const launchNumbered = (wanted) => run.launches.find((launch) => launch.number === wanted);

function markSelected(finding) {
  for (const other of run.findings) other.card.setAttribute('aria-current', other === finding);
  document.querySelector('main').className = finding?.severity ?? '';
  showWaitGraph(finding, (site) => select(finding, site));
}

function select(finding, site) {
  markSelected(finding);
  const launch = launchNumbered(finding?.launch) ?? run.launches[0];
  if (launch) showLaunch(launch, finding, site);
  else byId('extent').textContent = 'No instruction was issued.';
}

showVerdict();
for (const finding of run.findings) {
  numberSites(finding);
  finding.card = findingCard(finding, run.launchCount > 1, (site) => select(finding, site));
  byId('findings').append(finding.card);
}
byId('findings').hidden = !run.findings.length;
for (const control of document.querySelectorAll('button')) control.hidden = !run.launches.length;
fill(byId('launch'), {
  change: (event) => {
    markSelected(null);
    showLaunch(launchNumbered(Number(event.target.value)));
  },
}, run.launches.map((launch) => html('option', {value: launch.number}, `Launch ${launch.number}`)));
byId('launch').hidden = run.launchCount < 2;
select(run.findings.find((finding) => finding.severity === 'error') ?? run.findings[0]);
