// Draws each `.plot` from the JSON beside it, which mirrors report/chart.h.
(() => {
  "use strict";
  const numberText = (value) => value.toLocaleString("en-US", { maximumSignificantDigits: 6 });

  Chart.defaults.animation = false;
  Chart.defaults.color = "#3d4756";
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  Chart.defaults.font.size = 13;

  function dataset(series, spec) {
    const colour = series.colour;
    const data = series.points.map(([x, y, note]) => {
      const at = spec.x.categories.length ? spec.x.categories[x] : x;
      return spec.sideways ? { x: y, y: at, note } : { x: at, y, note };
    });
    const common = { type: "line", label: series.label, data, borderColor: colour, backgroundColor: colour, borderWidth: 2 };
    const marks = {
      line: { pointRadius: data.length > 60 ? 1.5 : 3.5 },
      dots: { showLine: false, pointRadius: 4.5 },
      steps: { pointRadius: 0 },
      area: { fill: true, pointRadius: 0, borderWidth: 1.5, backgroundColor: `${colour}30` },
      bars: { type: "bar", borderWidth: 0, maxBarThickness: spec.sideways ? 20 : 56 },
      guide: { borderDash: [7, 5], borderWidth: 1.5, pointRadius: 0, backgroundColor: "transparent", order: 1 },
    };
    return { ...common, ...marks[series.mark] };
  }

  function scale(axis, stacked) {
    const common = { title: { display: axis.title !== "", text: axis.title }, grid: { color: "#edf0f4" }, stacked };
    if (axis.categories.length) {
      return { ...common, type: "category", labels: axis.categories, offset: true, grid: { display: false } };
    }
    const max = axis.most ?? undefined;
    const ticks = { callback: numberText, includeBounds: false };
    if (!axis.logarithmic) return { ...common, type: "linear", beginAtZero: true, max, ticks };
    // Sizes and thread counts come in powers of two, and anything of a wider span reads best in powers of ten.
    const afterBuildTicks = (built) => {
      const base = built.max / built.min > 5000 ? 10 : 2;
      const power = (value) => Math.log(value) / Math.log(base);
      built.ticks = [];
      for (let n = Math.ceil(power(built.min) - 1e-9); n <= power(built.max) + 1e-9; n++) built.ticks.push({ value: base ** n });
    };
    return { ...common, type: "logarithmic", max, ticks, afterBuildTicks };
  }

  const markerPlugin = (markers) => ({
    id: "markers",
    afterDatasetsDraw({ ctx, chartArea, scales }) {
      ctx.save();
      ctx.font = `13px ${Chart.defaults.font.family}`;
      ctx.fillStyle = "#1c2430";
      markers.forEach(([x, label], index) => {
        const pixel = scales.x.getPixelForValue(x);
        const onLeft = pixel + ctx.measureText(label).width + 10 > chartArea.right;
        ctx.fillRect(pixel, chartArea.top, 1, chartArea.height);
        ctx.textAlign = onLeft ? "right" : "left";
        ctx.fillText(label, pixel + (onLeft ? -6 : 7), chartArea.bottom - 10 - 18 * index);
      });
      ctx.restore();
    },
  });

  function draw(plot) {
    const spec = JSON.parse(plot.querySelector("script").textContent);
    const stacked = spec.series.some((series) => series.mark === "bars");
    const [across, up] = [scale(spec.x, stacked), scale(spec.y, stacked)];
    if (spec.sideways) {
      plot.style.height = `${Math.max(240, 90 + 26 * spec.x.categories.length)}px`;
      across.ticks = { autoSkip: false };
    }
    const chart = new Chart(plot.querySelector("canvas"), {
      type: stacked ? "bar" : "line",
      data: { datasets: spec.series.map((series) => dataset(series, spec)) },
      plugins: [markerPlugin(spec.markers)],
      options: {
        maintainAspectRatio: false,
        indexAxis: spec.sideways ? "y" : "x",
        interaction: { mode: "nearest", intersect: stacked, axis: "xy" },
        scales: spec.sideways ? { x: up, y: across } : { x: across, y: up },
        plugins: {
          legend: { display: spec.series.some((series) => series.label), position: "bottom", labels: { boxWidth: 18, boxHeight: 10, filter: (item) => item.text !== "" } },
          tooltip: { callbacks: { footer: (items) => items[0].raw.note ?? "" } },
        },
      },
    });
    plot.dataset.drawn = chart.getSortedVisibleDatasetMetas().reduce((sum, meta) => sum + meta.data.length, 0);
  }

  document.querySelectorAll(".plot").forEach(draw);
})();
