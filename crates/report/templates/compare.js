// A chart that can be dragged would take the finger that scrolls the page.
const STILL = { dragmode: false, showlegend: true };
const GREY = "#8a93a3";

/** One sampler's line. Plotly reads markup in names, so they are escaped. */
function samplerLine(at, x, y) {
  const name = new Option(data.samplers[at].name).innerHTML;
  return line(name, x, y, COLOURS[at % COLOURS.length], { dash: at < COLOURS.length ? "solid" : "dashdot" });
}

// Perplexity is drawn by its excess over a floor just under the best, on a logarithmic axis.
const perplexities = data.samplers.map(({ curve }) => curve.map((point) => point.perplexity_polya));
const withoutVectors = data.baselines.without_vectors.perplexity_polya;
const best = Math.min(withoutVectors, data.target, ...perplexities.flat().filter(Number.isFinite));
const floor = best - 0.001 * best;
const excess = (perplexity) => (perplexity === null ? null : perplexity - floor);

/** The range of the samplers that are shown, with round perplexities for its ticks. */
function fitted(curves) {
  const logs = curves.flatMap((curve) => curve.y).filter((value) => value > 0).map(Math.log10);
  const low = Math.min(...logs) - 0.1;
  const high = Math.max(...logs) + 0.1;
  const ticks = new Set();
  for (let step = 0.5; step < 7; step++) {
    const gap = 10 ** (low + (step * (high - low)) / 7);
    const unit = 10 ** Math.floor(Math.log10(gap * Math.min(1, (high - low) / 4)));
    ticks.add(Number((Math.round((floor + gap) / unit) * unit).toPrecision(6)));
  }
  return { range: [low, high], tickvals: [...ticks].map(excess), ticktext: [...ticks].map(String) };
}

for (const axis of ["seconds", "sweeps"]) {
  const curves = data.samplers.map(({ curve }, at) => ({
    ...samplerLine(at, curve.map((point) => point[axis]), perplexities[at].map(excess)),
    customdata: perplexities[at],
    hovertemplate: `%{customdata:.1f} after %{x:.3~r} ${axis}`,
  }));
  const all = curves.flatMap((curve) => curve.x);
  const level = (name, value, dash) => ({
    ...line(name, [Math.min(...all), Math.max(...all)], [value, value].map(excess), GREY, { dash, width: 1 }),
    hoverinfo: "skip",
  });
  const levels = [level("u = 0", withoutVectors, "dash"), level("target", data.target, "dot")];
  plot(axis, [...curves, ...levels], { title: axis, type: "log", dtick: 1 }, { title: "Pólya perplexity", type: "log", ...fitted(curves) }, STILL);

  const chart = document.getElementById(axis);
  chart.on("plotly_restyle", () => {
    const shown = chart.data.slice(0, curves.length).filter((curve) => curve.visible !== "legendonly");
    const { range, tickvals, ticktext } = fitted(shown.length ? shown : levels);
    Plotly.relayout(chart, { "yaxis.range": range, "yaxis.tickvals": tickvals, "yaxis.ticktext": ticktext });
  });
}

data.samplers.forEach((sampler, at) => {
  const chains = sampler.traces.slice(0, COLOURS.length).map((trace, chain) =>
    line(`chain ${chain + 1}`, trace.map((_, draw) => (100 * draw) / trace.length), trace, COLOURS[chain], { width: 1 }));
  plot(`trace-${at}`, chains, { title: "% of the time after warm-up" }, { title: "first coordinate" }, STILL);
});

const correlations = data.samplers.map(({ autocorrelation }, at) =>
  samplerLine(at, autocorrelation.map(([lag]) => lag), autocorrelation.map(([, value]) => value)));
plot("autocorrelation", correlations, { title: "lag in seconds", type: "log", dtick: 1 }, { title: "autocorrelation" }, STILL);
