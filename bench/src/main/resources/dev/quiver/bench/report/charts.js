// Draws each Chart of a report with ECharts. Names come from users, so they reach the page as text only.
"use strict";

// Okabe and Ito's colours, which stay apart for colour-blind readers, and then five more.
const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#333333", "#b8a800",
  "#7b52ab", "#8c564b", "#999999", "#00a5a5", "#e0457b"];
const SYMBOLS = ["circle", "rect", "triangle", "diamond"];
// Beyond this many points a line is a timeline, and symbols would hide it.
const MAX_SYMBOLS = 40;

function digits(value) {
  return Number(value.toPrecision(3)).toLocaleString("en-US", {maximumFractionDigits: 6});
}

function scaled(value, base, units) {
  const step = Math.max(0, units.findLastIndex((_, power) => Math.abs(value) >= base ** power));
  return digits(value / base ** step) + " " + units[step];
}

function formatter(unit) {
  const time = nanos => scaled(nanos, 1000, ["ns", "µs", "ms", "s"]);
  return {
    BYTES: value => scaled(value, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]),
    NANOS: time,
    SECONDS: value => time(value * 1e9),
    SHARE: value => digits(value * 100) + "%",
    RATIO: value => digits(value) + "x",
  }[unit] || digits;
}

function numberAxis(column, log, values) {
  const axis = {
    type: log ? "log" : "value", name: column.label, nameLocation: "middle",
    axisLabel: {formatter: formatter(column.unit), hideOverlap: true}, splitLine: {lineStyle: {color: "#eceef1"}},
  };
  const [least, most] = [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
  if (log && column.unit === "BYTES" && least > 0) {
    const power = (value, round) => 4 ** round(Math.log2(value) / 2);
    Object.assign(axis, {logBase: 4, min: power(least * 1.05, Math.floor), max: power(most / 1.05, Math.ceil), splitNumber: 12});
  } else if (column.unit === "BYTES" && most > 0) {
    axis.interval = 2 ** Math.ceil(Math.log2(most / 6));
    axis.max = Math.ceil(most / axis.interval) * axis.interval;
  }
  return axis;
}

// Each item is [position, low, high]. Bars lie on their side, so there the position is on the y axis.
function whiskers(name, colour, items, bars, index, count) {
  return {
    type: "custom", name, data: items, silent: true, z: 10, clip: true, itemStyle: {color: colour},
    encode: bars ? {y: 0, x: [1, 2]} : {x: 0, y: [1, 2]},
    renderItem: (_, api) => {
      const shift = bars ? api.barLayout({count, barGap: "10%", barCategoryGap: "30%"})[index].offsetCenter : 0;
      const end = dimension => api.coord(bars ? [api.value(dimension), api.value(0)] : [api.value(0), api.value(dimension)]);
      const [[x1, y1], [x2, y2]] = [end(1), end(2)].map(([x, y]) => [x, y + shift]);
      const [dx, dy] = bars ? [0, 3] : [3, 0];
      const points = [[x1 - dx, y1 - dy], [x1 + dx, y1 + dy], [x1, y1], [x2, y2], [x2 - dx, y2 - dy], [x2 + dx, y2 + dy]];
      return {type: "polyline", shape: {points}, style: {stroke: bars ? "#1f2430" : colour, fill: "none", lineWidth: 1}};
    },
  };
}

function marks(chart) {
  return {
    type: "line", data: [],
    markLine: {
      silent: true, symbol: "none", lineStyle: {color: "#7a828e", type: "dashed"},
      data: chart.marks.map((mark, i) => ({
        xAxis: mark.x, label: {formatter: () => mark.label, color: "#565e6c", distance: 2 + 13 * (i % 2)},
      })),
    },
  };
}

function option(chart, table, rows) {
  const column = key => table.columns.find(c => c.key === key) || {key, label: key, unit: "NUMBER"};
  const [x, y, bars] = [column(chart.x), column(chart.y), chart.kind === "BARS"];
  const label = (c, row) => typeof row[c.key] === "number" ? formatter(c.unit)(row[c.key]) : String(row[c.key] ?? "");
  const seriesOf = row => chart.series ? label(column(chart.series), row) : y.label;
  const names = [...new Set(rows.map(seriesOf))];
  const categories = [...new Set(rows.map(row => label(x, row)))];
  const at = row => bars ? categories.indexOf(label(x, row)) : row[x.key];
  const error = row => row[y.key + "Error"];
  // A log axis has no zero, so a count of none is drawn at one.
  const value = row => chart.yLog && row[y.key] <= 0 ? 1 : row[y.key];
  const series = names.flatMap((name, i) => {
    const own = rows.filter(row => seriesOf(row) === name).sort((a, b) => at(a) - at(b));
    const colour = COLOURS[i % COLOURS.length];
    const intervals = own.filter(row => typeof error(row) === "number").map(row =>
      [at(row), Math.max(value(row) - error(row), chart.yLog ? value(row) / 10 : 0), value(row) + error(row)]);
    return [{
      type: bars ? "bar" : "line", name, itemStyle: {color: colour}, barGap: "10%", barCategoryGap: "30%",
      symbol: SYMBOLS[i % SYMBOLS.length], symbolSize: 7, showSymbol: own.length <= MAX_SYMBOLS, emphasis: {focus: "series"},
      data: own.map(row => ({
        value: bars ? [value(row), at(row)] : [at(row), value(row)],
        tip: `${name}, ${label(x, row)}: ${label(y, row)}` + (error(row) ? " ± " + formatter(y.unit)(error(row)) : ""),
      })),
    }, whiskers(name, colour, intervals, bars, i, names.length)];
  });
  const valueAxis = numberAxis(y, chart.yLog, rows.map(row => value(row) + (error(row) || 0)));
  return {
    animation: false,
    height: bars ? 100 + categories.length * (8 + 14 * names.length) : 440,
    legend: {show: Boolean(chart.series), data: names, type: "scroll", bottom: 0},
    // Rich text is drawn, never parsed as HTML.
    tooltip: {renderMode: "richText", formatter: point => point.data.tip},
    grid: {left: bars ? 8 : 36, right: chart.marks.length ? 64 : 36, top: bars ? 8 : 36, bottom: chart.series ? 60 : 30, containLabel: true},
    xAxis: {...(bars ? valueAxis : numberAxis(x, chart.xLog, rows.map(at))), nameGap: 28},
    yAxis: bars ? {type: "category", data: categories, inverse: true, axisLabel: {interval: 0}}
      : {...valueAxis, nameGap: y.unit === "NUMBER" || y.unit === "SHARE" ? 44 : 68},
    series: chart.marks.length ? [...series, marks(chart)] : series,
  };
}

const report = JSON.parse(document.getElementById("data").textContent);
// All the boxes are laid out before any is drawn in, because each new one changes the others' width.
report.charts.flatMap(chart => {
  const table = report.tables.find(t => t.name === chart.table);
  const rows = table.rows.filter(row => typeof row[chart.y] === "number");
  if (rows.length === 0) {
    return [];
  }
  const section = document.getElementById("charts").appendChild(document.createElement("section"));
  section.appendChild(document.createElement("h2")).textContent = chart.title;
  const {height, ...settings} = option(chart, table, rows);
  const box = section.appendChild(document.createElement("div"));
  box.style.height = height + "px";
  return [{box, settings}];
}).forEach(({box, settings}) => {
  const drawing = echarts.init(box, null, {renderer: "svg"});
  drawing.setOption(settings);
  window.addEventListener("resize", () => drawing.resize());
});
