// node load.js READER FILE... loads the files with another program's own code, as one game would.
// It prints what that program makes of each animation.
const fs = require("fs");
const path = require("path");

const [reader, ...files] = process.argv.slice(2);
const readJson = (file) => JSON.parse(fs.readFileSync(file, "utf8"));
console.warn = (...words) => { throw new Error(words.join(" ")); };

function phaser(name) {
  global.window = { navigator: { userAgent: "" } };
  const part = (file) => require(path.join(require.resolve(name), "../../src", file));
  const Frame = part("textures/Frame");
  const textures = {};
  const textureManager = { getFrame: (key, frame) => textures[key][frame] };
  const game = { events: { once() {} }, cache: { json: { get: readJson } } };
  const anims = Object.assign(new (part("animations/AnimationManager"))(game), { textureManager });
  for (const file of files) {
    const data = readJson(file);
    const frames = (textures[file] = {});
    const texture = { source: [{ width: data.meta.size.w, height: data.meta.size.h }], customData: {} };
    texture.add = (key, ...place) => (frames[key] = new Frame(texture, key, ...place));
    part("textures/parsers/JSONArray")(texture, 0, data);
    anims.createFromAseprite(file);
  }
  return anims.anims.values().map((animation) => [
    animation.key,
    animation.frames.map(({ frame, duration, textureKey }) => ({
      image: readJson(textureKey).meta.image,
      area: [frame.cutX, frame.cutY, frame.cutWidth, frame.cutHeight],
      corner: [frame.x - frame.pivotX * frame.realWidth, frame.y - frame.pivotY * frame.realHeight],
      duration,
    })),
  ]);
}

async function pixi() {
  global.navigator ??= { userAgent: "" };
  const { Spritesheet, Texture, TextureSource } = require("pixi.js");
  const found = [];
  for (const data of files.map(readJson)) {
    const source = new TextureSource({ width: data.meta.size.w, height: data.meta.size.h });
    const sheet = new Spritesheet(new Texture({ source }), data);
    await sheet.parse();
    for (const [name, textures] of Object.entries(sheet.animations)) {
      const frames = textures.map(({ frame, trim, orig, defaultAnchor, label }) => ({
        image: data.meta.image,
        area: [frame.x, frame.y, frame.width, frame.height],
        corner: [(trim?.x ?? 0) - defaultAnchor.x * orig.width, (trim?.y ?? 0) - defaultAnchor.y * orig.height],
        duration: data.frames[label].duration,
      }));
      found.push([name, frames]);
    }
  }
  return found;
}

function aseprite() {
  const file = new (require("ase-parser"))(fs.readFileSync(files[0]), "");
  file.parse();
  const { frames, tags, palette, slices, colorDepth, paletteIndex } = file;
  const cel = ({ xpos, ypos, w, h, rawCelData }) => ({ xpos, ypos, w, h, pixels: [...rawCelData] });
  const listed = frames.map((each) => ({ duration: each.frameDuration, cels: each.cels.map(cel) }));
  return { frames: listed, tags, palette: palette.colors, slices, colorDepth, paletteIndex };
}

const load = { "pixi.js": pixi, "ase-parser": aseprite }[reader] ?? phaser;
Promise.resolve(load(reader)).then((found) => console.log(JSON.stringify(found)));
