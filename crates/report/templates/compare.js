const polya = (point) => point.perplexity_polya;
const plain = data.baselines.without_vectors.perplexity_polya;
const best = Math.min(...data.samplers.flatMap((sampler) => sampler.curve.map(polya)));
// A walk that starts at the prior begins far above the rest, so the view opens on what matters.
const margin = 0.1 * Math.abs(plain - best) + 0.001 * best;
const range = [Math.min(best, plain) - margin, Math.max(plain, data.target) + 3 * margin];

for (const axis of ["seconds", "sweeps"]) {
  const curves = data.samplers.map((sampler, at) =>
    line(sampler.name, sampler.curve.map((point) => point[axis]), sampler.curve.map(polya), COLOURS[at]));
  const all = curves.flatMap((curve) => curve.x);
  const level = (name, value, dash) => line(name, [Math.min(...all), Math.max(...all)], [value, value], "#8a93a3", { dash, width: 1 });
  const levels = [level("u = 0", plain, "dash"), level("target", data.target, "dot")];
  plot(axis, [...curves, ...levels], { title: axis, type: "log", dtick: 1 }, { title: "Pólya perplexity", range });
}

data.samplers.forEach((sampler, at) => {
  const chains = sampler.traces.map((trace, chain) =>
    line(`chain ${chain + 1}`, trace.map((_, draw) => (100 * draw) / trace.length), trace, COLOURS[chain % COLOURS.length], { width: 1 }));
  plot(`trace-${at}`, chains, { title: "% of the time after warm-up" }, { title: "first coordinate" }, { showlegend: false });
});

const correlations = data.samplers.map(({ name, autocorrelation }, at) =>
  line(name, autocorrelation.map(([lag]) => lag), autocorrelation.map(([, value]) => value), COLOURS[at]));
plot("autocorrelation", correlations, { title: "lag in seconds", type: "log", dtick: 1 }, { title: "autocorrelation" });
