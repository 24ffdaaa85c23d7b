// Beliefs and influence maps, as a tint on the ground. The colours are those of tools/window/heat.py.

const SHADES = 15, STRONGEST = 200;
const TINTS = { belief: [176, 24, 160], positive: [215, 48, 31], negative: [0, 158, 115] };

/** A map with its shades unpacked, which happens only for the frames that are shown. */
async function unpackedMap([name, stored]) {
  stored.unpacked ??= unpack({ textContent: stored.shades }).then((data) => new Int8Array(data));
  return { ...stored, name, shades: await stored.unpacked };
}

function drawHeat({ pen, matrix }, { is_belief, corner, cell, shape: [, rows, columns], shades }, floor) {
  const image = new ImageData(columns, rows), picture = new OffscreenCanvas(columns, rows);
  shades.subarray(floor * rows * columns, (floor + 1) * rows * columns).forEach((shade, i) => {
    image.data.set(TINTS[shade < 0 ? "negative" : is_belief ? "belief" : "positive"], 4 * i);
    image.data[4 * i + 3] = (Math.abs(shade) * STRONGEST) / SHADES;
  });
  picture.getContext("2d").putImageData(image, 0, 0);
  pen.save();
  pen.transform(matrix.a, 0, 0, matrix.d, matrix.e, matrix.f);
  pen.imageSmoothingEnabled = false;
  pen.drawImage(picture, ...corner, columns * cell, rows * cell);
  pen.restore();
}

/** The list to choose from, and a scale for each map that is shown. */
function showMaps(names, maps) {
  whenChanged("maps", [names], (list) => {
    const choices = [["all", "All heat maps"], ["none", "No heat maps"], ...names.map((name, i) => [i, shortened(name)])];
    list.replaceChildren(...choices.map(([value, text]) => element("option", { value }, text)));
    list.hidden = byId("maps-key").hidden = byId("scales").hidden = !names.length;
  });
  byId("scales").replaceChildren(...maps.map(({ name, is_belief, peak, shades }) => {
    const tint = (kind) => `rgb(${TINTS[kind].join(" ")} / ${STRONGEST / 255})`, isSigned = shades.some((shade) => shade < 0);
    const ramp = element("span", { className: "ramp" });
    ramp.style.background = `linear-gradient(to right, ${isSigned ? `${tint("negative")}, ` : ""}${theme.floor}, ${tint(is_belief ? "belief" : "positive")})`;
    const top = is_belief ? `${digits(100 * peak, 2)}% in a cell` : digits(peak, 3);
    return element("span", {}, `${shortened(name)}: ${isSigned ? `-${top}` : 0}`, ramp, top);
  }));
}
