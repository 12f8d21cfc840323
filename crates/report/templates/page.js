// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS = ["#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];

function line(name, x, y, colour, style = {}) {
  return { name, x, y, mode: "lines", line: { color: colour, width: 2, ...style } };
}

function plot(id, traces, x, y, layout = {}) {
  const axis = ({ title, ...rest }) => ({ title: { text: title }, gridcolor: "#eef0f4", zeroline: false, automargin: true, ...rest });
  const look = {
    font: { family: "system-ui, sans-serif", color: "#5b6577" },
    margin: { l: 56, r: 16, t: 16, b: 60 },
    legend: { orientation: "h", y: 1, yanchor: "bottom" },
  };
  Plotly.newPlot(id, traces, { ...look, xaxis: axis(x), yaxis: axis(y), ...layout }, { responsive: true, displayModeBar: false });
}
