// A study's films, and a system's evidence for a finding over the frontal one.
const VIEWS = ["Frontal film", "Lateral film"];
const MAP_PIXELS = 448;
const MAP_COLOUR = [255, 140, 0];
const MAP_OPACITY = 0.65; // Where the map is 1. The film must still show through.
const MAP_CAUTION =
  "The map is coarse. It shows what moved the model, and is not the outline of a lesion.";

// Each cell of the grid covers its share of the whole film, and is blended into its neighbours.
function mapCanvas(encoded) {
  const cells = Uint8Array.from(atob(encoded), (byte) => byte.charCodeAt(0));
  const side = Math.sqrt(cells.length);
  const pixels = new ImageData(side, side);
  cells.forEach((value, cell) => pixels.data.set([...MAP_COLOUR, value * MAP_OPACITY], 4 * cell));
  const square = (size) => Object.assign(element("canvas", "map"), { width: size, height: size });
  const [grid, smooth] = [square(side), square(MAP_PIXELS)];
  grid.getContext("2d").putImageData(pixels, 0, 0);
  const context = Object.assign(smooth.getContext("2d"), { imageSmoothingQuality: "high" });
  context.drawImage(grid, 0, 0, MAP_PIXELS, MAP_PIXELS);
  return smooth;
}

const percent = (share) =>
  share < 0.01 ? "under 1%" : share > 0.99 ? "over 99%" : `${Math.round(100 * share)}%`;

// How an address and a menu name one map.
const evidenceKey = (study, system, seen) => [study.id, system, seen.finding].join("/");

// `chosen` is the key of the evidence that is drawn at first. Any other text draws none.
function filmViewer(study, { chosen = "", onChoice = () => {}, enlarged = false } = {}) {
  const films = study.films.map((src, view) =>
    element(
      enlarged ? "div" : "button",
      enlarged ? "film" : "film enlarge",
      Object.assign(new Image(), { src, alt: VIEWS[view] }),
    ),
  );
  const figures = films.map((film, view) =>
    element("figure", "", film, element("figcaption", "", VIEWS[view])),
  );
  const viewer = element("div", "viewer", element("div", "films", ...figures));
  const menu = element("select", "", new Option("none", ""));
  const caption = element("p", "note map-caption");
  const maps = new Map();
  for (const { system, evidence } of study.reports.filter((report) => report.evidence.length)) {
    const options = evidence.map((seen) => {
      const key = evidenceKey(study, system, seen);
      maps.set(key, { system, ...seen });
      return new Option(`${seen.finding} (${percent(seen.probability)})`, key);
    });
    menu.append(Object.assign(element("optgroup", "", ...options), { label: system }));
  }

  function draw(key) {
    const shown = maps.get(key);
    menu.value = shown ? key : "";
    films[0].querySelector(".map")?.remove();
    if (shown) films[0].append(mapCanvas(shown.map));
    caption.textContent = shown
      ? `${shown.system} gives ${shown.finding} a probability of ${percent(shown.probability)}. ` +
        `Stronger orange counted for more. ${MAP_CAUTION}`
      : "";
  }

  viewer.choose = (key) => {
    draw(key);
    onChoice(key);
  };

  if (films.length && maps.size) {
    viewer.prepend(element("label", "evidence", "Evidence for ", menu));
    figures[0].after(caption);
    menu.onchange = () => viewer.choose(menu.value);
    draw(chosen);
  }
  for (const film of enlarged ? [] : films) {
    film.title = "Enlarge";
    film.onclick = () => {
      const large = filmViewer(study, { chosen: menu.value, onChoice: viewer.choose, enlarged: true });
      const side = film.firstChild.naturalWidth;
      const note = `Squashed to a square, as the models saw them, and kept at ${side} pixels a side.`;
      enlarge(element("h3", "", study.id), large, element("p", "note", note));
      large.querySelectorAll(".film")[films.indexOf(film)].scrollIntoView({ block: "nearest" });
    };
  }
  return viewer;
}
