// A selection is a link such as #topic-3, so the keyboard and the back button work by themselves.
const ITEMS = { word: data.words, document: data.documents, topic: data.topics };
const NAMES = {
  word: (word) => word.word,
  document: (item) => item.title ?? `${item.id}: ${item.keywords.split(", ", 4).join(", ")}`,
  topic: (topic) => topic.terms.slice(0, 4).join(", "),
};
for (const [kind, items] of Object.entries(ITEMS)) {
  items.forEach((item, number) => Object.assign(item, { kind, number, link: `#${kind}-${number}`, name: NAMES[kind](item) }));
}
data.topics.forEach((topic) => (topic.tag = `${topic.number} ${topic.terms[0]}`));
const wordsBySpelling = new Map(data.words.map((word) => [word.word, word]));
const [wordsAt, documentsAt] = [data.words, data.documents].map((items) => (numbers) => numbers.map((number) => items[number]));

/** An element. Strings among its children become text, never markup. */
function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  element.append(...children.flat());
  return element;
}
const byId = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString("en");
const tint = (item) => `--colour: ${colourOf(item)}`;
const shareOf = (topic) => `${(100 * topic.share).toFixed(1)}%`;
const section = (title, ...content) => (content.flat().length ? [make("h4", {}, title), ...content.flat()] : []);
const bar = (width, filled) => make("div", { class: "bar", style: `width: ${width}%` }, make("div", { style: `width: ${filled}%` }));

function row(item, aside = "") {
  const mark = item.kind === "topic" ? make("span", { class: "badge" }, item.number) : make("span", { class: "dot" });
  return make("a", { class: "row", href: item.link, style: tint(item) }, mark, make("span", {}, item.name), make("small", {}, aside));
}
const rows = (items) => items.map((item) => row(item));
const shareRows = (item) => item.topics.map(([topic, percent]) => row(data.topics[topic], `${percent}%`));

function chips(spellings) {
  const chip = (text) => (wordsBySpelling.has(text) ? make("a", { href: wordsBySpelling.get(text).link }, text) : make("span", {}, text));
  return spellings.length ? make("div", { class: "chips" }, spellings.map(chip)) : [];
}
const spell = (words) => words.map((word) => word.word);

// Each view gives the panel's content, the items to mark on the map, and the documents to keep lit.
const VIEWS = {
  topic(topic) {
    const [words, documents] = [wordsAt(topic.words), documentsAt(topic.documents)];
    const most = Math.max(...words.map((word) => word.count));
    const measure = (word, rank) =>
      make("a", { class: "measure", href: word.link, style: tint(topic), title: `${count(word.count)} uses, ${topic.uses[rank]}% in this topic` },
        topic.terms[rank], bar((100 * word.count) / most, topic.uses[rank]));
    return {
      about: `Topic ${topic.number}, ${shareOf(topic)} of the corpus`,
      content: [section("Top words: all uses, and the topic's part", words.map(measure)), section("Typical documents", rows(documents))],
      marked: [...words, ...documents],
      isLit: (item) => item.topics[0][0] === topic.number,
    };
  },
  word(word) {
    const [near, documents] = [wordsAt(word.near), documentsAt(word.documents)];
    return {
      about: `Word, used ${count(word.count)} times`,
      content: [section("Nearest words", chips(spell(near))), section("Topics", shareRows(word)), section("Most related documents", rows(documents))],
      marked: [...near, ...documents],
    };
  },
  document(item) {
    const [keywords, near] = [item.keywords.split(", "), documentsAt(item.near)];
    return {
      about: [`Document ${item.id}`, item.label, `${count(item.tokens)} known tokens`].filter(Boolean).join(" · "),
      content: [section("Keywords in it", chips(keywords)), section("Topics", shareRows(item)), section("Nearest documents", rows(near))],
      marked: [...keywords.flatMap((text) => wordsBySpelling.get(text) ?? []), ...near],
    };
  },
};

const [details, search] = [byId("details"), byId("search")];
const atlas = new Atlas(byId("map"), (link) => (location.hash = link));

function show(content, marked = [], isLit = undefined) {
  details.replaceChildren(...content.flat(2));
  details.scrollTop = 0;
  atlas.highlight(marked, isLit);
}

function showSelection() {
  const [kind, number] = location.hash.slice(1).split("-");
  const item = Object.hasOwn(ITEMS, kind) ? ITEMS[kind][Number(number)] : undefined;
  if (!item) {
    const topics = data.topics.map((topic) => row(topic, shareOf(topic)));
    return show(topics.length ? section("Topics", topics) : section("Commonest words", chips(spell(data.words.slice(0, 60)))));
  }
  const { about, content, marked, isLit } = VIEWS[kind](item);
  const back = make("a", { href: "#all" }, make("small", {}, "← Overview"));
  show([back, make("h3", {}, item.name), make("small", {}, about), content], [item, ...marked], isLit);
}

const fold = (text) => text.normalize("NFKC").toLowerCase();

function showMatches() {
  const terms = fold(search.value).split(/\s+/).filter(Boolean);
  if (!terms.length) return showSelection();
  const holds = (item, text) => terms.every((term) => (item.folded ??= fold(text())).includes(term));
  const lateness = (word) => (word.folded === terms[0] ? -1 : Math.sign(word.folded.indexOf(terms[0])));
  const words = data.words.filter((word) => holds(word, () => word.word)).sort((a, b) => lateness(a) - lateness(b)).slice(0, 20);
  const topics = data.topics.filter((topic) => holds(topic, () => topic.terms.join(" ")));
  const documents = data.documents.filter((item) => holds(item, () => [item.id, item.title, item.label, item.keywords].join(" ")));
  const found = [
    section("Words", chips(spell(words))),
    section("Topics", rows(topics)),
    section(`Documents: ${count(documents.length)}`, rows(documents.slice(0, 50))),
  ].flat();
  const lit = new Set(documents);
  show(found.length ? found : [make("p", {}, "No word, title, id, label or keyword holds that.")], [...words, ...documents.slice(0, 50)], (item) => lit.has(item));
}

function select() {
  search.value = "";
  showSelection();
  details.focus({ preventScroll: true });
  byId("panel").scrollIntoView({ block: "nearest" });
}
addEventListener("hashchange", select);
// A link to the present selection changes no hash.
addEventListener("click", ({ target }) => target.closest("a")?.hash === location.hash && select());
search.addEventListener("input", showMatches);
search.addEventListener("keydown", ({ key }) => key === "Enter" && details.querySelector("a")?.click());

const MOVES = {
  "+": () => atlas.move(0.6), "=": () => atlas.move(0.6), "-": () => atlas.move(1 / 0.6), 0: () => atlas.showAll(),
  ArrowLeft: () => atlas.move(1, [-0.2, 0]), ArrowRight: () => atlas.move(1, [0.2, 0]),
  ArrowDown: () => atlas.move(1, [0, -0.2]), ArrowUp: () => atlas.move(1, [0, 0.2]),
};
byId("map").addEventListener("keydown", (event) => {
  if (MOVES[event.key] && !(event.ctrlKey || event.metaKey || event.altKey)) {
    event.preventDefault();
    MOVES[event.key]();
  }
});
Object.entries({ "zoom-in": "+", "zoom-out": "-", "zoom-reset": 0 }).forEach(([id, key]) => (byId(id).onclick = MOVES[key]));
byId("axes").onchange = ({ target }) => atlas.turnTo(Number(target.value));
for (const layer of ["documents", "words"]) {
  byId(`show-${layer}`).onchange = ({ target }) => {
    atlas.layers[layer] = target.checked;
    atlas.draw();
  };
}

showSelection();
byId("topics")?.append(...data.topics.map((topic) =>
  make("section", { class: "card", style: tint(topic) },
    row(topic, shareOf(topic)),
    bar(100, (100 * topic.share) / data.topics[0].share),
    chips(topic.terms.slice(0, 10)),
    section("Typical documents", rows(documentsAt(topic.documents.slice(0, 3)))))));
// The charts are far down the page, and can wait until the map is on the screen.
data.curves.forEach(({ quantity, points }, at) => setTimeout(() => {
  const curve = line(quantity, points.map(([step]) => step), points.map(([, value]) => value), COLOURS[1]);
  plot(`curve-${at}`, [{ ...curve, mode: points.length < 30 ? "lines+markers" : "lines" }], { title: "round" }, {}, { showlegend: false, margin: { l: 40, r: 16, t: 8, b: 52 } });
}));
