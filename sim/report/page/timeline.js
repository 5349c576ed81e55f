// Draws each `.timeline`: a row per warp, coloured by what it was doing. Drag to zoom in.
(() => {
  "use strict";
  const [LEFT, RIGHT, TOP, BOTTOM] = [64, 24, 22, 40];
  const ISSUING = 0;

  function tickStep(cycles) {
    const power = 10 ** Math.floor(Math.log10(Math.max(1, cycles / 8)));
    return power * [1, 2, 5, 10].find((factor) => cycles / (power * factor) <= 10);
  }

  function setUp(card) {
    // A row is { label, spans }, and a span is [start, end, reason, instruction, block, warp].
    const { rows, reasons, instructions, start, end } = JSON.parse(card.querySelector("script").textContent);
    const canvas = card.querySelector("canvas");
    const context = canvas.getContext("2d");
    const rowHeight = Math.max(6, Math.min(20, Math.floor(400 / rows.length)));
    const bottom = TOP + rowHeight * rows.length;
    let view = [start, end];
    let dragFrom = null;

    const width = () => canvas.clientWidth - LEFT - RIGHT;
    const pixelOf = (cycle) => LEFT + ((cycle - view[0]) / (view[1] - view[0])) * width();
    const cycleOf = (event) => view[0] + ((event.offsetX - LEFT) / width()) * (view[1] - view[0]);

    function drawSpan([from, to, reason], y, height) {
      if (to <= view[0] || from >= view[1]) return;
      const x = pixelOf(Math.max(from, view[0]));
      context.fillStyle = reasons[reason].colour;
      context.fillRect(x, y, Math.max(reason === ISSUING ? 1.2 : 0.3, pixelOf(Math.min(to, view[1])) - x), height);
    }

    function drawText(text, x, y, align) {
      context.fillStyle = "#3d4756";
      context.textAlign = align;
      context.fillText(text, x, y);
    }

    function draw() {
      canvas.style.height = `${bottom + BOTTOM}px`;
      canvas.width = canvas.clientWidth * devicePixelRatio;
      canvas.height = (bottom + BOTTOM) * devicePixelRatio;
      context.scale(devicePixelRatio, devicePixelRatio);
      context.font = `12px ${getComputedStyle(card).fontFamily}`;
      context.textBaseline = "middle";
      drawText("any warp", LEFT - 8, 8, "right");
      rows.forEach(({ label, spans }, row) => {
        const y = TOP + row * rowHeight;
        if (row % Math.ceil(14 / rowHeight) === 0) drawText(label, LEFT - 8, y + rowHeight / 2, "right");
        // Issues last one cycle, so they go on top, and again in the strip that gathers all warps.
        for (const span of spans) if (span[2] !== ISSUING) drawSpan(span, y, rowHeight - 1);
        for (const span of spans.filter((each) => each[2] === ISSUING)) {
          drawSpan(span, y, rowHeight - 1);
          drawSpan(span, 1, 14);
        }
      });
      const step = tickStep(view[1] - view[0]);
      for (let cycle = Math.ceil(view[0] / step) * step; cycle <= view[1]; cycle += step) {
        drawText(cycle.toLocaleString("en-US"), pixelOf(cycle), bottom + 13, "center");
        context.fillRect(pixelOf(cycle), bottom, 1, 4);
      }
      drawText("Time (cycles)", LEFT + width() / 2, bottom + 31, "center");
      card.dataset.drawn = rows.length;
    }

    function show(from, to) {
      const length = Math.min(end - start, Math.max(10, to - from));
      const first = Math.max(start, Math.min(from, end - length));
      view = [first, first + length];
      draw();
    }

    function describe(event) {
      const cycle = cycleOf(event);
      const row = rows[Math.floor((event.offsetY - TOP) / rowHeight)];
      const span = row?.spans.find(([from, to]) => from <= cycle && cycle < to);
      if (!span) return "";
      const [from, to, reason, instruction, block, warp] = span;
      return `Block ${block}, warp ${warp}, cycles ${from} to ${to}: ${reasons[reason].meaning}, at ${instructions[instruction]}`;
    }

    canvas.onpointerdown = (event) => {
      dragFrom = cycleOf(event);
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      card.querySelector("output").textContent = describe(event);
      if (dragFrom === null) return;
      draw();
      context.fillStyle = "#1c243030";
      context.fillRect(pixelOf(dragFrom), 0, event.offsetX - pixelOf(dragFrom), bottom);
    };
    canvas.onpointerup = (event) => {
      const [from, to] = [dragFrom ?? cycleOf(event), cycleOf(event)].sort((a, b) => a - b);
      dragFrom = null;
      show(...(pixelOf(to) - pixelOf(from) > 4 ? [from, to] : view));
    };
    // Each button moves the two ends of the view by these shares of its length.
    const moves = { "Zoom in": [0, -0.5], "Zoom out": [0, 1], Earlier: [-0.5, -0.5], Later: [0.5, 0.5] };
    for (const [label, shares] of Object.entries(moves)) {
      const button = Object.assign(document.createElement("button"), { textContent: label });
      button.onclick = () => show(...view.map((cycle, side) => cycle + shares[side] * (view[1] - view[0])));
      canvas.before(button);
    }
    addEventListener("resize", draw);
    draw();
  }

  document.querySelectorAll(".timeline").forEach(setUp);
})();
