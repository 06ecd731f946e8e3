// The browser of studies. The address's query holds its whole state, and all else follows from it.
const PER_PAGE = 5;
const studies = JSON.parse(byId("data").textContent);
const controls = byId("controls");
const filters = [...controls.elements].filter((control) => control.name);

// Each finding that a report or its reference has, with what the report made of it.
function outcomes({ findings: stated, sides }, { findings: truth, unlabelled }) {
  const found = (finding) => (sides.includes(finding) ? "side" : "right");
  const outcome = (finding) =>
    unlabelled.includes(finding) ? "unlabelled" : truth.includes(finding) ? found(finding) : "wrong";
  return [
    ...stated.map((finding) => [finding, outcome(finding)]),
    ...sides.filter((finding) => !stated.includes(finding)).map((finding) => [finding, "side"]),
    ...truth.filter((finding) => !stated.includes(finding)).map((finding) => [finding, "missed"]),
  ];
}

const reference = (study) => ({ sentences: study.reference, findings: study.findings, sides: [] });

function reportRow(name, className, report, study, viewer) {
  const text = report.sentences.flatMap(([sentence, mark, retrieved]) => [
    element("span", `sentence ${mark} ${retrieved ? "retrieved" : ""}`, sentence),
    " ",
  ]);
  if (!text.length) {
    text.push(element("span", "note", className === "reference" ? "Labels alone" : "Empty report"));
  }
  if (report.not_assessed?.length) {
    const unseen = report.not_assessed.join(", ").replaceAll("_", " ");
    text.push(element("div", "note not-assessed", `Not assessed: ${unseen}.`));
  }
  const maps = (study.films.length && report.evidence) || [];
  const buttons = maps.map((seen) =>
    Object.assign(element("button", "", seen.finding), {
      onclick() {
        viewer.choose(evidenceKey(study, name, seen));
        viewer.querySelector(".film").scrollIntoView({ block: "nearest" });
      },
    }),
  );
  if (buttons.length) text.push(element("div", "note see", "See on the film: ", ...buttons));
  const chips = outcomes(report, study).map(([finding, mark]) => element("span", `finding ${mark}`, finding));
  const cells = [element("th", "", name), element("td", "", ...text), element("td", "", ...chips)];
  return element("tr", className, ...cells);
}

function studyCard(study, chosenSystem, evidence) {
  const link = Object.assign(element("a", "", study.id), { title: "Link to this study" });
  const alone = () => ({ study: study.id, evidence: viewer.querySelector(".evidence select")?.value });
  const onChoice = (key) => {
    link.href = address(alone());
    // The address follows the map without a step for Back, and without drawing the cards again.
    const state = Object.fromEntries(new URLSearchParams(location.search));
    history.replaceState(null, "", address({ ...state, evidence: key }));
    shownQuery = location.search;
  };
  const viewer = filmViewer(study, { chosen: evidence, onChoice });
  link.href = address(alone());
  link.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(alone());
    byId("shown").querySelector("h3 a").focus();
    byId("studies").scrollIntoView();
  };
  const rows = [
    reportRow("reference", "reference", reference(study), study),
    ...study.reports.map((report) =>
      reportRow(report.system, report.system === chosenSystem ? "chosen" : "", report, study, viewer),
    ),
  ];
  const fold = study.fold === null ? [] : [element("p", "note fold", `Fold ${study.fold}`)];
  const why = study.indication ? [element("p", "note indication", `Indication: ${study.indication}`)] : [];
  const side = element("div", "beside", element("h3", "", link), ...fold, ...why, viewer);
  const className = study.films.length ? "study with-films" : "study";
  return element("article", className, side, element("table", "", ...rows));
}

const hasMap = (study) => study.films.length && study.reports.some((report) => report.evidence.length);

// An exact id comes first. Letter case counts only between two ids that differ in nothing else.
function studiesNamed(linked, search) {
  const wanted = (linked || search).trim().toLowerCase();
  const isExact = (study) => study.id.toLowerCase() === wanted;
  const found = studies.filter((study) => study.id.toLowerCase().includes(wanted));
  if (!linked) return found.sort((a, b) => isExact(b) - isExact(a));
  const asTyped = found.filter((study) => study.id === linked);
  return asTyped.length ? asTyped : found.filter(isExact);
}

function passing(named, { system, outcome, observation, finding, error, maps }) {
  const fits = ([finding, mark]) =>
    (!observation || finding === observation) && (outcome ? mark === outcome : mark !== "missed");
  const hasError = (report) =>
    (!system || report.system === system) &&
    Object.entries(report.errors).some(([name, made]) => name === (finding || name) && made === (error || made));
  return named
    .filter((study) => {
      const report = study.reports.find((other) => other.system === system) ?? reference(study);
      return !(outcome || observation) || outcomes(report, study).some(fits);
    })
    .filter((study) => !(finding || error) || study.reports.some(hasError))
    .filter((study) => !maps || hasMap(study));
}

const filterValues = () => Object.fromEntries(filters.map(({ name, value }) => [name, value]));

function address(state) {
  const query = new URLSearchParams(Object.entries(state).filter(([, value]) => value));
  return Object.assign(new URL(location), { search: query, hash: "studies" }).href;
}

// Typing in a control, or stepping through it, is one step for Back and not one for each key.
function go(state, control = null) {
  if (address(state) === location.href) return;
  const goesOn = control && history.state?.control === control;
  history[goesOn ? "replaceState" : "pushState"]({ control }, "", address(state));
  show();
}

let shownQuery = null;

function show() {
  const query = new URLSearchParams(location.search);
  for (const control of filters) {
    const value = query.get(control.name) ?? "";
    if (control.value !== value) control.value = value;
    if (control.selectedIndex < 0) control.value = ""; // An address from another page.
  }
  if (!controls.elements.system.value) controls.elements.outcome.value = "";
  // A link to another section must not redraw the cards, which would drop their maps.
  if (shownQuery === location.search) return;
  shownQuery = location.search;

  const state = filterValues();
  const named = studiesNamed(query.get("study"), state.search);
  const passed = passing(named, state);
  // Someone who asks for an id wants that study, even if the filter would hide it.
  const isAsked = Boolean(query.get("study") || state.search.trim());
  const matching = isAsked && !passed.length ? named : passed;
  const perPage = state.show === "all" ? studies.length : Number(state.show) || PER_PAGE;
  const pages = Math.ceil(matching.length / perPage);
  const page = Math.max(1, Math.min(pages, parseInt(query.get("page"), 10) || 1));
  const first = (page - 1) * perPage;
  const shown = matching.slice(first, first + perPage);
  const cards = shown.map((study) => studyCard(study, state.system, query.get("evidence")));
  byId("shown").replaceChildren(...cards);
  const despite = matching === passed ? "" : ", though the filter would hide them";
  const nothing = named.length ? "No study passes the filter" : "No such study";
  byId("count").textContent = shown.length
    ? `${first + 1} to ${first + shown.length} of ${matching.length}${despite}`
    : nothing;
  byId("lower-pager").hidden = pages < 2;
  for (const [way, back, to] of [["previous", "next", page - 1], ["next", "previous", page + 1]]) {
    for (const button of all(`.pager .${way}`)) {
      button.disabled = to < 1 || to > pages;
      button.onclick = () => {
        go({ ...state, page: to > 1 && to });
        // The focus goes to the top of the new cards. A disabled button would drop it.
        byId(byId(way).disabled ? back : way).focus({ preventScroll: true });
        byId("pager").scrollIntoView({ block: button === byId(way) ? "nearest" : "start" });
      };
    }
  }
  byId("clear").disabled = !location.search;
}

function filterChanged({ target }) {
  const state = filterValues();
  // Only a system can be right or wrong.
  if (state.outcome && !state.system) {
    if (target.name === "system") state.outcome = "";
    else state.system = studies[0].reports[0].system;
  }
  go(state, target.name);
}

for (const control of filters) {
  control.addEventListener(control.name === "search" ? "input" : "change", filterChanged);
}
controls.onsubmit = (event) => event.preventDefault();
byId("clear").onclick = () => {
  go({});
  controls.elements.search.focus({ preventScroll: true });
};
byId("with-evidence").hidden = !studies.some(hasMap);
addEventListener("popstate", () => {
  byId("enlarged").close();
  show();
});
addEventListener("pageshow", show);
show();
