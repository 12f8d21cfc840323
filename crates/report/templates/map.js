// The map draws only as much as its view has room for, so it needs no WebGL and stays quick.
const MOST_DOTS = 3500;
const MOST_LABELS = 110;
// How many pixels a topic's tag may stand above its place, if another is there.
const TAG_LIFTS = [0, 12, -12, 24, -24, 36, -36, 48, -48];
const FONT = "system-ui, sans-serif";

// The golden angle keeps neighbouring numbers apart in hue.
const topicColour = (number) =>
  number === undefined ? "#6b8bb0" : `hsl(${Math.round(210 + 137.5 * number) % 360}, 72%, ${[40, 36, 30][number % 3]}%)`;
const colourOf = (item) => topicColour(item.kind === "topic" ? item.number : item.topics[0]?.[0]);

// Plotly reads tags in a text.
const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

class Atlas {
  constructor(element, onSelect) {
    this.element = element;
    this.layers = { documents: true, words: true };
    this.focus = { chosen: [], isLit: () => true };
    this.ruler = document.createElement("canvas").getContext("2d");
    // Corpora often come sorted, so a view takes its documents in a scattered order.
    const scatter = ({ number }) => Math.imul(number, 2654435761) >>> 0;
    this.documents = [...data.documents].sort((a, b) => scatter(a) - scatter(b));
    const ranks = data.topics.flatMap((topic) => topic.words.map((word, rank) => [rank, word]));
    const topWords = ranks.sort(([a], [b]) => a - b).map(([, word]) => data.words[word]);
    this.words = [...new Set([...topWords, ...data.words])];

    this.turnTo(0);
    element.on("plotly_click", ({ points }) => onSelect(points[0].customdata));
    element.on("plotly_clickannotation", ({ annotation }) => onSelect(annotation.link));
    element.on("plotly_relayout", () => this.drawSoon());
    element.on("plotly_doubleclick", () => this.showAll());
    addEventListener("resize", () => this.drawSoon());
  }

  /** Looks along this component and the next. */
  turnTo(axis) {
    this.axis = axis;
    this.showAll();
  }

  at(item) {
    return item.place.slice(this.axis, this.axis + 2);
  }

  showAll() {
    this.draw([0, 1].map((side) => {
      // A few stray documents would leave most of the view empty.
      const values = Int16Array.from(this.documents, (item) => item.place[this.axis + side]).sort();
      const strays = Math.floor(values.length / 1000);
      const [low, high] = [values[strays], values.at(-1 - strays)];
      const margin = 0.1 * (high - low) + 30;
      return [low - margin, high + margin];
    }));
  }

  get view() {
    return [this.element.layout.xaxis.range, this.element.layout.yaxis.range];
  }

  /** Scales the view by a factor, and moves it by shares of its size. */
  move(factor, shift = [0, 0]) {
    this.draw(this.view.map(([low, high], side) => {
      const [middle, half] = [(low + high) / 2 + shift[side] * (high - low), (factor * (high - low)) / 2];
      return [middle - half, middle + half];
    }));
  }

  /** Marks the `chosen` items, and fades the documents that are not lit. */
  highlight(chosen, isLit = () => true) {
    this.focus = { chosen, isLit };
    if (chosen.length && !this.within(this.view)(chosen[0])) {
      this.move(1, this.view.map(([low, high], side) => (this.at(chosen[0])[side] - (low + high) / 2) / (high - low)));
    } else {
      this.draw();
    }
  }

  within(view) {
    return (item) => view.every(([low, high], side) => low <= item.place[this.axis + side] && item.place[this.axis + side] <= high);
  }

  drawSoon() {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.draw(), 60);
  }

  /** A filter that passes each label whose box is free, and then takes that box. */
  labelPlacer([[left, right], [bottom, top]]) {
    const { clientWidth, clientHeight } = this.element;
    const taken = [];
    return (item, text, size, lift = 0) => {
      const [across, up] = this.at(item);
      const [x, y] = [(clientWidth * (across - left)) / (right - left), (clientHeight * (up - bottom)) / (top - bottom) + lift];
      this.ruler.font = `600 ${size}px ${FONT}`;
      const [width, height] = [this.ruler.measureText(text).width / 2 + 6, 0.7 * size + 3];
      const fits = width < x && x < clientWidth - width && height < y && y < clientHeight - height;
      const isApart = (box) => Math.abs(box.x - x) > box.width + width || Math.abs(box.y - y) > box.height + height;
      return fits && taken.every(isApart) && taken.push({ x, y, width, height }) > 0;
    };
  }

  draw(view = this.view) {
    const [inView, place, { chosen, isLit }] = [this.within(view), this.labelPlacer(view), this.focus];
    const ofKind = (kind) => chosen.filter((item) => item.kind === kind && inView(item));
    const trace = (items, style) => ({
      x: items.map((item) => this.at(item)[0]),
      y: items.map((item) => this.at(item)[1]),
      customdata: items.map((item) => item.link),
      hovertext: items.map((item) => plain(item.name.slice(0, 80))),
      hoverinfo: "text",
      ...style,
    });
    const dots = (items, marker) => trace(items, { mode: "markers", marker: { color: items.map(colourOf), ...marker } });
    const labels = (items, textfont) => trace(items, { mode: "text", text: items.map((item) => plain(item.name)), textfont });

    // No label may hide the selected document.
    if (chosen[0]?.kind === "document") place(chosen[0], "", 12);
    const marked = ofKind("word").filter((word) => chosen[0] === word && place(word, word.name, 16));
    const topics = [...new Set([...ofKind("topic"), ...data.topics.filter(inView)])].filter((topic) => {
      topic.lift = TAG_LIFTS.find((lift) => place(topic, topic.tag, 12, lift));
      return topic.lift !== undefined;
    });
    const related = ofKind("word").filter((word) => place(word, word.name, 14));
    const others = [];
    for (const word of this.layers.words ? this.words.filter(inView) : []) {
      if (others.length < MOST_LABELS && place(word, word.name, 11)) others.push(word);
    }
    const documents = this.layers.documents ? this.documents.filter(inView).slice(0, MOST_DOTS) : [];
    const size = documents.length < 1000 ? 8 : 5.5;
    const traces = [
      dots(documents.filter((item) => !isLit(item)), { size, color: "#dfe3ea" }),
      dots(documents.filter(isLit), { size, opacity: 0.45 }),
      dots(ofKind("document"), { size: ofKind("document").map((item) => (item === chosen[0] ? 17 : 10)), opacity: 1, line: { color: "#1c2330", width: 1.5 } }),
      labels(others, { size: 11, color: chosen.length ? "#7d8797" : "#2c3545" }),
      labels(related, { size: 14, weight: 600, color: "#1c2330" }),
      labels(marked, { size: 16, weight: 600, color: "#b3261e" }),
    ];
    const annotations = topics.map((topic) => ({
      x: this.at(topic)[0], y: this.at(topic)[1], text: plain(topic.tag), link: topic.link, captureevents: true,
      showarrow: true, ax: 0, ay: -topic.lift, arrowhead: 0, arrowwidth: 1, arrowcolor: colourOf(topic),
      bgcolor: colourOf(topic), bordercolor: "#fff", borderpad: 2, font: { size: 12, weight: 600, color: "#fff" },
    }));
    const [xaxis, yaxis] = view.map((range) => ({ range: [...range], visible: false }));
    const { clientWidth: width, clientHeight: height } = this.element;
    const layout = {
      xaxis, yaxis, annotations, width, height, font: { family: FONT }, margin: { l: 0, r: 0, t: 0, b: 0 },
      showlegend: false, dragmode: "pan", hovermode: "closest", hoverlabel: { bgcolor: "#1c2330", font: { color: "#fff" } },
    };
    Plotly.react(this.element, traces, layout, { scrollZoom: true, displayModeBar: false, doubleClick: false });
  }
}
